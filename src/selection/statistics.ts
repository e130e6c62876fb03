import { checkLength, checkNumbers } from '../margin/check.ts';
import { summarizeMargins } from '../margin/index.ts';
import { ranks } from './rank-correlation.ts';

export const SIGNIFICANCE = 0.05;

export interface PairedTTest {
  /** The mean of a − b. */
  difference: number;
  /** Null where it has no finite value: for one pair, or the same non-zero difference in every pair. */
  t: number | null;
  /** The chance of a mean difference this far from 0, either way, if the true one were 0. */
  p: number;
}

/** The mean and the sample standard deviation, which divides by n − 1 and is 0 for one value. */
export function meanAndStd(values: ArrayLike<number>): { mean: number; std: number } {
  checkNumbers(values, 'values');
  const { count, mean, variance } = summarizeMargins(values);
  return { mean, std: count > 1 ? Math.sqrt((variance * count) / (count - 1)) : 0 };
}

export const meanOf = (values: ArrayLike<number>): number => meanAndStd(values).mean;

/**
 * The two-sided paired t-test. Identical samples, or one pair, give p = 1; a constant other difference gives p = 0.
 * With `testToTraining`, the ratio of a split's two sizes, it is Nadeau and Bengio's corrected resampled test.
 */
export async function pairedTTest(
  a: ArrayLike<number>,
  b: ArrayLike<number>,
  testToTraining = 0,
): Promise<PairedTTest> {
  checkNumbers(a, 'a');
  checkLength(b, 'b', a.length);
  checkNumbers(b, 'b');
  const { mean: difference, std } = meanAndStd(Array.from(a, (value, i) => value - b[i]));
  if (a.length === 1) return { difference, t: null, p: 1 };

  // Equal results reached by different sums differ in their last bits, which is no evidence of anything.
  const rounding = 8 * Number.EPSILON * Math.max(largestMagnitude(a), largestMagnitude(b));
  if (Math.abs(difference) <= rounding) return { difference: 0, t: 0, p: 1 };
  if (std <= rounding) return { difference, t: null, p: 0 };

  const t = difference / (std * Math.sqrt(1 / a.length + testToTraining));
  return { difference, t, p: await twoSidedP(t, a.length - 1) };
}

export async function twoSidedP(t: number, freedom: number): Promise<number> {
  const { default: jStat } = await import('jstat');
  // P(|T| > t) = I_x(ν/2, ½) at x = ν/(ν + t²). Unlike 1 − cdf, it keeps its digits when p is tiny.
  return jStat.ibeta(freedom / (freedom + t * t), freedom / 2, 0.5);
}

/** The t whose two-sided p is `level`. */
export async function criticalT(level: number, freedom: number): Promise<number> {
  const { default: jStat } = await import('jstat');
  return jStat.studentt.inv(1 - level / 2, freedom);
}

/**
 * The two-sided p of Wilcoxon's signed-rank test, from the exact distribution of the ranks at hand. Zeros are left out,
 * and differences that are equal to 12 decimals share their ranks.
 */
export function signedRankTest(differences: readonly number[]): number {
  const signed = differences.map((value) => Number(value.toFixed(12))).filter((value) => value !== 0);
  // Shared ranks end in a half, so doubled they are whole.
  const doubled = ranks(signed.map(Math.abs)).map((rank) => 2 * rank);
  const rankSum = (sign: number): number =>
    doubled.reduce((total, rank, at) => total + (sign * signed[at] > 0 ? rank : 0), 0);
  // chances[s] is the chance that random signs give the positive ranks the sum s.
  const chances = new Float64Array(Math.min(rankSum(1), rankSum(-1)) + 1);
  chances[0] = 1;
  for (const rank of doubled) {
    for (let s = chances.length - 1; s >= 0; s--) chances[s] = (chances[s] + (s >= rank ? chances[s - rank] : 0)) / 2;
  }
  return Math.min(1, 2 * chances.reduce((total, chance) => total + chance));
}

function largestMagnitude(values: ArrayLike<number>): number {
  return Array.from(values).reduce((largest, value) => Math.max(largest, Math.abs(value)), 0);
}
