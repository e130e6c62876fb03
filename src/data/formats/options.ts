import { dataError, optionError } from '../../base/errors.ts';
import { describeValue, optionName } from '../../base/messages.ts';
import type { ColumnOptions, SchemaOptions } from '../schema/options.ts';
import { COLUMN_OPTIONS, checkColumnOptions } from '../schema/options.ts';

export const FORMATS = [
  'csv',
  'tsv',
  'json',
  'jsonl',
  'parquet',
  'arrow',
  'libsvm',
  'arff',
  'xlsx',
  'npy',
  'npz',
  'idx',
] as const;

export type Format = (typeof FORMATS)[number];

/** How a file is written. */
interface FormatOptions {
  /** The index of the first feature in LIBSVM text, for a model that was trained on another kind of file. */
  firstIndex?: 0 | 1;
  /** The path of a file with one label a row (IDX, npy or text), for data that holds none. */
  labels?: string;
  /** Whether the first row names the columns. Detected by default. */
  header?: boolean;
  /** What parts the cells: a character, or `tab`, `space`, `comma`, `semicolon`. Detected by default. */
  separator?: string;
  /** Detected from the content by default. */
  format?: Format;
  /** A workbook's sheet, by name or by number from 1; or the part of an npz, such as `test` for `x_test` and `y_test`. */
  sheet?: string | number;
}

/** How a file is written, and what its columns are for. */
export interface FileOptions extends FormatOptions, ColumnOptions {}

export const FORMAT_OPTIONS = ['firstIndex', 'labels', 'header', 'separator', 'format', 'sheet'] as const;
export const FILE_OPTIONS: readonly (keyof FileOptions)[] = [...COLUMN_OPTIONS, ...FORMAT_OPTIONS];

/** What is known of a table before it is read. A line or two cannot show by themselves which is the header, or what is a note. */
export interface Expected {
  readonly names?: readonly string[];
  readonly width: number;
  /** Some values of each column of categories. */
  readonly categories: readonly (readonly string[])[];
  /** The positions of the columns of plain numbers, in a table of that width and header. */
  numberColumns(width: number, header?: readonly string[]): Set<number>;
}

/** All that a format is told. */
export interface SourceOptions extends FormatOptions {
  expected?: Expected;
  /** Whether every row has a label, so that a note that has none is no row. By default true, unless a table is `expected`. */
  labelled?: boolean;
  /** Whether the first column is the label, which a short header may leave unnamed. */
  startsWithLabel?: boolean;
}

export interface ParseOptions extends FileOptions, SchemaOptions, Pick<SourceOptions, 'labelled'> {}

/** A file's content, unpacked, and what to call it in messages. */
export interface FileBytes {
  readonly source: string;
  readonly bytes: Uint8Array;
}

export function checkReadOptions(options: FileOptions): void {
  const { format, separator, firstIndex } = options;
  checkColumnOptions(options);
  if (firstIndex !== undefined && firstIndex !== 0 && firstIndex !== 1) {
    throw optionError(`\`firstIndex\` must be 0 or 1, but it is ${describeValue(firstIndex)}.`);
  }
  if (format !== undefined && !FORMATS.includes(format)) {
    throw optionError(`\`format\` must be one of ${FORMATS.join(', ')}, but it is ${describeValue(format)}.`);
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
  const given = { label, ignore, text, words, dates, group, time: time === false ? undefined : time, weightColumn };
  const flag = Object.entries(given).find(([, value]) => value !== undefined)?.[0];
  if (flag)
    throw dataError(
      `${source}: ${optionName(flag)} chooses columns of a table, but this is ${formatName}. Leave it out.`,
    );
}
