import type { Provenance } from '../../base/messages.ts';
import type { Column } from '../table.ts';

/** `auto` decides between numbers and text; `literal` is text in which "NA" is a word like any other. */
export type Reading = 'auto' | 'text' | 'literal';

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
  readonly isOutOfStep: boolean;
  /** Converting a column may add to them. */
  readonly notices: string[];
  column(position: number, reading: Reading): Column;
}
