import { checkCells } from '../../base/limits.ts';
import { placeAmong } from '../../base/vectors.ts';
import type { SparseFeatures } from '../../data/features.ts';
import { toDense } from '../../data/matrix.ts';
import type { Matrix } from '../../data/types.ts';
import type { Ranges } from '../libsvm/range-file.ts';

/**
 * A model file does not say how many features its data had, and the RBF kernel counts those that no support vector
 * uses. Only their length matters, so rows are narrowed to the model's `features` and, with `withRest`, that length.
 */
export function project(rows: SparseFeatures, firstIndex: number, features: Int32Array, withRest: boolean): Matrix {
  const [count] = rows.shape;
  const data = new Float64Array(rows.data.length);
  const indices = new Int32Array(data.length);
  const indptr = new Int32Array(count + 1);
  let kept = 0;
  for (let row = 0; row < count; row++) {
    let rest = 0;
    for (let at = rows.indptr[row]; at < rows.indptr[row + 1]; at++) {
      const column = placeAmong(features, rows.indices[at] + firstIndex);
      if (column < 0) rest += rows.data[at] ** 2;
      else {
        data[kept] = rows.data[at];
        indices[kept++] = column;
      }
    }
    if (withRest && rest > 0) {
      data[kept] = Math.sqrt(rest);
      indices[kept++] = features.length;
    }
    indptr[row + 1] = kept;
  }
  const shape = [count, features.length + Number(withRest)] as const;
  return { data: data.subarray(0, kept), indices: indices.subarray(0, kept), indptr, shape };
}

/** What svm-scale would write, but not rounded to six digits. The result's column j is the feature with index j. */
export function rescale(rows: SparseFeatures, firstIndex: number, ranges: Ranges): SparseFeatures {
  const { features, shift, divisor } = ranges;
  const listed = project(rows, firstIndex, features, false) as SparseFeatures;
  const [count, width] = listed.shape;
  const shape = [count, features[width - 1] + 1] as const;
  let { data, indices, indptr } = listed;
  if (shift.some((value) => value !== 0)) {
    checkCells(count, width, 'Scaled by the range file, the data');
    data = toDense(listed).data;
    indices = new Int32Array(data.length).map((_, at) => at % width);
    indptr = indptr.map((_, row) => row * width);
  }
  for (let at = 0; at < data.length; at++) {
    data[at] = (data[at] - shift[indices[at]]) / divisor[indices[at]];
    indices[at] = features[indices[at]];
  }
  return { data, indices, indptr, shape };
}
