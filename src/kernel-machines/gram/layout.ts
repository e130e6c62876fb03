import { dot, largest } from '../../base/vectors.ts';
import { addRow, isSparse } from '../../data/matrix.ts';
import type { Matrix } from '../../data/types.ts';

/** How rows are laid out for the routines. It follows from the values, not from the form in which they came. */
export interface Layout {
  sparse: boolean;
  /** Subtracted from dense rows: ‖a‖² + ‖b‖² − 2a·b cancels badly far from the origin. */
  centre?: Float64Array;
  /** Whether distances are summed from the rows' differences, in place of that formula. */
  byDifferences?: boolean;
  /** Whether a sparse row's norm is the sum of its absolute values. */
  absolute?: boolean;
  /** The matrix that it was chosen for, and its rows' squared lengths. */
  surveyed?: { matrix: Matrix; norms: Float64Array };
}

/** A sparse multiply-add costs about this many dense ones. */
export const SPARSE_OVERHEAD = 2.5;
/** Up to this many columns, skipping the zeros saves less than finding them costs. */
const ALWAYS_DENSE = 32;
/** Up to this many cells for each value that is not 0, dense rows are worth their room where they are more exact. */
const DENSE_IF_NEEDED = 20;
/** A row whose squared length is this many times the usual one would drag the centre away from all the others. */
const OUTLYING = 1e4;

interface Survey {
  /** Cells for each value that is not 0. */
  sparsity: number;
  largestNorm: number;
  /** Each row's squared length. */
  norms: Float64Array;
}

function surveyOf(matrix: Matrix): Survey {
  const [rows, width] = matrix.shape;
  const { data } = matrix;
  const indptr = isSparse(matrix) ? matrix.indptr : undefined;
  const norms = new Float64Array(rows);
  let nonZeros = 0;
  for (let row = 0; row < rows; row++)
    nonZeros += measureRow(
      data,
      indptr ? indptr[row] : row * width,
      indptr ? indptr[row + 1] : (row + 1) * width,
      norms,
      row,
    );
  return { sparsity: (rows * width) / nonZeros, largestNorm: Math.max(0, largest(norms)), norms };
}

/** It gives the number of values that are not 0. As a function of its own, it is compiled after a few rows. */
function measureRow(data: Float64Array, start: number, end: number, norms: Float64Array, row: number): number {
  let norm = 0;
  let nonZeros = 0;
  for (let at = start; at < end; at++) {
    if (data[at] !== 0) nonZeros++;
    norm += data[at] * data[at];
  }
  norms[row] = norm;
  return nonZeros;
}

/** It leaves the outlying rows out. */
function usualRow(matrix: Matrix, norms: Float64Array): { mean: Float64Array; meanNorm: number } {
  const count = Math.min(norms.length, 31);
  const sampled = Float64Array.from({ length: count }, (_, at) => norms[Math.floor((at * norms.length) / count)]);
  const limit = OUTLYING * sampled.sort()[count >> 1] || Number.POSITIVE_INFINITY;
  const mean = new Float64Array(matrix.shape[1]);
  let [total, usual] = [0, 0];
  for (let row = 0; row < norms.length; row++) {
    if (norms[row] > limit) continue;
    addRow(mean, 1, matrix, row);
    total += norms[row];
    usual++;
  }
  return { mean: mean.map((sum) => sum / Math.max(usual, 1)), meanNorm: total / Math.max(usual, 1) };
}

function largestNormAbout(matrix: Matrix, centre: Float64Array): number {
  const moved = new Float64Array(centre.length);
  let most = 0;
  for (let row = 0; row < matrix.shape[0]; row++) {
    moved.set(centre);
    addRow(moved, -1, matrix, row);
    most = Math.max(most, dot(moved, moved));
  }
  return most;
}

/**
 * `shiftable` says that moving the origin changes nothing, as for a kernel of distances. `cancels` says whether rows of
 * some squared length are too long for their distances to be worked out from their lengths.
 */
export function chooseLayout(matrix: Matrix, shiftable: boolean, cancels?: (norm: number) => boolean): Layout {
  const { sparsity, largestNorm, norms } = surveyOf(matrix);
  const isTooLong = cancels?.(largestNorm);
  const sparse = { sparse: true, byDifferences: isTooLong, surveyed: { matrix, norms } };
  if (sparsity >= DENSE_IF_NEEDED) return sparse;
  const { mean, meanNorm } = usualRow(matrix, norms);
  const needsCentre = shiftable && (isTooLong || dot(mean, mean) > 0.99 * meanNorm);
  if (sparsity > SPARSE_OVERHEAD && matrix.shape[1] > ALWAYS_DENSE && !needsCentre) return sparse;
  // No one centre is near all such rows, and subtracting a far one would cost the others their digits.
  if (isTooLong && cancels?.(largestNormAbout(matrix, mean))) return { sparse: false, byDifferences: true };
  return { sparse: false, centre: shiftable ? mean : undefined };
}
