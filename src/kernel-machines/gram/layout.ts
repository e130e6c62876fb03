import { dot } from '../../base/vectors.ts';
import { addRow, isSparse, rowNorm } from '../../data/matrix.ts';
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
}

/** A sparse multiply-add costs about this many dense ones. */
export const SPARSE_OVERHEAD = 2.5;
/** Up to this many cells for each value that is not 0, dense rows are worth their room where they are more exact. */
const DENSE_IF_NEEDED = 20;
/** A row whose squared length is this many times the usual one would drag the centre away from all the others. */
const OUTLYING = 1e4;

interface Survey {
  /** Cells for each value that is not 0. */
  sparsity: number;
  largestNorm: number;
  /** These two leave the outlying rows out. */
  meanNorm: number;
  mean: Float64Array;
}

function survey(matrix: Matrix): Survey {
  const [rows, width] = matrix.shape;
  const sampled = Float64Array.from({ length: Math.min(rows, 31) }, (_, at) =>
    rowNorm(matrix, Math.floor((at * rows) / Math.min(rows, 31))),
  );
  const limit = OUTLYING * sampled.sort()[sampled.length >> 1] || Number.POSITIVE_INFINITY;
  const mean = new Float64Array(width);
  const { data } = matrix;
  const indptr = isSparse(matrix) ? matrix.indptr : undefined;
  let [nonZeros, norms, largestNorm, usual] = [0, 0, 0, 0];
  for (let row = 0, at = 0; row < rows; row++) {
    let norm = 0;
    for (const end = indptr ? indptr[row + 1] : at + width; at < end; at++) {
      nonZeros += Number(data[at] !== 0);
      norm += data[at] * data[at];
    }
    if (norm > largestNorm) largestNorm = norm;
    if (norm > limit) continue;
    addRow(mean, 1, matrix, row);
    norms += norm;
    usual++;
  }
  for (let column = 0; column < width; column++) mean[column] /= Math.max(usual, 1);
  return { sparsity: (rows * width) / nonZeros, largestNorm, meanNorm: norms / Math.max(usual, 1), mean };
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
  const { sparsity, largestNorm, meanNorm, mean } = survey(matrix);
  const mayBeDense = sparsity < DENSE_IF_NEEDED;
  const isTooLong = cancels?.(largestNorm);
  const needsCentre = shiftable && mayBeDense && (isTooLong || dot(mean, mean) > 0.99 * meanNorm);
  if (sparsity > SPARSE_OVERHEAD && !needsCentre) return { sparse: true, byDifferences: isTooLong };
  // No one centre is near all such rows, and subtracting a far one would cost the others their digits.
  if (isTooLong && cancels?.(largestNormAbout(matrix, mean))) return { sparse: false, byDifferences: true };
  return { sparse: false, centre: shiftable ? mean : undefined };
}
