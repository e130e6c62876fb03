import { dataError, type InputError } from '../base/errors.ts';
import { describeValue } from '../base/messages.ts';
import type { SparseMatrix } from './types.ts';

type Csr = SparseMatrix<Float64Array, Int32Array>;

/** Checks a caller's sparse rows and gives them ascending indices, copying only what has to change. */
export function checkedCsr(matrix: SparseMatrix): Csr {
  const [rows, width] = matrix.shape;
  const { data, indices, indptr } = matrix;
  if (data?.length === undefined || indices?.length !== data.length) {
    throw dataError('A sparse x needs `data` and `indices` of the same length.');
  }
  if (indptr?.length !== rows + 1 || indptr[0] !== 0 || indptr[rows] !== data.length) {
    throw dataError(
      `The indptr of a sparse x with ${rows} rows must have ${rows + 1} entries, from 0 up to ${data.length}. ` +
        'If the matrix is stored by columns, convert it to rows (CSR).',
    );
  }
  let ascending = true;
  for (let row = 0; row < rows; row++) {
    const end = indptr[row + 1];
    if (!Number.isInteger(end) || end < indptr[row] || end > data.length) {
      throw dataError(`x, row ${row + 1}: indptr goes from ${indptr[row]} to ${end}; it must rise to ${data.length}.`);
    }
    for (let k = indptr[row], previous = -1; k < end; previous = indices[k++]) {
      const index = indices[k];
      if (!Number.isInteger(index) || index < 0 || index >= width) {
        throw dataError(`x, row ${row + 1}: the index ${describeValue(index)} is not one of 0 to ${width - 1}.`);
      }
      if (!Number.isFinite(data[k])) throw notANumber(row, index, data[k]);
      if (index <= previous) ascending = false;
    }
  }
  const csr: Csr = {
    data: ascending && data instanceof Float64Array ? data : new Float64Array(data),
    indices: ascending && indices instanceof Int32Array ? indices : new Int32Array(indices),
    indptr: indptr instanceof Int32Array ? indptr : new Int32Array(indptr),
    shape: [rows, width],
  };
  for (let row = 0; !ascending && row < rows; row++) {
    const repeated = sortEntries(csr.indices, csr.data, indptr[row], indptr[row + 1]);
    if (repeated >= 0) {
      throw dataError(`x, row ${row + 1}: the index ${repeated} occurs twice. Merge the two entries.`);
    }
  }
  return csr;
}

/** Sorts one row's entries in place. Returns an index that occurs twice, or -1. */
export function sortEntries(indices: Int32Array, values: Float64Array, start: number, end: number): number {
  const entries = Array.from({ length: end - start }, (_, k) => ({
    index: indices[start + k],
    value: values[start + k],
  }));
  entries.sort((a, b) => a.index - b.index);
  for (let k = 0; k < entries.length; k++) {
    if (k > 0 && entries[k].index === entries[k - 1].index) return entries[k].index;
    indices[start + k] = entries[k].index;
    values[start + k] = entries[k].value;
  }
  return -1;
}

/** Compressed sparse columns as compressed sparse rows. */
export function csrFromColumns({ data: values, indices: rowOf, indptr: starts, shape }: SparseMatrix): SparseMatrix {
  const indptr = new Int32Array(shape[0] + 1);
  for (let k = 0; k < rowOf.length; k++) indptr[rowOf[k] + 1]++;
  for (let row = 0; row < shape[0]; row++) indptr[row + 1] += indptr[row];
  const next = indptr.slice();
  const data = new Array<number>(rowOf.length);
  const indices = new Int32Array(rowOf.length);
  for (let column = 0; column < shape[1]; column++) {
    for (let k = starts[column]; k < starts[column + 1]; k++) {
      const to = next[rowOf[k]]++;
      data[to] = values[k];
      indices[to] = column;
    }
  }
  return { data, indices, indptr, shape };
}

export function notANumber(row: number, column: number, value: unknown): InputError {
  const remedy =
    typeof value === 'string'
      ? 'Convert it with Number(), or pass records such as { colour: "red" } for text.'
      : 'Correct it, or pass records, in which null is a missing value.';
  return dataError(
    `x, row ${row + 1}, column ${column + 1}: expected a finite number but found ${describeValue(value)}. ${remedy}`,
  );
}
