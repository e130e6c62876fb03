import { errorInRow } from '../../base/errors.ts';
import { range } from '../../base/vectors.ts';
import type { Dataset } from '../../data/dataset.ts';
import type { SparseFeatures } from '../../data/features.ts';
import { trusted } from '../../data/features.ts';

/** In LIBSVM's text a precomputed row starts with `0:` and its own number, from 1. That is no kernel value. */
export function withoutRowNumbers(data: Dataset): Dataset {
  const x = data.x as SparseFeatures;
  const [rows, width] = x.shape;
  if (x.firstIndex !== 0 || width !== rows + 1) return data;
  const { data: values, indices, indptr } = x;
  const stray = range(rows).findIndex((row) => indices[indptr[row]] !== 0 || values[indptr[row]] !== row + 1);
  if (stray >= 0)
    throw errorInRow(
      data,
      stray,
      `expected the row's own number, 0:${stray + 1}, at its start. Sort the rows by it, or use "marginkit svm-train".`,
    );
  const isValue = (_: number, at: number): boolean => indices[at] > 0;
  const rest = {
    data: values.filter(isValue),
    indices: indices.filter(isValue).map((index) => index - 1),
    indptr: indptr.map((start, row) => start - row),
  };
  return { ...data, x: trusted<SparseFeatures>({ ...rest, shape: [rows, rows], firstIndex: 1 }) };
}
