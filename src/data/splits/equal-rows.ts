import { mix } from '../../base/random.ts';
import { range } from '../../base/vectors.ts';
import type { Features } from '../features.ts';
import { isSparse } from '../matrix.ts';
import type { Table } from '../table.ts';
import { cellsOf, isTable } from '../table.ts';
import type { NumericArray } from '../types.ts';

/** Cells are hashed in runs of this many, which stay in the cache. */
const RUN = 4096;
const cells = new Float64Array(RUN);
const words = new Int32Array(cells.buffer);

/** Puts some values in `cells`, with one kind of zero and one kind of NaN. */
function load(values: NumericArray, start: number, end: number): void {
  cells.set(values.subarray(start, end));
  for (let at = 0; at < end - start; at++) {
    const value = cells[at];
    cells[at] = Number.isNaN(value) ? Number.POSITIVE_INFINITY : value + 0;
  }
}

// A row's hash is two words. Each cell changes them one to one, so rows that differ in one cell never share them.
const nextLow = (low: number, at: number): number => {
  const product = Math.imul(low ^ words[2 * at + 1], 0x85ebca6b);
  return ((product ^ (product >>> 15)) + words[2 * at] + 1) | 0;
};
const nextHigh = (high: number, low: number, at: number): number => {
  const product = Math.imul(high ^ words[2 * at], 0xc2b2ae35);
  return ((product ^ (product >>> 13)) + low) | 0;
};

function hashColumn(values: NumericArray, hashes: Int32Array): void {
  for (let start = 0; start < values.length; start += RUN) {
    const end = Math.min(values.length, start + RUN);
    load(values, start, end);
    for (let at = 0, to = 2 * start; to < 2 * end; at++, to += 2) {
      const low = nextLow(hashes[to], at);
      hashes[to] = low;
      hashes[to + 1] = nextHigh(hashes[to + 1], low, at);
    }
  }
}

function hashRows(x: Exclude<Features, Table>, hashes: Int32Array): void {
  const [{ data }, [rows, width]] = [x, x.shape];
  const { indptr, indices } = isSparse(x) ? x : { indptr: undefined, indices: undefined };
  for (let row = 0, cell = 0, start = -RUN; row < rows; row++) {
    let low = 0;
    let high = 0;
    for (const end = indptr ? indptr[row + 1] : cell + width; cell < end; cell++) {
      if (cell === start + RUN) {
        start = cell;
        load(data, start, Math.min(data.length, start + RUN));
      }
      if (indices && cells[cell - start] === 0) continue;
      low = nextLow(indices ? low ^ mix(indices[cell]) : low, cell - start);
      high = nextHigh(high, low, cell - start);
    }
    hashes[2 * row] = low;
    hashes[2 * row + 1] = high;
  }
}

export interface EqualRows {
  /** For each row, the first that has the same features; absent where no two rows are equal. */
  readonly firsts?: Int32Array;
  /** How many such first rows there are. */
  readonly distinct: number;
}

const known = new WeakMap<Features, EqualRows>();

/** Goes by 64 bits a row. Two different rows that shared them would only stay on one side of a split. */
export function equalRows(x: Features): EqualRows {
  if (known.has(x)) return known.get(x) as EqualRows;
  const [rows] = x.shape;
  const hashes = new Int32Array(2 * rows);
  if (isTable(x)) for (const column of x.columns) hashColumn(cellsOf(column), hashes);
  else hashRows(x, hashes);
  // Open addressing, which is several times as quick as a Map. A slot holds one more than its row.
  const slots = new Int32Array(2 ** Math.ceil(Math.log2(1.5 * rows + 1)));
  const last = slots.length - 1;
  let firsts: Int32Array | undefined;
  let distinct = 0;
  for (let row = 0; row < rows; row++) {
    const low = hashes[2 * row];
    const high = hashes[2 * row + 1];
    let slot = mix(high) & last;
    while (slots[slot] > 0 && (hashes[2 * slots[slot] - 2] !== low || hashes[2 * slots[slot] - 1] !== high))
      slot = (slot + 1) & last;
    if (slots[slot] === 0) {
      slots[slot] = row + 1;
      distinct++;
    } else {
      firsts ??= range(rows);
      firsts[row] = slots[slot] - 1;
    }
  }
  known.set(x, { firsts, distinct });
  return { firsts, distinct };
}
