import { range } from '../../base/vectors.ts';
import { FEWEST_ROWS, FIVE } from '../../data/five-rows/owners.ts';
import { addRow, dotRow } from '../../data/matrix.ts';
import { columnVariances, summarizeColumns } from '../../data/statistics.ts';
import type { Dense } from './kernel-sum.ts';

/** A landmark is rounded to this share of its column's deviation, since four zeros and one value would show that value. */
const GRAIN = 1 / 32;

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

/** The mean of each group of rows, rounded. Of equal means, one is kept. */
export function landmarksOf(x: Dense, groups: readonly Int32Array[]): Dense {
  const width = x.shape[1];
  const data = new Float64Array(groups.length * width);
  for (const [at, rows] of groups.entries())
    for (const row of rows) addRow(data.subarray(at * width), 1 / rows.length, x, row);
  const means = { data, shape: [groups.length, width] as const };
  const { mean } = summarizeColumns(means);
  const steps = columnVariances(means, mean).map((variance) => GRAIN * Math.sqrt(variance));
  const seen = new Set<string>();
  const levels = new Float64Array(width);
  for (let at = 0; at < groups.length; at++) {
    for (let k = 0; k < width; k++) levels[k] = Math.round((data[at * width + k] - mean[k]) / steps[k]) || 0;
    const place = seen.size;
    if (seen.add(levels.join()).size === place) continue;
    for (let k = 0; k < width; k++) data[place * width + k] = mean[k] + levels[k] * steps[k];
  }
  return { data: data.slice(0, seen.size * width), shape: [seen.size, width] };
}
