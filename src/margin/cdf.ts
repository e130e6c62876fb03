import { checkInteger } from './check.ts';
import { countAtMost, sortedMargins } from './order.ts';

/** The corners of a rising staircase: a share `fractions[i]` of the rows has a margin of `margins[i]` or less. */
export interface MarginCdf {
  /** Ascending and distinct, from the least margin to the greatest. */
  margins: number[];
  /** Ascending; the last is 1. */
  fractions: number[];
}

export interface MarginCdfOptions {
  /**
   * Keep at most this many points, 2 or more, evenly spaced in rank. Each is exact, and the staircase through them
   * is low by less than 1 / (maxPoints − 1). By default every distinct margin is a point.
   */
  maxPoints?: number;
}

/**
 * The cumulative distribution: for each margin, the fraction of rows at or below it. Its height at 0 is the error rate.
 *
 * @example
 * marginCdf([1, -1, 1, 2]); // { margins: [-1, 1, 2], fractions: [0.25, 0.75, 1] }
 */
export function marginCdf(margins: ArrayLike<number>, { maxPoints }: MarginCdfOptions = {}): MarginCdf {
  if (maxPoints !== undefined) checkInteger(maxPoints, 'maxPoints', 2);
  return cdfOfSorted(sortedMargins(margins), maxPoints ?? Infinity);
}

export function cdfOfSorted(sorted: Float64Array, maxPoints: number): MarginCdf {
  const steps = Math.min(maxPoints, sorted.length) - 1;
  const cdf: MarginCdf = { margins: [], fractions: [] };
  for (let step = 0; step <= steps; step++) {
    const margin = sorted[step === 0 ? 0 : Math.round((step * (sorted.length - 1)) / steps)];
    if (margin === cdf.margins.at(-1)) continue;
    cdf.margins.push(margin);
    cdf.fractions.push(countAtMost(sorted, margin) / sorted.length);
  }
  return cdf;
}
