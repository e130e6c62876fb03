import type { Dataset } from '../../src/data/dataset.ts';
import type { ParseOptions } from '../../src/data/formats/options.ts';
import { parseData } from '../../src/data/formats/parse.ts';
import { toDense } from '../../src/data/matrix.ts';
import type { Table } from '../../src/data/table.ts';
import { cellText } from '../../src/data/table.ts';
import type { Matrix } from '../../src/data/types.ts';

export const seeded = { seed: 1, numRuns: 100 };

export const bytesOf = (content: string | Uint8Array) =>
  typeof content === 'string' ? new TextEncoder().encode(content) : content;

export const parse = (content: string | Uint8Array, options?: ParseOptions) =>
  parseData({ source: 'f.csv', bytes: bytesOf(content) }, options);

export function rowsOf(matrix: unknown) {
  const { data, shape } = toDense(matrix as Matrix);
  return Array.from({ length: shape[0] }, (_, row) => [...data.subarray(row * shape[1], (row + 1) * shape[1])]);
}

/** A table's features by name. */
export function columnsOf(data: Dataset) {
  return Object.fromEntries(
    (data.x as Table).columns.map((column) => [
      column.name,
      column.kind === 'number' ? [...column.values] : Array.from(column.codes, (_, row) => cellText(column, row)),
    ]),
  );
}
