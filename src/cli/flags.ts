import { type Command, InvalidArgumentError, Option } from 'commander';
import { optionError } from '../base/errors.ts';
import { describeValue } from '../base/messages.ts';
import { FILE_OPTIONS, type FileOptions } from '../data/formats/options.ts';
import { METRIC_NAMES, type Metric } from '../model/metrics.ts';
import type { TrainOptions } from '../model/options.ts';
import { CHOICES, type Choice } from '../selection/cross-validation.ts';

export interface CommonFlags {
  json?: boolean;
  force?: boolean;
  threads?: number;
  seed?: number;
  memory?: number;
  engine?: TrainOptions['engine'];
}

export type ReadFlags = FileOptions & { force?: boolean };

export interface TestFlags {
  test?: string;
  testLabels?: string;
  keepMargins?: boolean;
  cost?: string[];
  metadata?: Record<string, string>;
}

export interface SearchFlags {
  folds?: number;
  metric?: Metric;
  chooseBy?: Choice;
  positive?: string;
}

/** NaN for anything but a decimal number; `Number` alone would take "" and "0x10". */
export const toNumber = (text: string): number =>
  /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text.trim()) ? Number(text) : Number.NaN;

export function numberFlag(text: string): number {
  // A page may show a typographic minus.
  const value = toNumber(text.replace('−', '-'));
  if (Number.isFinite(value)) return value;
  throw new InvalidArgumentError('Expected a number.');
}

export function countFlag(text: string): number {
  if (Number.isSafeInteger(toNumber(text)) && toNumber(text) >= 1) return toNumber(text);
  throw new InvalidArgumentError('Expected a whole number of 1 or more.');
}

/** A flag that is given twice must not undo its first use, least of all --ignore. */
export const gathered = (text: string, earlier: string[] = []): string[] => [...earlier, text];

export function onlyOnce(text: string, earlier?: string): string {
  if (earlier === undefined) return text;
  throw new InvalidArgumentError(`It takes one file, and has ${earlier} already.`);
}

export function addForceFlag(command: Command): Command {
  return command.option(
    '--force',
    'replace a file that is not an earlier output of the same kind; go on with a column far outside its range',
  );
}

/** Ends a command's flags with those that every command has, and its help with examples. */
export function addCommonFlags(command: Command, examples: string[]): Command {
  return command
    .optionsGroup('Running:')
    .option('--json', 'print one JSON object on stdout, and nothing else there')
    .option('--threads <n>', 'how many threads to use (default: all cores)', countFlag)
    .option('--seed <n>', 'fixes every random choice (default: 0)', numberFlag)
    .addHelpText('after', `\nExamples:\n${examples.map((example) => `  marginkit ${example}`).join('\n')}`);
}

export function addMemoryFlag(command: Command): Command {
  return command
    .optionsGroup('Running:')
    .option(
      '--memory <mb>',
      "the most memory for a fit's data and kernel cache (default: a cache of 1024)",
      numberFlag,
    );
}

export function addReadFlags(command: Command): Command {
  return command
    .optionsGroup('Reading data:')
    .option(
      '--label <column>',
      'the label column, by name or number (default: label, class, target or y, else the last)',
    )
    .option('--ignore <columns>', 'columns to leave out, such as 1,3-5,age', gathered)
    .option(
      '--keep <columns>',
      'columns to use although they look like ids, groups or the label; in predict, the one that names the rows',
      gathered,
    )
    .option('--text <columns>', 'columns to read as categories although they look like numbers', gathered)
    .option('--words <columns>', 'columns of free text (default: detected)', gathered)
    .option('--dates <columns>', 'columns of dates or times (default: detected)', gathered)
    .option(
      '--date-order <order>',
      'day-first, month-first or year-first, for dates such as 03/04/2024 (default: detected)',
    )
    .option('--group <column>', 'rows that share its value stay on one side of every split (default: detected)')
    .option('--time <column>', 'every split trains on earlier rows and tests on later ones')
    .option('--no-time', 'auto validates on random rows, even where the rows are in order of time')
    .option('--first-index <n>', "0 or 1: where a LIBSVM file's features start (default: detected)", numberFlag)
    .option('--weight-column <column>', 'the column of row weights')
    .option('--tag-separator <text>', 'each label is a list of tags, which this parts')
    .option('--labels <file>', 'the labels of an IDX or npy file')
    .option('--header', 'the first row names the columns (default: detected)')
    .option('--no-header', 'the first row is data')
    .option('--separator <character>', 'what parts the cells, such as ";" or tab (default: detected)')
    .option('--decimal <mark>', 'the decimal mark, "." or "," (default: detected)')
    .option(
      '--format <name>',
      'csv, tsv, json, jsonl, parquet, arrow, libsvm, arff, xlsx, npy, npz or idx (default: detected)',
    )
    .option('--sheet <name>', "a workbook's sheet, a list in a JSON file, or an npz's part such as test");
}

export function readOptions(flags: ReadFlags): FileOptions {
  return Object.fromEntries(FILE_OPTIONS.map((key) => [key, flags[key]]));
}

export function addRangeFlag(command: Command): Command {
  return command
    .option('--range <file>', "a LIBSVM or LIBLINEAR model's svm-scale range file (default: the one that export wrote)")
    .option('--no-range', 'the rows are scaled already');
}

function metadataFlag(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, key, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (key === undefined) throw optionError(`--metadata: expected KEY=VALUE but found ${describeValue(text)}.`);
  return { ...earlier, [key]: value };
}

export function addTestFlags(command: Command): Command {
  return addForceFlag(command)
    .option('--test <data>', 'held-out rows to measure the model on', onlyOnce)
    .option('--test-labels <file>', 'their labels, for an IDX or npy file')
    .option('--keep-margins', 'keep the margins of five held-out folds, for predict --coverage (auto always does)')
    .option(
      '--cost <costs>',
      'what it costs to miss a row of a class, such as fraud=20; the model answers by the cheapest threshold',
      gathered,
    )
    .option(
      '--metadata <key=value>',
      'keep a text with the saved model, such as version=3; may be repeated',
      metadataFlag,
    )
    .option('--out <model>', 'save the model; as JSON if the name ends in .json');
}

export function addSearchFlags(command: Command): Command {
  return command
    .option('--folds <n>', 'how many folds to cross-validate on (default: 5)', countFlag)
    .addOption(
      new Option('--metric <name>', 'what to choose by (default: accuracy, or r2 for a regression)').choices(
        METRIC_NAMES,
      ),
    )
    .option(
      '--positive <class>',
      'the class that f1 and average-precision are about (default: 1, true or yes, else the rarer of two)',
    )
    .addOption(
      new Option(
        '--choose-by <rule>',
        'the smoothed held-out margins, or the metric itself (default: margins for accuracy)',
      ).choices(CHOICES),
    );
}
