import { columnVariances, summarizeColumns } from '../data/statistics.ts';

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
}

/** What a regression has to beat: the errors of always answering `mean`. */
export interface MeanBaseline extends Errors {
  mean: number;
}

export function momentsOf(values: Float64Array, weights?: Float64Array): { mean: number; variance: number } {
  const column = { data: values, shape: [values.length, 1] as const };
  const { mean } = summarizeColumns(column, weights);
  return { mean: mean[0], variance: columnVariances(column, mean, weights)[0] };
}

export function errorsOf({
  values,
  scores,
  weights,
  variance = momentsOf(values, weights).variance,
}: ValueOutcome): Errors {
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

export function meanBaseline(values: Float64Array, weights?: Float64Array): MeanBaseline {
  const { mean } = momentsOf(values, weights);
  return { mean, ...errorsOf({ values, weights, scores: new Float64Array(values.length).fill(mean) }), r2: 0 };
}
