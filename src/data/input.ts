import { isTexts } from '../base/checks.ts';
import { dataError, optionError } from '../base/errors.ts';
import { counted, describeRow, describeValue, optionName, type Provenance } from '../base/messages.ts';
import { type Dataset, pickRows } from './dataset.ts';
import { type FeatureInput, type Features, toFeatures, trusted } from './features.ts';
import { FILE_OPTIONS, type FileOptions, FORMAT_OPTIONS } from './formats/options.ts';
import { isSparse } from './matrix.ts';
import { withSchema } from './schema/apply.ts';
import { guessKind } from './schema/kinds.ts';
import { checkColumnOptions } from './schema/options.ts';
import type { DateOrder } from './schema/schema.ts';
import { typed } from './schema/typing.ts';
import { isList, isRecord, tableOfColumns } from './sources/records.ts';
import { groupsFrom, timesFrom } from './splits/keys.ts';
import { columnsOf, isTable, type Table, textColumn } from './table.ts';
import { LIST_JOINT, tidyTags } from './tags.ts';
import type { DenseMatrix, Label } from './types.ts';

/** Rows with their labels and weights, or with the options that say which columns those are. */
export interface LabelledInput extends FileOptions {
  readonly x: FeatureInput | Uint8Array | ArrayBuffer;
  /** One label a row: all strings, all numbers, all booleans, or all lists of tags. */
  readonly y?: ArrayLike<Label> | ArrayLike<readonly string[]>;
  /** How many times each row counts: 2 equals a repeated row and 0 an absent one. 1 by default. */
  readonly weights?: ArrayLike<number>;
  /** Rows that share a value stay on one side of every split. */
  readonly groups?: ArrayLike<Label>;
  /** Every split then trains on earlier rows and tests on later ones. Numbers, dates, or dates as text. */
  readonly times?: ArrayLike<number | string | Date>;
}

export type DataInput = LabelledInput | Dataset;

/** A table that holds its own labels, or the content of a file. */
export type TableInput = FeatureInput | Uint8Array | ArrayBuffer;

const INPUT_KEYS = ['x', 'y', 'weights', 'groups', 'times'];
const KNOWN_KEYS: ReadonlySet<string> = new Set([
  ...INPUT_KEYS,
  ...FILE_OPTIONS,
  // `compare` takes this, and a data set that was read has the rest.
  'name',
  ...([
    'notices',
    'source',
    'parts',
    'lines',
    'lineWord',
    'origin',
    'originRows',
    'asPublished',
    'isExact',
    'labelName',
    'whyNoLabels',
    'someLabels',
    'tags',
    'ids',
    'isOutOfStep',
    'files',
    'image',
  ] satisfies (keyof Dataset)[]),
]);

/** A record, or an object of columns, may have a key `x` too. */
const isDataInput = (input: unknown): input is DataInput =>
  isRecord(input) && typeof input.x === 'object' && !(Array.isArray(input.x) && typeof input.x[0] === 'number');

/** The options that read a file, and all else. */
function parted<Given extends object>(given: Given): [options: FileOptions, rest: Given] {
  const isOption = ([key]: [string, unknown]): boolean => FILE_OPTIONS.includes(key as keyof FileOptions);
  if (!Object.entries(given).some(isOption)) return [{}, given];
  const options = Object.entries(given).filter((entry) => isOption(entry) && entry[1] !== undefined);
  return [
    Object.fromEntries(options),
    Object.fromEntries(Object.entries(given).filter((entry) => !isOption(entry))) as Given,
  ];
}

/** What `train` and its like take: the options that read a table may stand in the spec, and a buffer is read as a file. */
export async function openInput<Spec>(input: DataInput | TableInput, spec: Spec): Promise<[data: Dataset, spec: Spec]> {
  const [asked, rest] = isRecord(spec) ? parted(spec) : [{}, spec];
  const given = { ...(isDataInput(input) ? input : { x: input }), ...asked } as LabelledInput;
  const x: unknown = given.x;
  if (!(x instanceof Uint8Array || x instanceof ArrayBuffer)) return [toDataset(given), rest];
  const [[options, own], { parseData }] = [parted(given), await import('./formats/parse.ts')];
  const read = await parseData(
    { source: 'The buffer', bytes: new Uint8Array(x) },
    own.y ? { ...options, labels: 'y' } : options,
  );
  return [toDataset({ ...read, ...own, x: read.x }), rest];
}

/** The table among whose columns options choose. Rows that are lists may hold any cells then. */
function tableFor(input: FeatureInput, { header, ...options }: FileOptions): Table {
  const unheeded = FORMAT_OPTIONS.find((key) => key in options);
  if (unheeded)
    throw optionError(`${optionName(unheeded)} is for a file or a buffer, so it would have no effect. Leave it out.`);
  if (Array.isArray(input) && isList(input[0])) {
    const [first, rows] = [Array.from(input[0]), input.slice(header ? 1 : 0)];
    const uneven = input.findIndex((row) => row?.length !== first.length);
    if (uneven >= 0) throw dataError(`x, row ${uneven + 1}: expected ${counted(first.length, 'column')}, as in row 1.`);
    const columns = first.map((name, at): [string, unknown[]] => [
      header ? `${name}` : `column ${at + 1}`,
      rows.map((row) => row[at]),
    ]);
    return { ...tableOfColumns(columns), named: header === true };
  }
  const x = toFeatures(input);
  if (isTable(x) ? !x.setAside : !isSparse(x))
    return isTable(x) ? x : { columns: columnsOf(x as DenseMatrix), shape: x.shape, named: false };
  const [key] = Object.keys({ ...options, header });
  throw optionError(
    `${optionName(key)} chooses among a table's columns, but ${isTable(x) ? 'those were chosen when it was read. Give it to readData' : 'x is sparse. Leave it out'}.`,
  );
}

/** Checks any accepted input. Typed arrays and the labels are shared with the caller, and never written to. */
export function toDataset(input: FeatureInput | DataInput): Dataset {
  if (!isDataInput(input)) return { x: toFeatures(input), notices: [] };
  const unknown = Object.keys(input).find((key) => !KNOWN_KEYS.has(key));
  if (unknown)
    throw dataError(
      `The data's "${unknown}" would have no effect. Data has ${INPUT_KEYS.join(', ')}, and the options that read a file.`,
    );
  const [options, given] = parted(input as LabelledInput & Omit<Partial<Dataset>, keyof LabelledInput>);
  checkColumnOptions(options);
  if (options.label === given.labelName) delete options.label;
  if (options.label !== undefined && given.y && !given.labelName)
    throw optionError('The labels are given twice. Leave out y, or `label`.');
  // The order of dates may be meant for `times` alone.
  const choosesColumns = Object.keys(options).some(
    (key) => key !== 'dateOrder' || isTable(toFeatures(given.x as FeatureInput)),
  );
  const x: Features = choosesColumns
    ? trusted(tableFor(given.x as FeatureInput, options))
    : toFeatures(given.x as FeatureInput);
  const rows = x.shape[0];
  const tags = Array.isArray(given.y?.[0]) ? checkedTags(given.y as ArrayLike<unknown>, rows, given) : given.tags;
  const labels = tags === given.tags ? (given.y as ArrayLike<Label>) : tags?.map((own) => own.join(LIST_JOINT));
  const y = labels == null ? undefined : checkedLabels(labels, rows, given);
  const weights = given.weights == null ? undefined : checkedWeights(given.weights, rows, given);
  const groups = given.groups == null ? undefined : checkedGroups(given.groups, rows);
  const times = given.times == null ? undefined : checkedTimes(given.times, rows, options.dateOrder);
  const data = { ...given, x, y, ...(tags && { tags }), weights, groups, times, notices: [...(given.notices ?? [])] };
  return choosesColumns ? withSchema({ ...data, x: x as Table }, options) : data;
}

function checkLength(name: string, values: ArrayLike<unknown>, rows: number): void {
  if (typeof values !== 'object' || typeof values.length !== 'number') {
    throw dataError(`${name} must be an array with one value a row, but it is ${describeValue(values)}.`);
  }
  if (values.length !== rows) {
    throw dataError(`x has ${counted(rows, 'row')} but ${name} has ${counted(values.length, 'value')}.`);
  }
}

function checkedLabels(y: ArrayLike<Label>, rows: number, place: Provenance): Label[] {
  checkLength('y', y, rows);
  let labels = (Array.isArray(y) ? y : Array.from(y)) as Label[];
  const type = typeof y[0];
  for (let row = 0; row < rows; row++) {
    const label = y[row];
    if (label === null || label === undefined || Number.isNaN(label)) {
      throw dataError(`y, ${describeRow(place, row)}: the label is missing (${label}). Fill it in, or remove the row.`);
    }
    if (typeof label !== 'string' && typeof label !== 'boolean' && !Number.isFinite(label)) {
      throw dataError(
        `y, ${describeRow(place, row)}: a label is a string, a finite number or a boolean, but found ${describeValue(label)}.`,
      );
    }
    if (typeof label !== type) {
      throw dataError(
        `y, ${describeRow(place, row)}: the label ${describeValue(label)} is a ${typeof label}, but the first is a ${type}. ` +
          'Give every label the same type.',
      );
    }
    // -0 and 0 are one class.
    if (Object.is(labels[row], -0)) labels = labels.map((each) => (each === 0 ? 0 : each));
  }
  return labels;
}

function checkedTags(y: ArrayLike<unknown>, rows: number, place: Provenance): string[][] {
  checkLength('y', y, rows);
  return Array.from(y, (list, row) => {
    if (isTexts(list)) return tidyTags(list);
    throw dataError(
      `y, ${describeRow(place, row)}: expected a list of strings, as tags are, but found ${describeValue(list)}.`,
    );
  });
}

function checkedWeights(weights: ArrayLike<number>, rows: number, place: Provenance): Float64Array {
  checkLength('weights', weights, rows);
  for (let row = 0; row < rows; row++) {
    if (Number.isFinite(weights[row]) && weights[row] >= 0) continue;
    throw dataError(
      `weights, ${describeRow(place, row)}: expected a finite number of 0 or more but found ${describeValue(weights[row])}.`,
    );
  }
  return weights instanceof Float64Array ? weights : new Float64Array(weights);
}

function checkedGroups(groups: ArrayLike<Label>, rows: number): Int32Array {
  checkLength('groups', groups, rows);
  if (groups instanceof Int32Array) return groups;
  const cells = Array.from(groups, (group, row) => {
    if (group == null || group === '' || Number.isNaN(group)) return null;
    if (typeof group !== 'object') return String(group);
    throw dataError(`groups, row ${row + 1}: expected a string or a number but found ${describeValue(group)}.`);
  });
  return groupsFrom(textColumn('groups', 0, cells));
}

function checkedTimes(times: NonNullable<LabelledInput['times']>, rows: number, dateOrder?: DateOrder): Float64Array {
  checkLength('times', times, rows);
  if (times instanceof Float64Array && times.every(Number.isFinite)) return times;
  const sheet = { x: tableOfColumns([['times', times]]) };
  const { fault, ...kind } = guessKind(sheet.x.columns[0], sheet, { dateOrder });
  if (fault) throw dataError(fault);
  return timesFrom(typed(sheet.x.columns[0], kind, sheet), {});
}

/** A copy of some rows, counted from 0, in the given order. It remembers where each came from, for messages. */
export function selectRows(input: DataInput, rows: ArrayLike<number>): Dataset {
  return pickRows(toDataset(input), rows);
}
