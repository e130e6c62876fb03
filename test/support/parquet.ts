import { parquetWriteBuffer } from 'hyparquet-writer';

export const parquetOf = (columns: Record<string, unknown[]>, types: Record<string, string> = {}, options = {}) =>
  new Uint8Array(
    parquetWriteBuffer({
      columnData: Object.entries(columns).map(([name, data]) => ({ name, data, type: types[name] })),
      ...options,
    }),
  );
