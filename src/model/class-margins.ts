import { pick, positionsByKey } from '../base/vectors.ts';
import { FEWEST_ROWS } from '../data/five-rows/owners.ts';
import type { ArrayReader } from './array-reader.ts';
import { averagedQuantiles, quantileAt } from './averaged-quantiles.ts';

/** Each class's own held-out margins, so that a prediction set keeps its promise in a rare class too. */
export interface ClassMargins {
  /** How many different rows of each class were held out. Under ten, it has no quantiles. */
  rows: Int32Array;
  /** Evenly spaced and ascending, class after class. */
  quantiles: Float64Array;
}

/** Many classes share about 2,000 numbers. */
const quantileCount = (rows: number, classCount: number): number =>
  rows < FEWEST_ROWS ? 0 : Math.min(rows, Math.max(12, Math.min(200, Math.floor(2000 / classCount))));

export function classMarginsOf(
  margins: Float64Array,
  truth: Int32Array,
  weights: Float64Array,
  counts: Float64Array,
  classCount: number,
): ClassMargins {
  const [members, rows] = [positionsByKey(truth), new Int32Array(classCount)];
  const quantiles = Array.from(rows, (_, index) => {
    const own = members.get(index) ?? [];
    rows[index] = own.filter((at) => counts[at] > 0).length;
    const count = quantileCount(rows[index], classCount);
    return count === 0 ? [] : [...averagedQuantiles(pick(margins, own), pick(weights, own), pick(counts, own), count)];
  });
  return { rows, quantiles: Float64Array.from(quantiles.flat()) };
}

export function restoreClassMargins(read: ArrayReader, classCount: number): ClassMargins {
  const rows = read.indices('classRows', 2 ** 31, classCount);
  const length = rows.reduce((total, own) => total + quantileCount(own, classCount), 0);
  return { rows, quantiles: read.numbers('classMargins', length) };
}

/** A class's own margin is well known once so many of its held-out rows lie under it. */
const ENOUGH_MISSES = 5;

/**
 * For each class, the margin that a new row of it falls under with the chance `miss` times its share in `left`. Of n
 * margins, a new one falls under the rth with the chance r / (n + 1). A margin from a few rows would often be far too low,
 * and put its class into every set. So a small class keeps the `overall` one, unless clearly too many of its rows miss that.
 */
export function leastMarginsByClass(
  { rows, quantiles }: ClassMargins,
  miss: number,
  overall: number,
  left?: Float64Array,
): { least: number; isRough: boolean }[] {
  let start = 0;
  return Array.from(rows, (count, index) => {
    const own = quantiles.subarray(start, start + quantileCount(count, rows.length));
    start += own.length;
    const misses = (count + 1) * miss;
    const isRough = misses < ENOUGH_MISSES;
    const atRank = (rank: number): number => quantileAt(own, (Math.min(Math.max(1, rank), count) - 0.5) / count);
    const keepsOverall = own.length === 0 || (isRough && atRank(misses + 1 + 2 * Math.sqrt(misses)) >= overall);
    return { least: keepsOverall ? overall : atRank(misses * (left?.[index] || 1)), isRough };
  });
}
