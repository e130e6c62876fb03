import { checkInteger, checkNumbers, shown } from './check.ts';

/**
 * The k-th smallest margin, with k from 1. Unlike the minimum, it looks past a few outliers.
 *
 * @example
 * kthMargin([2, -1, 0.5], 2); // 0.5
 */
export function kthMargin(margins: ArrayLike<number>, k: number): number {
  const sorted = sortedMargins(margins);
  checkInteger(k, 'k', 1, sorted.length);
  return sorted[k - 1];
}

/**
 * The margin that a fraction `p` of the rows lies below: 0 gives the minimum, 0.5 the median and 1 the maximum.
 * Between two rows it interpolates linearly, as NumPy and R do by default.
 *
 * @example
 * marginQuantile([0, 1, 2, 3], 0.25); // 0.75
 */
export function marginQuantile(margins: ArrayLike<number>, p: number): number {
  if (!(Number.isFinite(p) && p >= 0 && p <= 1)) {
    throw new RangeError(`p: expected a number from 0 to 1 but found ${shown(p)}.`);
  }
  return quantileOfSorted(sortedMargins(margins), p);
}

/** A checked, ascending copy. */
export function sortedMargins(margins: ArrayLike<number>): Float64Array {
  checkNumbers(margins, 'margins');
  return new Float64Array(margins).sort();
}

export function quantileOfSorted(sorted: Float64Array, p: number): number {
  const position = p * (sorted.length - 1);
  const below = Math.floor(position);
  return interpolate(sorted[below], sorted[Math.ceil(position)], position - below);
}

/** The point a fraction `t` of the way from `low` to `high`, also where their difference overflows. */
export function interpolate(low: number, high: number, t: number): number {
  const span = high - low;
  return Number.isFinite(span) ? Math.min(high, low + span * t) : low * (1 - t) + high * t;
}

/** How many of the ascending values are `limit` or less. */
export function countAtMost(sorted: ArrayLike<number>, limit: number): number {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
