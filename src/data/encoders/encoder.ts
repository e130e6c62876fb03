import type { Dataset } from '../dataset.ts';
import type { Column } from '../table.ts';
import type { Label, SparseMatrix } from '../types.ts';

/** What one column becomes. */
export type Encoded =
  /** One number a row, still to be scaled. NaN is a missing value. */
  | { numbers: Float64Array }
  /** Several numbers a row, each list a column. */
  | { columns: Float64Array[] }
  /** For each row the one column that is 1, or −1. `finer` also tells apart the rare categories that share a column. */
  | { codes: Int32Array; finer(): { codes: Int32Array; count: number } }
  /** Sparse rows, and the one that each row has, or −1 for zeros. */
  | { vectors: SparseMatrix<Float64Array, Int32Array>; codes: Int32Array };

export interface EncoderContext {
  /** The rows, for their place in messages, their weights and their other columns. */
  data: Dataset;
  /** For `fit`, where `data` has lost them: the labels, which may tell spellings apart and are never stored. */
  labels?: readonly Label[];
  notices: string[];
}

/** One kind of column. `Learnt` is plain data: all that training learnt, and all that is used later. */
export interface Encoder<Learnt extends { kind: string }> {
  fit(column: Column, context: EncoderContext): Learnt;
  /** A row's result depends on no other row. */
  apply(learnt: Learnt, column: Column, context: EncoderContext): Encoded;
  /** For the coded view, where that differs: for a model that needs neither a common scale nor circles. */
  applyUnscaled?(learnt: Learnt, column: Column, context: EncoderContext): Encoded;
  width(learnt: Learnt): number;
  /** Of its columns, for an input column of that name. */
  names(learnt: Learnt, name: string): string[];
  /** Whether what a model file holds can be used. */
  isValid(stored: Learnt): boolean;
}
