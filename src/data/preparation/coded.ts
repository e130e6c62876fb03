import type { Dataset } from '../dataset.ts';
import { ENCODERS } from '../encoders/all.ts';
import { isSparse, toDense } from '../matrix.ts';
import { type Column, textColumn } from '../table.ts';
import type { DenseMatrix, Matrix, NumericArray, SparseMatrix } from '../types.ts';
import { inputName, type Preparation } from './shape.ts';

/** Row r has `values[offset + r * stride]`, so a column of a matrix needs no copy. NaN is a gap. */
export interface CodedNumbers {
  readonly kind: 'numbers';
  readonly values: NumericArray;
  readonly offset: number;
  readonly stride: number;
}

/** A category by its number, below `count`; −1 for one that is not known. */
export interface CodedCategories {
  readonly kind: 'codes';
  readonly codes: Int32Array;
  readonly count: number;
  /** The categories from this one on are known only by their hashes, and so may have fewer than five rows. */
  readonly firstHashed?: number;
}

/** Many columns of numbers, mostly zeros. With `codes`, row r has the vector `codes[r]`, or zeros for −1. */
export interface CodedVectors {
  readonly kind: 'vectors';
  readonly vectors: SparseMatrix<Float64Array, Int32Array>;
  readonly codes?: Int32Array;
}

/**
 * A column that is neither scaled, imputed nor spread over 0/1 columns. `input` is the user's column that it comes
 * from. That of sparse rows is −1: each of their entries is an input column.
 */
export type CodedColumn = (CodedNumbers | CodedCategories | CodedVectors) & { readonly input: number };

export const numbersColumn = (input: number, values: NumericArray): CodedColumn => ({
  kind: 'numbers',
  input,
  values,
  offset: 0,
  stride: 1,
});

/** Sparse rows of up to this many columns are coded as dense ones are. */
const NARROW = 32;

export function codeMatrix(given: DenseMatrix | Matrix): CodedColumn[] {
  if (isSparse(given) && given.shape[1] > NARROW) return [{ kind: 'vectors', input: -1, vectors: given }];
  const matrix = isSparse(given) ? toDense(given) : given;
  const [coded, stride] = [[] as CodedColumn[], matrix.shape[1]];
  for (let input = 0; input < stride; input++)
    coded.push({ kind: 'numbers', input, values: matrix.data, offset: input, stride });
  return coded;
}

/** `columns` has one for each of the model's inputs. */
export function codeColumns(
  { encodings }: Preparation,
  columns: readonly Column[],
  data: Dataset,
  notices: string[],
): CodedColumn[] {
  const coded: CodedColumn[] = [];
  for (let input = 0, next = 0; input < columns.length; input++) {
    const encoding = encodings[next]?.column === input ? encodings[next++] : { kind: 'number' as const };
    const encoder = ENCODERS[encoding.kind];
    const encoded = (encoder.applyUnscaled ?? encoder.apply)(encoding, columns[input], { data, notices });
    if ('numbers' in encoded) coded.push(numbersColumn(input, encoded.numbers));
    else if ('columns' in encoded) coded.push(...encoded.columns.map((values) => numbersColumn(input, values)));
    else if ('vectors' in encoded) coded.push({ kind: 'vectors', input, ...encoded });
    else {
      const { codes, count } = encoded.finer();
      coded.push({ kind: 'codes', input, codes, count, firstHashed: encoder.width(encoding) });
    }
  }
  return coded;
}

/** A coded column without its rows. `size` counts its codes or its entries. */
export interface ColumnShape {
  readonly kind: CodedColumn['kind'];
  readonly input: number;
  readonly size: number;
}

/** The columns that any rows have under a preparation. */
export function codedShapes(preparation: Preparation): ColumnShape[] {
  const { width, layout, encodings } = preparation;
  if (layout === 'sparse' && encodings.length === 0 && width > NARROW)
    return [{ kind: 'vectors', input: -1, size: width }];
  const blank = (position: number): Column => textColumn(inputName(preparation, position), position, []);
  const columns = Array.from({ length: width }, (_, position) => blank(position));
  return codeColumns(preparation, columns, { x: { columns, shape: [0, width], named: false }, notices: [] }, []).map(
    (column) => ({
      kind: column.kind,
      input: column.input,
      size: column.kind === 'codes' ? column.count : column.kind === 'vectors' ? column.vectors.shape[1] : 1,
    }),
  );
}
