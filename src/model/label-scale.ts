import { isIndex } from '../base/checks.ts';
import { sum } from '../base/vectors.ts';
import { carriedOn } from '../data/encoders/date.ts';
import type { CodedColumn, CodedNumbers } from '../data/preparation/coded.ts';
import { codedShapes } from '../data/preparation/coded.ts';
import type { Preparation } from '../data/preparation/shape.ts';
import type { Views } from '../data/preparation/views.ts';
import type { Contributions } from './contributions.ts';
import type { Predictions } from './predictions.ts';
import { demand } from './stored.ts';

/** The fit is of log(label + `shift`). */
export interface Logarithm {
  shift: number;
  /** An output counts for no more than this, so that an odd row gets no astronomical answer. */
  ceiling: number;
  /** Undoing a mean of logarithms gives less than the mean, which this makes up for. */
  factor: number;
}

/** The fit is of what a straight line in time leaves over. The line is 0 halfway between `first` and `last`. */
export interface Trend {
  /** The time's place in the coded view. */
  column: number;
  slope: number;
  first: number;
  last: number;
}

/** The way from a regression's own outputs to the label's units: add the trend, undo the logarithm, and stop at 0. It is plain JSON. */
export interface LabelScale {
  trend?: Trend;
  logarithm?: Logarithm;
  /** Whether no training label was negative, so that no answer is. */
  isAmount: boolean;
}

export function timesIn(coded: readonly CodedColumn[], column: number, rows: number): Float64Array {
  const { values, offset, stride } = coded[column] as CodedNumbers;
  return new Float64Array(rows).map((_, row) => values[offset + row * stride]);
}

/** The line's height at each time. A gap is taken for the last. */
export const heightsAt = ({ slope, first, last }: Trend, times: Float64Array): Float64Array =>
  times.map((time) => slope * ((Number.isNaN(time) ? last : carriedOn(time, first, last)) - (first + last) / 2));

const heightsOf = (trend: Trend, { coded, count }: Views): Float64Array =>
  count === 0 ? new Float64Array(0) : heightsAt(trend, timesIn(coded, trend.column, count));

function answerOf({ logarithm, isAmount }: LabelScale, output: number, height: number): number {
  const value = logarithm
    ? logarithm.factor * (Math.exp(Math.min(700, Math.min(logarithm.ceiling, output) + height)) - logarithm.shift)
    : output + height;
  return isAmount ? Math.max(0, value) : value;
}

/** `heights` are the trend's, if there is one. */
export const valuesFrom = (scale: LabelScale, outputs: Float64Array, heights?: Float64Array): Float64Array =>
  outputs.map((output, row) => answerOf(scale, output, heights ? heights[row] : 0));

export function inLabelUnits(scale: LabelScale | undefined, found: Predictions, rows: Views): Predictions {
  if (!scale) return found;
  return { ...found, scores: valuesFrom(scale, found.scores, scale.trend && heightsOf(scale.trend, rows)) };
}

/** The trend is the time's doing. Then the columns share the way from the baseline to the answer as they share that of the outputs. */
export function contributionsInLabelUnits(
  scale: LabelScale,
  ofOutputs: (row: number) => Contributions,
  rows: Views,
): (row: number) => Contributions {
  const { trend, logarithm } = scale;
  const heights = trend && heightsOf(trend, rows);
  return (row) => {
    const own = ofOutputs(row);
    const height = heights?.[row] ?? 0;
    const sources = trend ? [...own.sources, { input: rows.coded[trend.column].input }] : own.sources;
    const gains = trend ? Float64Array.of(...own.gains, height) : own.gains;
    const [baseline, answer] = [
      answerOf(scale, own.baseline, 0),
      answerOf(scale, own.baseline + sum(own.gains), height),
    ];
    const steepness = logarithm ? baseline + logarithm.factor * logarithm.shift : 1;
    const isFlat = Math.abs(sum(gains)) <= 1e-9 * Math.abs(own.baseline);
    const ratio = isFlat ? steepness : (answer - baseline) / sum(gains);
    const isEstimate = own.isEstimate || logarithm !== undefined;
    return { baseline, sources, gains: gains.map((gain) => ratio * gain), isEstimate };
  };
}

export function restoreLabelScale(stored: unknown, preparation: Preparation): LabelScale | undefined {
  if (stored === undefined) return undefined;
  const { trend, logarithm, isAmount } = Object(stored);
  const hasNumbers = (part: unknown, ...keys: string[]): boolean =>
    part === undefined || keys.every((key) => Number.isFinite(Object(part)[key]));
  demand(
    typeof isAmount === 'boolean' &&
      hasNumbers(logarithm, 'shift', 'ceiling', 'factor') &&
      hasNumbers(trend, 'slope', 'first', 'last') &&
      (!trend || (isIndex(trend.column, 2 ** 31) && codedShapes(preparation)[trend.column]?.kind === 'numbers')),
    "it has no valid way to the label's units",
  );
  return { isAmount, logarithm, trend };
}
