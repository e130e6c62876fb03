import { dataError } from '../base/errors.ts';
import { checkCells, checkRows, MAX_COLUMNS } from '../base/limits.ts';
import { counted, describeColumn, describeValue } from '../base/messages.ts';
import { checkedCsr, csrFromColumns, notANumber } from './csr.ts';
import { isSparse, selectDenseRows, selectSparseRows } from './matrix.ts';
import { type ArrowTableLike, tableOfArrow } from './sources/arrow.ts';
import { isList, isRecord, tableOfColumns, tableOfRecords } from './sources/records.ts';
import { allColumns, isTable, selectTableRows, type Table, textColumn, unnamedTable } from './table.ts';
import type { DataRecord, DenseMatrix, NumericArray, Shape, SparseMatrix } from './types.ts';

export interface SparseFeatures extends SparseMatrix<Float64Array, Int32Array> {
  /** The index that a LIBSVM file gave to column 0, so that two files line up even when only one uses index 0. */
  readonly firstIndex?: 0 | 1;
  /** Whether the user has said what `firstIndex` is. */
  readonly isNumberingGiven?: boolean;
  /** The columns' names, where the source has them. */
  readonly names?: readonly string[];
}

/** Checked rows, not yet encoded or scaled. */
export type Features = DenseMatrix | SparseFeatures | Table;

/** A matrix of the ml-matrix package. */
export interface MlMatrixLike {
  readonly rows: number;
  readonly columns: number;
  to2DArray(): number[][];
}

/** A dense or sparse matrix of the mathjs package. */
export interface MathjsMatrixLike {
  storage(): string;
  size(): number[];
  valueOf(): unknown;
}

/** Rows of numbers, records or an object of columns, an Arrow table, texts, a typed array with its shape, CSR, or an ml-matrix or mathjs matrix. */
export type FeatureInput =
  | readonly ArrayLike<number>[]
  | readonly DataRecord[]
  // An interface has no index signature, so it is no `DataRecord`.
  | readonly object[]
  | readonly string[]
  | { readonly data: ArrayLike<number>; readonly shape: readonly number[] }
  | Readonly<Record<string, ArrayLike<unknown>>>
  | ArrowTableLike
  | SparseMatrix
  | MlMatrixLike
  | MathjsMatrixLike
  | Features;

// Holds only objects made here, never a caller's own, which the caller might refill between calls.
const checked = new WeakSet<object>();

/** Declares features to be valid, so that `toFeatures` passes them without a scan. */
export function trusted<Kind extends Features>(x: Kind): Kind {
  checked.add(x);
  return x;
}

export function toFeatures(input: FeatureInput): Features {
  if (checked.has(input)) return input as Features;
  return trusted(Array.isArray(input) ? fromArray(input) : convert(input));
}

export function selectFeatureRows(x: Features, rows: ArrayLike<number>): Features {
  if (isTable(x)) return trusted(selectTableRows(x, rows));
  return trusted(isSparse(x) ? { ...x, ...selectSparseRows(x, rows) } : selectDenseRows(x, rows));
}

function convert(given: unknown): Features {
  if (isRecord(given)) {
    const members = Object.entries(given);
    const isMatrix = 'shape' in given && ('data' in given || 'columns' in given);
    if (!isMatrix && members.length > 0 && members.every(([, list]) => isList(list)))
      return tableOfColumns(members as [string, unknown[]][]);
    const input = given as unknown as ArrowTableLike | MlMatrixLike | MathjsMatrixLike | Features;
    if ('getChildAt' in input) return tableOfArrow(input);
    if ('to2DArray' in input) return fromRows(input.to2DArray());
    if ('storage' in input && typeof input.storage === 'function') return fromMathjs(input);
    if ('shape' in input) {
      const shape = checkedShape(input.shape);
      if (isTable(input)) return checkedTable(input);
      if (!('indptr' in input)) return fromFlat(input.data, shape);
      const { firstIndex, isNumberingGiven, names } = input as SparseFeatures;
      return {
        ...checkedCsr(input),
        ...(firstIndex !== undefined && { firstIndex, isNumberingGiven }),
        ...(names && { names }),
      };
    }
  }
  throw dataError(
    'x must be an array of rows or of records, an object of columns, an Arrow table, { data, shape }, { data, indices, indptr, shape }, ' +
      `or an ml-matrix or mathjs matrix, but it is ${describeValue(given)}. A single row goes in an array: [row].`,
  );
}

function fromArray(rows: readonly unknown[]): Features {
  const first = rows[0];
  if (rows.length === 0 || isList(first)) return fromRows(rows);
  if (typeof first === 'object' && first !== null) return tableOfRecords(rows);
  if (typeof first === 'string') return tableFromTexts(rows);
  throw dataError(
    `x, row 1: expected an array or a record but found ${describeValue(first)}. A single row goes in an array: [row].`,
  );
}

/** One text a row, as a column of words. It has no name, so it serves any model of one column. */
function tableFromTexts(texts: readonly unknown[]): Table {
  const odd = texts.findIndex((text) => typeof text !== 'string' && text != null);
  if (odd >= 0)
    throw dataError(`x, row ${odd + 1}: expected a text, as in row 1, but found ${describeValue(texts[odd])}.`);
  const cells = texts.map((text) => (text as string | null) || null);
  return unnamedTable([{ ...textColumn('text', 0, cells), holds: 'words' }], texts.length);
}

function fromRows(rows: readonly unknown[]): DenseMatrix {
  const width = isList(rows[0]) ? rows[0].length : 0;
  checkCells(rows.length, width);
  const data = new Float64Array(rows.length * width);
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    if (!isList(row) || row.length !== width) {
      const found = isList(row) ? row.length : describeValue(row);
      throw dataError(`x, row ${i + 1}: expected ${counted(width, 'column')}, as in row 1, but found ${found}.`);
    }
    for (let j = 0; j < width; j++) {
      const value = row[j];
      if (!Number.isFinite(value)) throw notANumber(i, j, value);
      data[i * width + j] = value as number;
    }
  }
  return { data, shape: [rows.length, width] };
}

function fromFlat(data: ArrayLike<number>, shape: Shape): DenseMatrix {
  const [rows, width] = shape;
  if (data?.length !== rows * width) {
    throw dataError(`x has the shape ${rows} × ${width}, so it needs ${rows * width} values, but has ${data?.length}.`);
  }
  checkCells(rows, width);
  const typed = ArrayBuffer.isView(data) && typeof data[0] !== 'bigint';
  const integers = typed && /^(?:Ui|I)nt/.test((data as NumericArray)[Symbol.toStringTag]);
  for (let k = 0; !integers && k < data.length; k++) {
    if (!Number.isFinite(data[k])) throw notANumber(Math.floor(k / width), k % width, data[k]);
  }
  return { data: typed ? (data as NumericArray) : new Float64Array(data), shape };
}

function fromMathjs(matrix: MathjsMatrixLike): Features {
  const shape = checkedShape(matrix.size());
  if (matrix.storage() !== 'sparse') return fromRows(matrix.valueOf() as unknown[]);
  const { values, index, ptr } = (matrix as unknown as { toJSON(): Record<string, number[]> }).toJSON();
  // A pattern matrix stores no values.
  return checkedCsr(csrFromColumns({ data: values ?? index.map(() => 1), indices: index, indptr: ptr, shape }));
}

function checkedShape(shape: readonly number[]): Shape {
  if (!Array.isArray(shape) || shape.length !== 2 || !shape.every((size) => Number.isInteger(size) && size >= 0)) {
    throw dataError(`The shape of x must be [rows, columns], but it is [${String(shape)}].`);
  }
  checkRows(shape[0], 'x');
  if (shape[1] > MAX_COLUMNS) throw dataError(`x has ${shape[1]} columns; the most is ${MAX_COLUMNS}.`);
  return [shape[0], shape[1]];
}

function checkedTable(table: Table): Table {
  for (const column of allColumns(table)) {
    const cells = column.kind === 'text' ? column.codes : column.values;
    if (cells?.length !== table.shape[0]) {
      throw dataError(`x, ${describeColumn(column.name)}: expected ${counted(table.shape[0], 'row')}.`);
    }
  }
  return { ...table, shape: [table.shape[0], table.columns.length] };
}
