import { shuffled } from '../../base/random.ts';
import { pick, sum } from '../../base/vectors.ts';
import type { Features } from '../features.ts';
import { isSparse } from '../matrix.ts';
import { cellsOf, isTable } from '../table.ts';
import { equalRows } from './equal-rows.ts';

type CellVisitor = (row: number, column: number, value: number) => void;

/** Visits the cells of some rows, but for the zeros of sparse ones. */
export function forEachCell(x: Features, rows: Int32Array, visit: CellVisitor): void {
  if (isTable(x)) {
    for (const [column, cells] of x.columns.map(cellsOf).entries())
      for (let at = 0; at < rows.length; at++) visit(rows[at], column, cells[rows[at]]);
    return;
  }
  const width = x.shape[1];
  for (const row of rows) {
    if (!isSparse(x)) for (let column = 0; column < width; column++) visit(row, column, x.data[row * width + column]);
    else for (let at = x.indptr[row]; at < x.indptr[row + 1]; at++) visit(row, x.indices[at], x.data[at]);
  }
}

const SAMPLED_ROWS = 200;

/** The chance that two rows are equal, were each column drawn by itself from the values that it has in the distinct rows. */
export function chanceOfEquality(x: Features): number {
  const { firsts, distinct } = equalRows(x);
  const all = new Int32Array(distinct);
  for (let row = 0, at = 0; at < distinct; row++) if (!firsts || firsts[row] === row) all[at++] = row;
  const rows = pick(all, shuffled(distinct, 0).subarray(0, SAMPLED_ROWS));
  const counts = new Map<number, Map<number, number>>();
  forEachCell(x, rows, (_, column, value) => {
    if (value === 0) return;
    const own = counts.get(column) ?? new Map<number, number>();
    counts.set(column, own.set(value, (own.get(value) ?? 0) + 1));
  });
  let chance = 1;
  for (const own of counts.values()) {
    const sizes = Float64Array.from(own.values());
    const pairs = [...sizes, rows.length - sum(sizes)].reduce((total, size) => total + size * (size - 1), 0);
    chance *= pairs / (rows.length * (rows.length - 1));
  }
  return chance;
}

/**
 * For each row, the first that has the same features; or undefined if none is a copy. Where a few columns have a few
 * values each, equal rows are no copies: new rows will equal them too. Nor is a row that makes up a fifth of all.
 */
export function copiesOf(x: Features): Int32Array | undefined {
  const [rows] = x.shape;
  const { firsts, distinct } = equalRows(x);
  if (!firsts || distinct < 5) return undefined;
  const sizes = new Int32Array(rows);
  for (const first of firsts) sizes[first]++;
  // By chance alone a row would have this many equals, against the number that the rows have.
  const expected = chanceOfEquality(x) * rows;
  const found = sizes.reduce((total, size) => total + size * (size - 1), 0) / rows;
  if (expected > Math.min(0.5, found / 4)) return undefined;
  return firsts.map((first, row) => (sizes[first] > rows / 5 ? row : first));
}
