import { dot, pick, range, sum } from '../base/vectors.ts';
import { columnVariances, summarizeColumns } from '../data/statistics.ts';
import { marginQuantile } from '../margin/order.ts';

/** A regression's values for some rows, beside the right ones. */
export interface ValueOutcome {
  values: Float64Array;
  scores: Float64Array;
  weights?: Float64Array;
  /** What R² is relative to; by default the variance of `values`. A fold is given that of all the rows. */
  variance?: number;
}

/** How far a regression's values lie from the labels. */
export interface Errors {
  /** 1 less the mean squared error over the labels' variance. For equal labels it is 1 without any error, else 0. */
  r2: number;
  rmse: number;
  mae: number;
  /** The mean and the median of the errors as shares of their labels, over the rows whose label is not 0; 0 if there are none. */
  mape: number;
  medianApe: number;
  /** Whether no label is negative and some are not 0, so that those shares mean something. */
  isAmount: boolean;
}

type PlainErrors = Pick<Errors, 'r2' | 'rmse' | 'mae'>;

/** What a regression has to beat: the errors of always answering `mean`. */
export interface MeanBaseline extends Errors {
  mean: number;
}

export function momentsOf(values: Float64Array, weights?: Float64Array): { mean: number; variance: number } {
  const column = { data: values, shape: [values.length, 1] as const };
  const { mean } = summarizeColumns(column, weights);
  return { mean: mean[0], variance: columnVariances(column, mean, weights)[0] };
}

export function plainErrorsOf({
  values,
  scores,
  weights,
  variance = momentsOf(values, weights).variance,
}: ValueOutcome): PlainErrors {
  let [total, squares, sizes] = [0, 0, 0];
  for (let row = 0; row < values.length; row++) {
    const weight = weights ? weights[row] : 1;
    const residual = values[row] - scores[row];
    total += weight;
    squares += weight * residual * residual;
    sizes += weight * Math.abs(residual);
  }
  if (total === 0) return { r2: 0, rmse: 0, mae: 0 };
  const r2 = variance > 0 ? 1 - squares / total / variance : Number(squares === 0);
  return { r2, rmse: Math.sqrt(squares / total), mae: sizes / total };
}

export function percentErrorsOf({ values, scores, weights }: ValueOutcome): Omit<Errors, keyof PlainErrors> {
  const rows = range(values.length).filter((row) => values[row] !== 0 && weights?.[row] !== 0);
  if (rows.length === 0) return { mape: 0, medianApe: 0, isAmount: false };
  const shares = Float64Array.from(rows, (row) => Math.abs((values[row] - scores[row]) / values[row]));
  const own = weights && pick(weights, rows);
  return {
    mape: own ? dot(shares, own) / sum(own) : sum(shares) / rows.length,
    medianApe: own
      ? weightedMedian(shares, own)
      : marginQuantile(
          shares.map((share) => Math.min(share, 1e300)),
          0.5,
        ),
    isAmount: rows.every((row) => values[row] > 0),
  };
}

/** Where half the weight ends between two values it is their mean, as for repeated rows. */
function weightedMedian(values: Float64Array, weights: Float64Array): number {
  const [order, half] = [range(values.length).sort((a, b) => values[a] - values[b]), sum(weights) / 2];
  let [at, below] = [0, weights[order[0]]];
  while (below < half * (1 - 1e-12)) below += weights[order[++at]];
  return below > half * (1 + 1e-12) ? values[order[at]] : (values[order[at]] + values[order[at + 1]]) / 2;
}

export const errorsOf = (outcome: ValueOutcome): Errors => ({ ...plainErrorsOf(outcome), ...percentErrorsOf(outcome) });

export function meanBaseline(values: Float64Array, weights?: Float64Array): MeanBaseline {
  const { mean } = momentsOf(values, weights);
  return { mean, ...errorsOf({ values, weights, scores: new Float64Array(values.length).fill(mean) }), r2: 0 };
}
