import { type AlignedHistogram, alignedBinWidth, alignedHistogram } from './aligned-histogram.ts';
import { sortedMarginsByClass } from './by-class.ts';
import { cdfOfSorted, type MarginCdf } from './cdf.ts';
import type { ClassLabel } from './classes.ts';
import { quantileOfSorted, sortedMargins } from './order.ts';
import { type MarginSummary, summarizeMargins, summarizeSorted } from './summary.ts';

/** The shape of one set of margins. */
export interface MarginProfile {
  summary: MarginSummary;
  /** The 5th, 25th, 75th and 95th percentiles. The median is in the summary. */
  quantiles: { p5: number; p25: number; p75: number; p95: number };
  histogram: AlignedHistogram;
  cdf: MarginCdf;
}

/** All that a report shows of a model's margins: plain JSON whose size does not grow with the rows. */
export interface MarginDistribution<L = ClassLabel> extends MarginProfile {
  /** The classes that occur, sorted. Their histograms have the overall one's bin width. */
  byClass: (MarginProfile & { label: L })[];
}

const OVERALL_CDF_POINTS = 201;
const CLASS_CDF_POINTS = 51;

/**
 * Condenses margins, overall and by true class, so that they can be drawn later without the rows. Weights count in
 * the summaries alone.
 *
 * @example
 * describeMargins([1, -1, 2], ['rock', 'mine', 'rock']).byClass[1].summary.mean; // 1.5
 */
export function describeMargins<L extends ClassLabel>(
  margins: ArrayLike<number>,
  labels: ArrayLike<L>,
  weights?: Float64Array,
): MarginDistribution<L> {
  const all = sortedMargins(margins);
  const binWidth = alignedBinWidth(all);
  const weighted = (label?: L): { summary: MarginSummary } | undefined => {
    if (!weights) return undefined;
    const isIn = (_: number, row: number): boolean => label === undefined || labels[row] === label;
    return { summary: summarizeMargins(Float64Array.from(margins).filter(isIn), { weights: weights.filter(isIn) }) };
  };
  return {
    ...profile(all, binWidth, OVERALL_CDF_POINTS),
    ...weighted(),
    byClass: sortedMarginsByClass(margins, labels).map(({ label, sorted }) => ({
      label,
      ...profile(sorted, binWidth, CLASS_CDF_POINTS),
      ...weighted(label),
    })),
  };
}

function profile(sorted: Float64Array, binWidth: number, cdfPoints: number): MarginProfile {
  const at = (p: number): number => quantileOfSorted(sorted, p);
  return {
    summary: summarizeSorted(sorted),
    quantiles: { p5: at(0.05), p25: at(0.25), p75: at(0.75), p95: at(0.95) },
    histogram: alignedHistogram(sorted, binWidth),
    cdf: cdfOfSorted(sorted, cdfPoints),
  };
}
