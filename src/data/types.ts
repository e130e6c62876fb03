/** A class, as it was given. */
export type Label = string | number | boolean;

export type NumericArray =
  | Float64Array
  | Float32Array
  | Int32Array
  | Uint32Array
  | Int16Array
  | Uint16Array
  | Int8Array
  | Uint8Array
  | Uint8ClampedArray;

export type Shape = readonly [rows: number, columns: number];

/** Numbers stored row after row. */
export interface DenseMatrix<Values = NumericArray> {
  readonly data: Values;
  readonly shape: Shape;
}

/** Compressed sparse rows, named as in SciPy: row i holds entries `indptr[i]` to `indptr[i + 1] - 1`. Columns count from 0. */
export interface SparseMatrix<Values = ArrayLike<number>, Indices = ArrayLike<number>> {
  readonly data: Values;
  readonly indices: Indices;
  readonly indptr: Indices;
  readonly shape: Shape;
}

/** Rows ready for a solver: finite, encoded and scaled. Sparse rows have ascending, distinct indices. */
export type Matrix = DenseMatrix<Float64Array> | SparseMatrix<Float64Array, Int32Array>;

/** One row of a table, matched by name. `null` and `undefined` are missing values. */
export type DataRecord = Readonly<Record<string, string | number | boolean | Date | null | undefined>>;
