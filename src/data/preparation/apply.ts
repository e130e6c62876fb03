import { counted } from '../../base/messages.ts';
import type { Dataset } from '../dataset.ts';
import type { SparseFeatures } from '../features.ts';
import { isSparse, toDense, toSparse } from '../matrix.ts';
import { columnsOf, isTable } from '../table.ts';
import type { DenseMatrix, Matrix } from '../types.ts';
import { encodeColumns, overflow } from './encode.ts';
import { matchColumns, matchNames, wrongWidth } from './match.ts';
import { outputWidth, type Preparation } from './shape.ts';

/** Treats any rows as the training rows were treated. The matrix may share arrays with `data`, so never write to it. */
export function applyPreparation(preparation: Preparation, data: Dataset): { matrix: Matrix; notices: string[] } {
  const notices: string[] = [];
  return { matrix: prepare(preparation, data, notices), notices };
}

function prepare(preparation: Preparation, data: Dataset, notices: string[]): Matrix {
  const { x } = data;
  const sparse = preparation.layout === 'sparse';
  if (x.shape[0] === 0) {
    const empty = { data: new Float64Array(0), shape: [0, outputWidth(preparation)] as const };
    return sparse ? toSparse(empty) : empty;
  }
  if (isTable(x)) return encodeColumns(preparation, matchColumns(preparation, x, data), data, notices);

  const aligned = isSparse(x) ? alignSparse(preparation, x, data, notices) : x;
  if (aligned.shape[1] !== preparation.width) throw wrongWidth(preparation, aligned.shape[1], data);
  const hasText = preparation.encodings.length > 0;
  if (sparse && !hasText) return scaleSparse(preparation, toSparse(aligned), data);
  const dense = isSparse(aligned) ? toDense(aligned) : aligned;
  return hasText ? encodeColumns(preparation, columnsOf(dense), data, notices) : scaleDense(preparation, dense, data);
}

/** Gives sparse rows the training width and numbering. */
function alignSparse(preparation: Preparation, x: SparseFeatures, data: Dataset, notices: string[]): SparseFeatures {
  const { width, names } = preparation;
  const shape = [x.shape[0], width] as const;
  if (names && x.names && names !== x.names) {
    const sources = matchNames(names, x.names, data);
    if (x.shape[1] !== width || sources.some((source, j) => source !== j)) return pickColumns(x, sources);
  }
  const offset = x.firstIndex === undefined ? 0 : x.firstIndex - (preparation.firstIndex ?? x.firstIndex);
  if (offset === 0 && x.shape[1] <= width) return { data: x.data, indices: x.indices, indptr: x.indptr, shape };

  const values = new Float64Array(x.data.length);
  const indices = new Int32Array(x.data.length);
  const indptr = new Int32Array(x.indptr.length);
  let kept = 0;
  let dropped = 0;
  for (let row = 0; row < shape[0]; row++) {
    for (let k = x.indptr[row]; k < x.indptr[row + 1]; k++) {
      const j = x.indices[k] + offset;
      if (j >= 0 && j < width) {
        values[kept] = x.data[k];
        indices[kept++] = j;
      } else if (x.data[k] !== 0) dropped++;
    }
    indptr[row + 1] = kept;
  }
  if (dropped > 0)
    notices.push(`Dropped ${counted(dropped, 'value')} of features outside the ${width} that training had.`);
  return { data: values.slice(0, kept), indices: indices.slice(0, kept), indptr, shape };
}

function pickColumns(x: SparseFeatures, sources: readonly number[]): SparseFeatures {
  const targetOf = new Int32Array(x.shape[1]).fill(-1);
  for (const [target, source] of sources.entries()) targetOf[source] = target;
  const entries: number[] = [];
  const indptr = new Int32Array(x.indptr.length);
  for (let row = 0; row < x.shape[0]; row++) {
    const kept: number[] = [];
    for (let k = x.indptr[row]; k < x.indptr[row + 1]; k++) if (targetOf[x.indices[k]] >= 0) kept.push(k);
    for (const k of kept.sort((a, b) => targetOf[x.indices[a]] - targetOf[x.indices[b]])) entries.push(k);
    indptr[row + 1] = entries.length;
  }
  return {
    data: Float64Array.from(entries, (k) => x.data[k]),
    indices: Int32Array.from(entries, (k) => targetOf[x.indices[k]]),
    indptr,
    shape: [x.shape[0], sources.length],
  };
}

function scaleDense(preparation: Preparation, { data: values, shape }: DenseMatrix, data: Dataset): Matrix {
  const { shift, divisor } = preparation;
  if (!shift || !divisor) return { data: values instanceof Float64Array ? values : new Float64Array(values), shape };
  const [rows, width] = shape;
  const scaled = new Float64Array(rows * width);
  for (let row = 0, k = 0; row < rows; row++) {
    for (let j = 0; j < width; j++, k++) {
      const value = (values[k] - shift[j]) / divisor[j];
      if (!Number.isFinite(value)) throw overflow(preparation, data, row, j, values[k]);
      scaled[k] = value;
    }
  }
  return { data: scaled, shape };
}

function scaleSparse(preparation: Preparation, x: SparseFeatures, data: Dataset): Matrix {
  const { divisor } = preparation;
  const { data: values, indices, indptr, shape } = x;
  if (!divisor) return { data: values, indices, indptr, shape };
  const scaled = new Float64Array(values.length);
  for (let k = 0; k < values.length; k++) {
    scaled[k] = values[k] / divisor[indices[k]];
    if (Number.isFinite(scaled[k])) continue;
    throw overflow(preparation, data, indptr.findIndex((start) => start > k) - 1, indices[k], values[k]);
  }
  return { data: scaled, indices, indptr, shape };
}
