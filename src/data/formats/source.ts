import type { Provenance } from '../../base/messages.ts';
import type { Column, NumberFormat } from '../table.ts';

/** `auto` decides between numbers and text; `literal` is text in which "NA" is a word like any other. A format is that of a model's number column. */
export type Reading = 'auto' | 'text' | 'literal' | NumberFormat;

/** What a file says of its own columns, by position. */
export interface Declarations {
  readonly label?: number;
  readonly ignored?: readonly number[];
  readonly categories?: readonly number[];
  /** The only column of declared values, in a file that is otherwise numbers. */
  readonly nominal?: { position: number; values: number };
}

/** A file's table, whose columns are converted only once it is known how they are wanted. */
export interface TableSource extends Provenance {
  readonly source: string;
  readonly rows: number;
  /** One for each column of the file, by position. */
  readonly names: readonly string[];
  /** Whether the names come from the file. */
  readonly named: boolean;
  /** The positions of columns with neither a name nor a value. */
  readonly blank: ReadonlySet<number>;
  readonly declared?: Declarations;
  readonly isOutOfStep: boolean;
  /** Converting a column may add to them. */
  readonly notices: string[];
  column(position: number, reading: Reading): Column;
}
