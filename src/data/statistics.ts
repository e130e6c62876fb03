import { sum } from '../base/vectors.ts';
import type { DenseMatrix, Matrix, SparseMatrix } from './types.ts';

type Csr = SparseMatrix<Float64Array, Int32Array>;

/** One number a column, over the rows of non-zero weight. A sparse matrix's implicit zeros count. */
export interface ColumnSummary {
  readonly min: Float64Array;
  readonly max: Float64Array;
  readonly mean: Float64Array;
}

export function summarizeColumns(matrix: DenseMatrix | Csr, weights?: Float64Array): ColumnSummary {
  const [rows, width] = matrix.shape;
  const summary = {
    min: new Float64Array(width).fill(Number.POSITIVE_INFINITY),
    max: new Float64Array(width).fill(Number.NEGATIVE_INFINITY),
    mean: new Float64Array(width),
  };
  if ('indptr' in matrix) accumulateSparse(matrix, weights, summary);
  else accumulateDense(matrix, weights, summary);
  const { min, max, mean } = summary;
  const total = totalWeight(rows, weights);
  for (let j = 0; j < width; j++) {
    if (total === 0) min[j] = max[j] = 0;
    // Rounding must not move the mean of a constant column off its value.
    mean[j] = min[j] === max[j] ? min[j] : mean[j] / total;
  }
  return summary;
}

function accumulateDense(matrix: DenseMatrix, weights: Float64Array | undefined, summary: ColumnSummary): void {
  const [rows, width] = matrix.shape;
  const { data } = matrix;
  const { min, max, mean } = summary;
  for (let row = 0; row < rows; row++) {
    const weight = weights ? weights[row] : 1;
    if (weight === 0) continue;
    for (let j = 0, k = row * width; j < width; j++, k++) {
      const value = data[k];
      if (value < min[j]) min[j] = value;
      if (value > max[j]) max[j] = value;
      mean[j] += weight * value;
    }
  }
}

function accumulateSparse(matrix: Csr, weights: Float64Array | undefined, summary: ColumnSummary): void {
  const [rows, width] = matrix.shape;
  const { data, indices, indptr } = matrix;
  const { min, max, mean } = summary;
  const stored = new Int32Array(width);
  let present = 0;
  for (let row = 0; row < rows; row++) {
    const weight = weights ? weights[row] : 1;
    if (weight === 0) continue;
    present++;
    for (let k = indptr[row], end = indptr[row + 1]; k < end; k++) {
      const j = indices[k];
      const value = data[k];
      if (value < min[j]) min[j] = value;
      if (value > max[j]) max[j] = value;
      mean[j] += weight * value;
      stored[j]++;
    }
  }
  for (let j = 0; j < width; j++) {
    if (stored[j] === present) continue;
    min[j] = Math.min(min[j], 0);
    max[j] = Math.max(max[j], 0);
  }
}

/** The weighted population variance of each column about the given means. */
export function columnVariances(matrix: DenseMatrix | Csr, mean: Float64Array, weights?: Float64Array): Float64Array {
  const [rows, width] = matrix.shape;
  const total = totalWeight(rows, weights);
  if (total === 0) return new Float64Array(width);
  const squares =
    'indptr' in matrix ? sparseSquares(matrix, mean, weights, total) : denseSquares(matrix, mean, weights);
  for (let j = 0; j < width; j++) squares[j] /= total;
  return squares;
}

function denseSquares(matrix: DenseMatrix, mean: Float64Array, weights: Float64Array | undefined): Float64Array {
  const [rows, width] = matrix.shape;
  const { data } = matrix;
  const squares = new Float64Array(width);
  for (let row = 0; row < rows; row++) {
    const weight = weights ? weights[row] : 1;
    if (weight === 0) continue;
    for (let j = 0, k = row * width; j < width; j++, k++) {
      const deviation = data[k] - mean[j];
      squares[j] += weight * deviation * deviation;
    }
  }
  return squares;
}

function sparseSquares(
  matrix: Csr,
  mean: Float64Array,
  weights: Float64Array | undefined,
  total: number,
): Float64Array {
  const [rows, width] = matrix.shape;
  const { data, indices, indptr } = matrix;
  const squares = new Float64Array(width);
  const storedWeight = new Float64Array(width);
  for (let row = 0; row < rows; row++) {
    const weight = weights ? weights[row] : 1;
    if (weight === 0) continue;
    for (let k = indptr[row], end = indptr[row + 1]; k < end; k++) {
      const j = indices[k];
      const deviation = data[k] - mean[j];
      squares[j] += weight * deviation * deviation;
      storedWeight[j] += weight;
    }
  }
  // A full column's weights were added in the same order as the total, so its share of zeros is exactly 0.
  for (let j = 0; j < width; j++) squares[j] += (total - storedWeight[j]) * mean[j] * mean[j];
  return squares;
}

function totalWeight(rows: number, weights: Float64Array | undefined): number {
  if (!weights) return rows;
  let total = 0;
  for (let row = 0; row < rows; row++) total += weights[row];
  return total;
}

/** The sum of the columns' weighted population variances, in two passes so that a large mean costs no digits. */
export function totalVariance(matrix: Matrix, weights?: Float64Array): number {
  const variances = columnVariances(matrix, summarizeColumns(matrix, weights).mean, weights);
  let total = 0;
  for (let j = 0; j < variances.length; j++) total += variances[j];
  return total;
}

/** The sum of the columns' weighted mean absolute deviations from their means. */
export function totalDeviation(matrix: Matrix, weights?: Float64Array): number {
  const { data, shape } = matrix;
  const { mean } = summarizeColumns(matrix, weights);
  const { indptr, indices } = matrix as Partial<Csr>;
  // A sparse row starts as all zeros, and each stored value replaces its zero's deviation.
  const ofZeros = indptr ? sum(mean.map(Math.abs)) : 0;
  let total = 0;
  for (let row = 0, at = 0; row < shape[0]; row++) {
    let deviations = ofZeros;
    for (const [start, end] = [at, indptr ? indptr[row + 1] : at + shape[1]]; at < end; at++) {
      const centre = mean[indices ? indices[at] : at - start];
      deviations += Math.abs(data[at] - centre) - (indices ? Math.abs(centre) : 0);
    }
    total += (weights ? weights[row] : 1) * deviations;
  }
  return total / totalWeight(shape[0], weights);
}
