import { optionError } from '../../base/errors.ts';
import { describeValue } from '../../base/messages.ts';
import { checkDateOrder } from '../cells/dates.ts';
import type { Preparation } from '../preparation/shape.ts';
import type { DateOrder } from './schema.ts';

/** Names, numbers from 1 and ranges: `'1,3-5,age'` or `[1, '3-5', 'age']`. */
export type ColumnList = string | readonly (string | number)[];

/** What a table's columns hold, where that is not to be guessed. */
export interface ColumnKinds {
  /** Columns to use as features although they look like ids, groups or copies of the label. */
  keep?: ColumnList;
  /** Columns to read as categories although they look like numbers. In them only an empty cell and `?` are missing. */
  text?: ColumnList;
  /** Columns of free text. Detected by default. */
  words?: ColumnList;
  /** Columns of dates or times. Detected by default. */
  dates?: ColumnList;
  /** For dates such as 03/04/2024, where none of them tells. */
  dateOrder?: DateOrder;
}

/** What a table's columns hold, and what they are for. */
export interface ColumnOptions extends ColumnKinds {
  /** The label column's name, or its number from 1. In a file it is by default the column named label, class, target or y, else the last. */
  label?: string | number;
  /** Columns to leave out. */
  ignore?: ColumnList;
  /** The column whose rows with one value stay on one side of every split. It is no feature. */
  group?: string | number;
  /** The column of numbers or dates by which every split trains on earlier rows and tests on later ones. Without it, `auto` does so for its own choices where the rows are in order of time; `false` stops that. */
  time?: string | number | false;
  /** The column of row weights, by name or by number from 1. */
  weightColumn?: string | number;
  /** Each label is a list of tags, which this parts. Lists in JSON, Parquet, Arrow and records need none. */
  tagSeparator?: string;
  /** The decimal mark; the other of the two then marks thousands. Detected by default. */
  decimal?: '.' | ',';
}

export const COLUMN_OPTIONS = [
  'label',
  'ignore',
  'keep',
  'text',
  'words',
  'dates',
  'dateOrder',
  'group',
  'time',
  'weightColumn',
  'tagSeparator',
  'decimal',
] as const satisfies (keyof ColumnOptions)[];

export interface SchemaOptions extends ColumnOptions {
  /** Apply the schema that this was fitted with, and guess none. */
  like?: Preparation;
  /** Whether to look for a label column, if none is named. */
  guessesLabel?: boolean;
  /** `weightColumn` was named for the training file, and this one may lack it. */
  weightsOptional?: boolean;
}

export function checkColumnOptions({ decimal, dateOrder, tagSeparator }: ColumnOptions): void {
  if (tagSeparator !== undefined && (typeof tagSeparator !== 'string' || tagSeparator === ''))
    throw optionError(`\`tagSeparator\`: expected a text such as ";" but found ${describeValue(tagSeparator)}.`);
  checkDateOrder(dateOrder);
  if (decimal !== undefined && decimal !== '.' && decimal !== ',')
    throw optionError(`\`decimal\` must be "." or ",", but it is ${describeValue(decimal)}.`);
}
