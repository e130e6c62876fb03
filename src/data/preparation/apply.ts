import { errorInData } from '../../base/errors.ts';
import { counted } from '../../base/messages.ts';
import { placeAmong } from '../../base/vectors.ts';
import type { Dataset } from '../dataset.ts';
import type { SparseFeatures } from '../features.ts';
import { isSparse, toDense, toSparse } from '../matrix.ts';
import { type Column, columnsOf, isTable } from '../table.ts';
import type { DenseMatrix, Matrix } from '../types.ts';
import { type CodedColumn, codeColumns, codeMatrix } from './coded.ts';
import { encodeColumns, overflow } from './encode.ts';
import { matchColumns, matchNames, wrongWidth } from './match.ts';
import type { Ranks } from './ranks.ts';
import { rankOf } from './ranks.ts';
import { linesOf } from './scaling.ts';
import { inputWidth, outputWidth, type Preparation } from './shape.ts';

/** Treats any rows as the training rows were treated. The matrix may share arrays with `data`, so never write to it. */
export function applyPreparation(preparation: Preparation, data: Dataset): { matrix: Matrix; notices: string[] } {
  const notices: string[] = [];
  return { matrix: matrixOf(preparation, data, notices), notices };
}

export function matrixOf(preparation: Preparation, data: Dataset, notices: string[]): Matrix {
  if (data.x.shape[0] === 0) {
    const empty = { data: new Float64Array(0), shape: [0, outputWidth(preparation)] as const };
    return preparation.layout === 'sparse' ? toSparse(empty) : empty;
  }
  const inputs = inputsOf(preparation, data, notices);
  if (!('shape' in inputs)) return encodeColumns(preparation, inputs, data, notices);
  return isSparse(inputs) ? scaleSparse(preparation, inputs, data) : scaleDense(preparation, inputs, data);
}

/** Without rows there are no columns. */
export function codedOf(preparation: Preparation, data: Dataset, notices: string[]): CodedColumn[] {
  if (data.x.shape[0] === 0) return [];
  const inputs = inputsOf(preparation, data, notices);
  return 'shape' in inputs ? codeMatrix(inputs) : codeColumns(preparation, inputs, data, notices);
}

/** The model's input columns: one by one where encoders have to see them, or else as a matrix in the model's layout. */
function inputsOf(
  preparation: Preparation,
  data: Dataset,
  notices: string[],
): readonly Column[] | DenseMatrix | SparseFeatures {
  const { x } = data;
  if (isTable(x)) return matchColumns(preparation, x, data);
  if (preparation.used && !isSparse(x) && x.shape[1] !== inputWidth(preparation))
    throw wrongWidth(preparation, x.shape[1], data);
  const aligned = isSparse(x) || preparation.used ? alignSparse(preparation, toSparse(x), data, notices) : x;
  if (aligned.shape[1] !== preparation.width) throw wrongWidth(preparation, aligned.shape[1], data);
  const hasEncoders = preparation.encodings.length > 0;
  if (preparation.layout === 'sparse' && !hasEncoders) return toSparse(aligned);
  const dense = isSparse(aligned) ? toDense(aligned) : aligned;
  return hasEncoders ? columnsOf(dense) : dense;
}

/** Gives sparse rows the training width and numbering. */
function alignSparse(preparation: Preparation, x: SparseFeatures, data: Dataset, notices: string[]): SparseFeatures {
  const { width, names, used } = preparation;
  const shape = [x.shape[0], width] as const;
  if (names && x.names && names !== x.names) {
    const sources = matchNames(names, x.names, data);
    if (x.shape[1] !== width || sources.some((source, j) => source !== j)) return pickColumns(x, sources);
  }
  const offset =
    x.firstIndex === undefined ? 0 : x.firstIndex - (preparation.firstIndex ?? firstIndexOf(preparation, x, data));
  if (offset === 0 && !used && x.shape[1] <= width)
    return { data: x.data, indices: x.indices, indptr: x.indptr, shape };

  const values = new Float64Array(x.data.length);
  const indices = new Int32Array(x.data.length);
  const indptr = new Int32Array(x.indptr.length);
  let kept = 0;
  let dropped = 0;
  for (let row = 0; row < shape[0]; row++) {
    for (let k = x.indptr[row]; k < x.indptr[row + 1]; k++) {
      const j = used ? placeAmong(used, x.indices[k] + offset) : x.indices[k] + offset;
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

/** The index that a LIBSVM file gives to the first column of a model that was trained on another kind of file. */
function firstIndexOf(
  preparation: Preparation,
  { shape, firstIndex = 1, isNumberingGiven }: SparseFeatures,
  data: Dataset,
): number {
  const { findsFirstIndex, fill, low, high } = preparation;
  const width = inputWidth(preparation);
  if (!findsFirstIndex || isNumberingGiven || firstIndex === 0 || shape[1] >= width) return firstIndex;
  // One index short of the width, either the first column or the last is all zeros here. Training tells which can be.
  const [first, last] = [0, width - 1].map(
    (at) => fill && low && high && 4 * Math.abs(fill[at]) <= Math.max(-low[at], high[at]),
  );
  if (shape[1] === width - 1 && first !== last) return Number(last);
  throw errorInData(
    data,
    `its features, up to ${shape[1]}, may count from 0 or from 1, and the model has ${width}. Give \`firstIndex: 0\` or \`firstIndex: 1\`.`,
  );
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
  const { shift, divisor, ranks } = preparation;
  if (!shift || !divisor) return { data: values instanceof Float64Array ? values : new Float64Array(values), shape };
  const [rows, width] = shape;
  const scaled = new Float64Array(rows * width);
  for (let row = 0, k = 0; row < rows; row++) {
    for (let j = 0; j < width; j++, k++) {
      const value = (values[k] - shift[j]) / divisor[j];
      if (!Number.isFinite(value)) throw overflow(preparation, data, row, j, values[k]);
      scaled[k] = value;
    }
    for (let line = 0; ranks && line < ranks.columns.length; line++) {
      const at = row * width + ranks.columns[line];
      scaled[at] = rankOf(ranks, line, values[at]);
    }
  }
  return { data: scaled, shape };
}

function scaleSparse(preparation: Preparation, x: SparseFeatures, data: Dataset): Matrix {
  const { divisor, ranks } = preparation;
  const lines = ranks ? linesOf(ranks) : new Int32Array(0);
  const { data: values, indices, indptr, shape } = x;
  if (!divisor) return { data: values, indices, indptr, shape };
  const scaled = new Float64Array(values.length);
  for (let k = 0; k < values.length; k++) {
    const line = indices[k] < lines.length ? lines[indices[k]] : -1;
    scaled[k] = line < 0 ? values[k] / divisor[indices[k]] : rankOf(ranks as Ranks, line, values[k]);
    if (Number.isFinite(scaled[k])) continue;
    throw overflow(preparation, data, indptr.findIndex((start) => start > k) - 1, indices[k], values[k]);
  }
  return { data: scaled, indices, indptr, shape };
}
