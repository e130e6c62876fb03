import { checkNumbers, checkWeights } from './check.ts';
import { countAtMost, interpolate, quantileOfSorted, sortedMargins } from './order.ts';

export interface MarginSummary {
  /** How many margins were given, whatever their weights. */
  count: number;
  /** The fraction of margins that are 0 or less. */
  errorRate: number;
  min: number;
  max: number;
  mean: number;
  /** (1/m) Σ(γ − mean)², with m rows and not m − 1. */
  variance: number;
  /** The normalised margin variance: that of γ / max|γ|. It lies in 0..1 and does not change with the scores' scale. */
  nmv: number;
  /** The third standardised moment: negative when the long tail is on the side of the errors. 0 for equal margins. */
  skewness: number;
  median: number;
}

export interface MarginSummaryOptions {
  /** One number a margin, 0 or more. A weight of 2 acts as a repeated row, and a weight of 0 as no row. */
  weights?: ArrayLike<number>;
}

/**
 * Where the margins lie, how far they spread and how many are errors.
 *
 * @example
 * summarizeMargins([-1, 1, 2, 2]); // { count: 4, errorRate: 0.25, mean: 1, variance: 1.5, nmv: 0.375, ... }
 */
export function summarizeMargins(margins: ArrayLike<number>, { weights }: MarginSummaryOptions = {}): MarginSummary {
  return weights === undefined ? summarizeSorted(sortedMargins(margins)) : summarizeWeighted(margins, weights);
}

export function summarizeSorted(sorted: Float64Array): MarginSummary {
  return {
    count: sorted.length,
    errorRate: countAtMost(sorted, 0) / sorted.length,
    ...moments(sorted),
    median: quantileOfSorted(sorted, 0.5),
  };
}

function summarizeWeighted(margins: ArrayLike<number>, weights: ArrayLike<number>): MarginSummary {
  checkNumbers(margins, 'margins');
  checkWeights(weights, margins.length);
  const rows = Uint32Array.from(margins, (_, row) => row)
    .filter((row) => weights[row] > 0)
    .sort((a, b) => margins[a] - margins[b]);
  const sorted = Float64Array.from(rows, (row) => margins[row]);
  const unit = powerOfTwoNear(rows.reduce((largest, row) => Math.max(largest, weights[row]), 0));
  const shares = Float64Array.from(rows, (row) => weights[row] / unit);
  return {
    count: margins.length,
    errorRate: average(sorted, (margin) => (margin <= 0 ? 1 : 0), shares),
    ...moments(sorted, shares),
    median: weightedMedian(sorted, shares),
  };
}

/** Deviations are taken from the mean before squaring: E[γ²] − E[γ]² cancels when the margins are close together. */
function moments(sorted: Float64Array, weights?: Float64Array): Omit<MarginSummary, 'count' | 'errorRate' | 'median'> {
  const min = sorted[0];
  const max = sorted[sorted.length - 1];
  if (min === max) return { min, max, mean: min, variance: 0, nmv: 0, skewness: 0 };

  const largest = Math.max(-min, max);
  const unit = powerOfTwoNear(largest);
  const rough = average(sorted, (margin) => margin / unit, weights);
  const correction = average(sorted, (margin) => margin / unit - rough, weights);
  const deviation = (margin: number): number => margin / unit - rough - correction;
  const second = average(sorted, (margin) => deviation(margin) ** 2, weights);
  const third = average(sorted, (margin) => deviation(margin) ** 3, weights);
  return {
    min,
    max,
    mean: (rough + correction) * unit,
    variance: second * unit * unit,
    nmv: Math.min(1, second / (largest / unit) ** 2),
    skewness: second > 0 ? third / second / Math.sqrt(second) : 0,
  };
}

/** Dividing by it is exact, and keeps sums and powers from overflowing or underflowing. */
function powerOfTwoNear(value: number): number {
  return 2 ** Math.min(1023, Math.max(-1022, Math.floor(Math.log2(value))));
}

function average(values: Float64Array, term: (value: number) => number, weights?: Float64Array): number {
  let sum = 0;
  let total = 0;
  for (let i = 0; i < values.length; i++) {
    const weight = weights ? weights[i] : 1;
    sum += weight * term(values[i]);
    total += weight;
  }
  return sum / total;
}

/** Midway between the first margin to reach half the weight and the first to pass it, as for repeated rows. */
function weightedMedian(sorted: Float64Array, weights: Float64Array): number {
  let total = 0;
  const cumulative = weights.map((weight) => (total += weight));
  // Weights such as 0.1 reach an exact half only up to rounding.
  const slack = total * 1e-12;
  const reaches = countAtMost(cumulative, total / 2 - slack);
  const passes = countAtMost(cumulative, total / 2 + slack);
  return interpolate(sorted[reaches], sorted[passes], 0.5);
}

/** The root mean square, or 1 if that is 0. A model's scores may have any scale, so its margins are divided by this to meet another's. */
export function unitOfMargins(margins: ArrayLike<number>): number {
  const { mean, variance } = summarizeMargins(margins);
  return Math.sqrt(mean * mean + variance) || 1;
}
