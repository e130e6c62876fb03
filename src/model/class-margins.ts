import { pick, positionsByKey } from '../base/vectors.ts';
import { FEWEST_ROWS } from '../data/five-rows/owners.ts';
import type { ArrayReader } from './array-reader.ts';
import { averagedQuantiles, logOdds } from './averaged-quantiles.ts';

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

/**
 * For each class, the margin that a new row of it reaches with the given probability; or undefined where it had too few
 * rows. Of n margins, a new one falls under the rth with the chance r / (n + 1).
 */
export function leastMarginsByClass({ rows, quantiles }: ClassMargins, coverage: number): (number | undefined)[] {
  let start = 0;
  return Array.from(rows, (count) => {
    const own = quantiles.subarray(start, start + quantileCount(count, rows.length));
    start += own.length;
    const rank = (count + 1) * (1 - coverage);
    if (own.length === 0 || rank < 1 - 1e-9) return undefined;
    const level = Math.min(rank - 0.5, count - 0.5) / count;
    const below = Math.max(0, Math.min(own.length - 2, Math.floor(level * own.length - 0.5)));
    const [from, to] = [below, below + 1].map((at) => logOdds((at + 0.5) / own.length));
    return own[below] + ((logOdds(level) - from) / (to - from)) * (own[below + 1] - own[below]);
  });
}
