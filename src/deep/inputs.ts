import { InputError } from '../base/errors.ts';
import { sum } from '../base/vectors.ts';
import { isSparse } from '../data/matrix.ts';
import { columnVariances, summarizeColumns } from '../data/statistics.ts';
import type { DenseMatrix, Matrix } from '../data/types.ts';

/** Images may stay bytes: only a batch at a time becomes floats. */
export type NetRows = Matrix | DenseMatrix;

/** A net sees (row − mean) / deviation. On raw pixels the Halfway loss stays near chance for its first epochs. */
export interface Centring {
  mean: Float64Array;
  deviation: number;
}

export function fitCentring(matrix: NetRows, weights: Float64Array): Centring {
  const { mean } = summarizeColumns(matrix, weights);
  const deviation = Math.sqrt(sum(columnVariances(matrix, mean, weights)) / mean.length);
  if (Number.isFinite(deviation)) return { mean, deviation: deviation || 1 };
  throw new InputError("The data holds numbers too large to compute with. Use `scale: 'robust'`.");
}

export function centredRows(matrix: NetRows, rows: Int32Array, { mean, deviation }: Centring): Float32Array {
  const { data } = matrix;
  const width = mean.length;
  const factor = 1 / deviation;
  const values = new Float32Array(rows.length * width);
  for (let at = 0, to = 0; at < rows.length; at++, to += width) {
    if (isSparse(matrix)) {
      const { indices, indptr } = matrix;
      for (let j = 0; j < width; j++) values[to + j] = -mean[j] * factor;
      for (let k = indptr[rows[at]]; k < indptr[rows[at] + 1]; k++) {
        values[to + indices[k]] = (data[k] - mean[indices[k]]) * factor;
      }
    } else {
      for (let j = 0, from = rows[at] * width; j < width; j++) values[to + j] = (data[from + j] - mean[j]) * factor;
    }
  }
  return values;
}
