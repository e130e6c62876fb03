import { mix, shuffled } from '../../base/random.ts';
import { pick, range, sum } from '../../base/vectors.ts';
import type { Features } from '../features.ts';
import { isSparse } from '../matrix.ts';
import { cellsOf, isTable } from '../table.ts';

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

/** 53 bits a row. Two different rows that shared them would only stay on one side. */
function rowHashes(x: Features): Float64Array {
  const [rows] = x.shape;
  const [low, high] = [new Int32Array(rows), new Int32Array(rows)];
  const cell = new Float64Array(1);
  const words = new Int32Array(cell.buffer);
  forEachCell(x, range(rows), (row, column, value) => {
    if (value === 0) return;
    cell[0] = Number.isNaN(value) ? Number.POSITIVE_INFINITY : value;
    low[row] = mix(mix(low[row] + column + 1) ^ words[0]) + words[1];
    high[row] = mix(high[row] ^ low[row]);
  });
  return Float64Array.from(low, (word, row) => word + 2 ** 32 * (high[row] >> 11));
}

const SAMPLED_ROWS = 200;

/** The chance that two rows are equal, were each column drawn by itself from the values that it has in `rows`. */
function chanceOfEquality(x: Features, rows: Int32Array): number {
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

export interface EqualRows {
  /** For each row, the first that has the same features. */
  readonly firsts: Int32Array;
  /** Those first rows. */
  readonly distinct: Int32Array;
  /** That two rows are equal, were their columns independent. */
  chance(): number;
}

export function equalRows(x: Features): EqualRows {
  const hashes = rowHashes(x);
  // Open addressing, which is several times as quick as a Map. A slot holds one more than its row.
  const slots = new Int32Array(2 ** Math.ceil(Math.log2(2 * hashes.length + 1)));
  const firsts = range(hashes.length).map((row) => {
    let slot = mix(hashes[row]) & (slots.length - 1);
    while (slots[slot] > 0 && hashes[slots[slot] - 1] !== hashes[row]) slot = (slot + 1) % slots.length;
    slots[slot] ||= row + 1;
    return slots[slot] - 1;
  });
  const distinct = firsts.filter((first, row) => first === row);
  const chance = (): number =>
    chanceOfEquality(x, pick(distinct, shuffled(distinct.length, 0).subarray(0, SAMPLED_ROWS)));
  return { firsts, distinct, chance };
}

/**
 * For each row, the first that has the same features; or undefined if none is a copy. Where a few columns have a few
 * values each, equal rows are no copies: new rows will equal them too. Nor is a row that makes up a fifth of all.
 */
export function copiesOf(x: Features): Int32Array | undefined {
  const [rows] = x.shape;
  const { firsts, distinct, chance } = equalRows(x);
  if (distinct.length === rows || distinct.length < 5) return undefined;
  const sizes = new Int32Array(rows);
  for (const first of firsts) sizes[first]++;
  // By chance alone a row would have this many equals, against the number that the rows have.
  const expected = chance() * rows;
  const found = sizes.reduce((total, size) => total + size * (size - 1), 0) / rows;
  if (expected > Math.min(0.5, found / 4)) return undefined;
  return firsts.map((first, row) => (sizes[first] > rows / 5 ? row : first));
}
