import { deriveSeed } from '../../base/random.ts';
import { dot, range } from '../../base/vectors.ts';
import { FEWEST_ROWS, FIVE } from '../../data/five-rows/owners.ts';
import { rounded } from '../../data/five-rows/rounding.ts';
import { addRow, dotRow } from '../../data/matrix.ts';
import { columnVariances, summarizeColumns } from '../../data/statistics.ts';
import type { Dense } from './kernel-sum.ts';

/** A landmark is rounded to within this share of its column's deviation. */
const GRAIN = 1 / 16;
const SAMPLED_ROWS = 200;

function farthest({ data, shape: [, width] }: Dense, rows: Int32Array, from: number): number {
  let [found, most] = [from, 0];
  for (const row of rows) {
    let distance = 0;
    for (let k = 0; k < width; k++) distance += (data[row * width + k] - data[from * width + k]) ** 2;
    // Distances that differ only by rounding tie, so that the columns' unit changes nothing.
    if (distance > most * (1 + 1e-9)) [found, most] = [row, distance];
  }
  return found;
}

/**
 * Parts rows into groups of near ones, by halving them along the line between two far rows. Every cut is at a multiple
 * of five, so all groups but one have exactly five. A table that cannot be halved once keeps each row apart.
 */
export function nearGroups(z: Dense): Int32Array[] {
  const [count, width] = z.shape;
  if (count < FEWEST_ROWS) return Array.from(range(count), (row) => Int32Array.of(row));
  const [along, direction] = [new Float64Array(count), new Float64Array(width)];
  const groups: Int32Array[] = [];
  const halve = (rows: Int32Array): void => {
    if (rows.length < FEWEST_ROWS) {
      groups.push(rows);
      return;
    }
    const one = farthest(z, rows, rows[0]);
    addRow(direction.fill(0), 1, z, one);
    addRow(direction, -1, z, farthest(z, rows, one));
    for (const row of rows) along[row] = dotRow(z, row, direction);
    rows.sort((a, b) => along[a] - along[b] || a - b);
    const cut = FIVE * Math.floor(rows.length / FIVE / 2);
    halve(rows.subarray(0, cut));
    halve(rows.subarray(cut));
  };
  halve(range(count));
  return groups;
}

/** Where a column's grid starts: at its commonest value if five rows share that, so that a shift of the column changes nothing. */
function originOf({ data, shape: [rows, width] }: Dense, column: number): number {
  const cells = new Float64Array(Math.min(rows, SAMPLED_ROWS)).map((_, row) => data[row * width + column]).sort();
  let [origin, most] = [0, FIVE - 1];
  for (let at = 0; at + most < cells.length; at++)
    while (cells[at + most] === cells[at]) [origin, most] = [cells[at], most + 1];
  return origin;
}

/** The mean of some rows' cells, rounded. Four zeros and one value would show that value, so such a mean is rounded coarsely. */
function roundedMean(
  { data, shape: [, width] }: Dense,
  rows: Int32Array,
  column: number,
  origin: number,
  slack: number,
): number {
  let [total, low, high, lows, highs] = [0, Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY, 0, 0];
  for (let at = 0; at < rows.length; at++) {
    const value = data[rows[at] * width + column];
    total += value;
    if (value <= low) lows = value < low ? 1 : lows + 1;
    if (value >= high) highs = value > high ? 1 : highs + 1;
    low = Math.min(low, value);
    high = Math.max(high, value);
  }
  const hasLoner = Math.max(lows, highs) === rows.length - 1;
  return origin + rounded(total / rows.length - origin, hasLoner ? Math.max(slack, (high - low) / rows.length) : slack);
}

/** The mean of each group of rows, rounded. Of equal means, one is kept. */
export function landmarksOf(x: Dense, groups: readonly Int32Array[]): Dense {
  const width = x.shape[1];
  const slacks = columnVariances(x, summarizeColumns(x).mean).map((variance) => GRAIN * Math.sqrt(variance));
  const origins = slacks.map((_, column) => originOf(x, column));
  const [data, seen] = [new Float64Array(groups.length * width), new Set<number>()];
  const direction = slacks.map((slack, column) => (slack > 0 ? (1 + deriveSeed(column) / 2 ** 32) / slack : 0));
  for (const rows of groups) {
    const landmark = slacks.map((slack, column) => roundedMean(x, rows, column, origins[column], slack));
    const place = seen.size;
    if (seen.add(dot(landmark, direction)).size > place) data.set(landmark, place * width);
  }
  return { data: data.slice(0, seen.size * width), shape: [seen.size, width] };
}
