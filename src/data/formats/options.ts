import { dataError, optionError } from '../../base/errors.ts';
import { describeValue, optionName } from '../../base/messages.ts';
import { checkDateOrder } from '../cells/dates.ts';
import type { Preparation } from '../preparation/shape.ts';
import type { DateOrder } from '../table.ts';

export const FORMATS = [
  'csv',
  'tsv',
  'json',
  'jsonl',
  'parquet',
  'libsvm',
  'arff',
  'xlsx',
  'npy',
  'npz',
  'idx',
] as const;

export type Format = (typeof FORMATS)[number];

/** Names, numbers from 1 and ranges: `'1,3-5,age'` or `[1, '3-5', 'age']`. */
export type ColumnList = string | readonly (string | number)[];

/** How a file is written, and what its columns are for. */
export interface FileOptions {
  /** The label column's name, or its number from 1. By default the column named label, class, target or y, else the last. */
  label?: string | number;
  /** Columns to leave out. */
  ignore?: ColumnList;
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
  /** The column whose rows with one value stay on one side of every split. It is no feature. */
  group?: string | number;
  /** The column of numbers or dates by which every split trains on earlier rows and tests on later ones. */
  time?: string | number;
  /** The index of the first feature in LIBSVM text, for a model that was trained on another kind of file. */
  firstIndex?: 0 | 1;
  /** The column of row weights, by name or by number from 1. */
  weightColumn?: string | number;
  /** The path of a file with one label a row (IDX, npy or text), for data that holds none. */
  labels?: string;
  /** Whether the first row names the columns. Detected by default. */
  header?: boolean;
  /** What parts the cells: a character, or `tab`, `space`, `comma`, `semicolon`. Detected by default. */
  separator?: string;
  /** The decimal mark; the other of the two then marks thousands. Detected by default. */
  decimal?: '.' | ',';
  /** Detected from the content by default. */
  format?: Format;
  /** A workbook's sheet, by name or by number from 1; or the part of an npz, such as `test` for `x_test` and `y_test`. */
  sheet?: string | number;
}

export const FILE_OPTIONS = [
  'label',
  'ignore',
  'keep',
  'text',
  'words',
  'dates',
  'dateOrder',
  'group',
  'time',
  'firstIndex',
  'weightColumn',
  'labels',
  'header',
  'separator',
  'decimal',
  'format',
  'sheet',
] as const satisfies (keyof FileOptions)[];

export interface ParseOptions extends FileOptions {
  /** Read the file as the one that this was fitted on. */
  like?: Preparation;
  /** Whether every row has a label, so that a note that has none is no row. By default true without `like`. */
  labelled?: boolean;
  /** `weightColumn` was named for the training file, and this one may lack it. */
  weightsOptional?: boolean;
}

/** A file's content, unpacked, and what to call it in messages. */
export interface FileBytes {
  readonly source: string;
  readonly bytes: Uint8Array;
}

export function checkReadOptions({ format, decimal, separator, dateOrder, firstIndex }: ParseOptions): void {
  checkDateOrder(dateOrder);
  if (firstIndex !== undefined && firstIndex !== 0 && firstIndex !== 1) {
    throw optionError(`\`firstIndex\` must be 0 or 1, but it is ${describeValue(firstIndex)}.`);
  }
  if (format !== undefined && !FORMATS.includes(format)) {
    throw optionError(`\`format\` must be one of ${FORMATS.join(', ')}, but it is ${describeValue(format)}.`);
  }
  if (decimal !== undefined && decimal !== '.' && decimal !== ',') {
    throw optionError(`\`decimal\` must be "." or ",", but it is ${describeValue(decimal)}.`);
  }
  if (separator !== undefined && !/^[^"\r\n]+$/.test(separator)) {
    throw optionError(
      `\`separator\` cannot be ${describeValue(separator)}. Give a character such as ";", or tab or space.`,
    );
  }
}

/** For formats that have no columns to choose from. */
export function refuseColumnOptions(source: string, options: ParseOptions, formatName: string): void {
  const { label, ignore, text, words, dates, group, time } = options;
  const weightColumn = options.weightsOptional ? undefined : options.weightColumn;
  const given = { label, ignore, text, words, dates, group, time, weightColumn };
  const flag = Object.entries(given).find(([, value]) => value !== undefined)?.[0];
  if (flag)
    throw dataError(
      `${source}: ${optionName(flag)} chooses columns of a table, but this is ${formatName}. Leave it out.`,
    );
}
