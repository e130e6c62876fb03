import { positionalName } from '../../base/messages.ts';
import type { Label } from '../types.ts';

/** `minmax` maps each training column to 0..1, `standard` to mean 0 and deviation 1. One-hot columns stay 0 or 1. */
export type Scale = 'none' | 'minmax' | 'standard';

/** How one text column becomes one-hot columns. */
export interface Encoding {
  /** The input column, from 0. */
  readonly column: number;
  /** Sorted by code unit. */
  readonly categories: readonly string[];
  /** The commonest category's index, which stands in for a missing value. */
  readonly fill: number;
}

/** Where the input columns stood in the training table, for reading another that has no header. */
export interface SourceLayout {
  /** All the table's columns, with the label and those left out. */
  readonly width: number;
  /** One for each input column, from 0. */
  readonly positions: readonly number[];
  readonly label?: number;
  /** The labels as text, kept when only they can tell a file without its id from a file without its label. */
  readonly labels?: readonly string[];
}

/** What was learnt from the training rows to turn any rows into a solver's matrix. It is plain data. */
export interface Preparation {
  readonly layout: 'dense' | 'sparse';
  /** How many input columns are used. */
  readonly width: number;
  /** The input columns' names, where training had any. */
  readonly names?: readonly string[];
  /** The training file's label column. */
  readonly labelName?: string;
  /** Present if training ignored columns: the names of those that it took for ids. */
  readonly onlyIds?: readonly string[];
  /** The paths of the files that training read. They are never stored. */
  readonly files?: readonly string[];
  /** For an exported model that is read back: the class that each label of its LIBSVM files stands for. Never stored. */
  readonly labelCodes?: ReadonlyMap<Label, Label>;
  /** Ascending by column. */
  readonly encodings: readonly Encoding[];
  readonly source?: SourceLayout;
  /** The index of column 0 in a LIBSVM training file. */
  readonly firstIndex?: 0 | 1;
  /** A number becomes (value − shift) / divisor, with one of each an input column. Absent: 0 and 1. */
  readonly shift?: Float64Array;
  readonly divisor?: Float64Array;
  /** The training means, which stand in for missing numbers. Absent for sparse input: 0. */
  readonly fill?: Float64Array;
}

/** How many columns a row has before encoding. */
export function inputWidth(preparation: Preparation): number {
  return preparation.width;
}

/** How many columns a row has after encoding. */
export function outputWidth(preparation: Preparation): number {
  return preparation.encodings.reduce((width, { categories }) => width + categories.length - 1, preparation.width);
}

export function inputName(preparation: Preparation, column: number): string {
  return preparation.names?.[column] ?? positionalName(preparation.source?.positions[column] ?? column);
}

/** The columns' names after encoding. They are built on each call, since sparse data can have millions. */
export function featureNames(preparation: Preparation): string[] {
  const names: string[] = [];
  for (let column = 0, next = 0; column < preparation.width; column++) {
    const name = inputName(preparation, column);
    if (preparation.encodings[next]?.column !== column) names.push(name);
    else for (const category of preparation.encodings[next++].categories) names.push(`${name}=${category}`);
  }
  return names;
}
