import { parquetWriteBuffer } from 'hyparquet-writer';

export const parquetOf = (
  columns: Record<string, unknown[]> | [string, unknown[]][],
  types: Record<string, string> = {},
  options = {},
) =>
  new Uint8Array(
    parquetWriteBuffer({
      columnData: (Array.isArray(columns) ? columns : Object.entries(columns)).map(([name, data]) => ({
        name,
        data,
        type: types[name],
      })),
      ...options,
    }),
  );
