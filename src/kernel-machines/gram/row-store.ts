import type { Heap } from '../../compute/heap.ts';
import { type Precision, type Reals, realsOf } from '../../compute/job.ts';
import { isSparse, rowNorm } from '../../data/matrix.ts';
import type { Matrix, SparseMatrix } from '../../data/types.ts';
import type { Layout } from './layout.ts';

/** Data rows in the heap. `features` and `starts` are absent for dense rows. */
export interface RowStore {
  precision: Precision;
  count: number;
  width: number;
  values: Reals;
  features?: Int32Array;
  starts?: Int32Array;
  byDifferences?: boolean;
  /** The squared length of each row, unless the layout says otherwise. */
  norms: Reals;
  /** The most values in one row. */
  longest: number;
}

/** It gives the copy's squared length. */
function copyShifted(source: Float64Array, from: number, shift: Float64Array, values: Reals, to: number): number {
  let norm = 0;
  for (let column = 0; column < shift.length; column++) {
    const value = source[from + column] - shift[column];
    values[to + column] = value;
    norm += value * value;
  }
  return norm;
}

function loadDense(
  heap: Heap,
  matrix: Matrix,
  rows: Int32Array,
  precision: Precision,
  centre?: Float64Array,
): RowStore {
  const { data } = matrix;
  const width = matrix.shape[1];
  const values: Reals = heap.reserve<Reals>(realsOf(precision), rows.length * width);
  const norms: Reals = heap.reserve<Reals>(realsOf(precision), rows.length);
  const shift = centre ?? new Float64Array(width);
  const spread = new Float64Array(width);
  for (let i = 0; i < rows.length; i++) {
    let source: Float64Array = data;
    let from = rows[i] * width;
    if (isSparse(matrix)) {
      spread.fill(0);
      for (let at = matrix.indptr[rows[i]]; at < matrix.indptr[rows[i] + 1]; at++)
        spread[matrix.indices[at]] = data[at];
      source = spread;
      from = 0;
    }
    norms[i] = copyShifted(source, from, shift, values, i * width);
  }
  return { precision, count: rows.length, width, values, norms, longest: width };
}

/** All the rows of a sparse matrix that stores no zero, by copying its arrays. */
function copySparse(
  heap: Heap,
  matrix: SparseMatrix<Float64Array, Int32Array>,
  lengths: Float64Array,
  precision: Precision,
): RowStore {
  const {
    data,
    indices,
    indptr,
    shape: [count, width],
  } = matrix;
  const [values, norms] = [data, lengths].map((each) => heap.copy<Reals>(realsOf(precision), each));
  const [features, starts] = [indices, indptr].map((each) => heap.copy(Int32Array, each));
  let longest = 0;
  for (let i = 0; i < count; i++) longest = Math.max(longest, indptr[i + 1] - indptr[i]);
  return { precision, count, width, values, features, starts, norms, longest };
}

function loadSparse(
  heap: Heap,
  matrix: Matrix,
  rows: Int32Array,
  precision: Precision,
  { absolute, surveyed }: Layout,
): RowStore {
  const { data } = matrix;
  const isWhole = surveyed?.matrix === matrix && rows.length === matrix.shape[0] && rows.every((row, at) => row === at);
  if (isWhole && !absolute && isSparse(matrix) && !data.includes(0))
    return copySparse(heap, matrix, surveyed.norms, precision);
  const width = matrix.shape[1];
  const [indptr, indices] = isSparse(matrix) ? [matrix.indptr, matrix.indices] : [];
  const startOf = (row: number): number => (indptr ? indptr[row] : row * width);
  const starts = heap.zeros(Int32Array, rows.length + 1);
  let longest = 0;
  for (let i = 0; i < rows.length; i++) {
    let count = 0;
    for (let at = startOf(rows[i]), end = startOf(rows[i] + 1); at < end; at++) count += Number(data[at] !== 0);
    starts[i + 1] = starts[i] + count;
    longest = Math.max(longest, count);
  }
  const values: Reals = heap.reserve<Reals>(realsOf(precision), starts[rows.length]);
  const features = heap.reserve(Int32Array, values.length);
  const norms: Reals = heap.reserve<Reals>(realsOf(precision), rows.length);
  for (let i = 0, to = 0; i < rows.length; i++) {
    const start = startOf(rows[i]);
    let norm = 0;
    for (let at = start, end = startOf(rows[i] + 1); at < end; at++) {
      const value = data[at];
      if (value === 0) continue;
      values[to] = value;
      features[to++] = indices ? indices[at] : at - start;
      norm += absolute ? Math.abs(value) : value * value;
    }
    norms[i] = norm;
  }
  return { precision, count: rows.length, width, values, features, starts, norms, longest };
}

export function loadRows(heap: Heap, matrix: Matrix, rows: Int32Array, layout: Layout, precision: Precision): RowStore {
  const store = layout.sparse
    ? loadSparse(heap, matrix, rows, precision, layout)
    : loadDense(heap, matrix, rows, precision, layout.centre);
  return { ...store, byDifferences: layout.byDifferences };
}

/** Dense rows that already lie in the heap, one for each of `norms`, which this fills in. */
export function denseStore(norms: Float64Array, values: Float64Array): RowStore {
  const count = norms.length;
  const width = values.length / count;
  for (let i = 0; i < count; i++) norms[i] = rowNorm({ data: values, shape: [count, width] }, i);
  return { precision: 'f64', count, width, values, norms, longest: width };
}
