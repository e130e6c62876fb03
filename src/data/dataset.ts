import { dataError } from '../base/errors.ts';
import { counted, describeRow, describeValue, type Provenance } from '../base/messages.ts';
import { pick } from '../base/vectors.ts';
import { type FeatureInput, type Features, selectFeatureRows, toFeatures } from './features.ts';
import type { ColumnKinds } from './records.ts';
import { tableFromRecords } from './records.ts';
import { groupsFrom, timesFrom } from './splits/keys.ts';
import type { DateOrder } from './table.ts';
import { gather, textColumn } from './table.ts';
import type { Label } from './types.ts';

/** Rows with their labels and weights. */
export interface LabelledInput extends ColumnKinds {
  readonly x: FeatureInput;
  /** One label a row: all strings, all numbers or all booleans. */
  readonly y?: ArrayLike<Label>;
  /** How many times each row counts: 2 equals a repeated row and 0 an absent one. 1 by default. */
  readonly weights?: ArrayLike<number>;
  /** Rows that share a value stay on one side of every split. */
  readonly groups?: ArrayLike<Label>;
  /** Every split then trains on earlier rows and tests on later ones. Numbers, dates, or dates as text. */
  readonly times?: ArrayLike<number | string | Date>;
}

export type DataInput = LabelledInput | Dataset;

/** Checked data. It is plain data, so it can be posted to a worker. */
export interface Dataset extends Provenance {
  readonly x: Features;
  readonly y?: Label[];
  readonly weights?: Float64Array;
  /** Each row's group, as a number. */
  readonly groups?: Int32Array;
  readonly times?: Float64Array;
  /** Whether to encode and split it as the papers do: a column for every category, and rows that are drawn one by one. */
  readonly asPublished?: boolean;
  /** What was decided on reading: which column is the label, which were left out. */
  readonly notices: string[];
  /** The label column's name. */
  readonly labelName?: string;
  /** Why a file gave no `y`. It is an error only once labels are needed. */
  readonly whyNoLabels?: string;
  /** In place of `y`, where the file has a label column with gaps. */
  readonly someLabels?: (Label | undefined)[];
  /** The id column that was left out of `x`. */
  readonly ids?: { readonly name: string; readonly values: string[] };
  /** Whether lines among the rows were passed over, so that only `lines` or `ids` tell which row is which. */
  readonly isOutOfStep?: boolean;
  /** Present if the user ignored columns: the names of those that were taken for ids, which may still be shown. */
  readonly onlyIds?: readonly string[];
  /** The paths of the files that it was read from. A model that is saved is no more open than they. */
  readonly files?: readonly string[];
  /** Each row is an image of this shape, as its file said. */
  readonly image?: [height: number, width: number, channels: number];
  /** How many rows the data had as first given. Set by `pickRows`, with `origin`. */
  readonly originRows?: number;
}

/** What other libraries take beside x and y. Keys that are plainly the caller's own, such as a name, are let be. */
const UNHEEDED_KEYS = ['group', 'time', 'weight', 'sampleWeight', 'sampleWeights', 'sample_weight', 'classWeight'];

/** Checks any accepted input. Typed arrays are shared with the caller, and never written to. */
export function toDataset(input: FeatureInput | DataInput): Dataset {
  const given = (isDataInput(input) ? input : { x: input }) as LabelledInput &
    Omit<Partial<Dataset>, keyof LabelledInput>;
  const unheeded = UNHEEDED_KEYS.find((key) => Reflect.get(given, key) !== undefined);
  if (unheeded)
    throw dataError(`The data's "${unheeded}" would have no effect. Data has x, y, weights, groups and times.`);
  const notices = [...(given.notices ?? [])];
  const x = toFeatures(given.x, notices, given);
  const rows = x.shape[0];
  const y = given.y == null ? undefined : checkedLabels(given.y, rows, given);
  const weights = given.weights == null ? undefined : checkedWeights(given.weights, rows, given);
  const groups = given.groups == null ? undefined : checkedGroups(given.groups, rows);
  const times = given.times == null ? undefined : checkedTimes(given.times, rows, given.dateOrder);
  return { ...given, x, y, weights, groups, times, notices };
}

function isDataInput(input: unknown): input is DataInput {
  // A lone record may have a numeric key `x`; it then gets the message for a lone row.
  return typeof input === 'object' && input !== null && 'x' in input && typeof input.x !== 'number';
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
  const labels = new Array<Label>(rows);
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
    labels[row] = label === 0 ? 0 : label; // -0 and 0 are one class
  }
  return labels;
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
  const records = Array.from(times, (time) => ({ times: time }));
  return rows === 0 ? new Float64Array(0) : timesFrom(tableFromRecords(records, [], { dateOrder }).columns[0], {});
}

/** A copy of some rows, counted from 0, in the given order. It remembers where each came from, for messages. */
export function selectRows(input: DataInput, rows: ArrayLike<number>): Dataset {
  return pickRows(toDataset(input), rows);
}

export function pickRows(data: Dataset, rows: ArrayLike<number>): Dataset {
  const count = rows.length;
  const available = data.x.shape[0];
  for (let i = 0; i < count; i++) {
    if (!Number.isInteger(rows[i]) || rows[i] < 0 || rows[i] >= available) {
      throw dataError(`Row ${rows[i]} is not one of 0 to ${available - 1}.`);
    }
  }
  return {
    ...data,
    x: selectFeatureRows(data.x, rows),
    y: data.y && gather(data.y, rows, new Array<Label>(count)),
    weights: data.weights && gather(data.weights, rows, new Float64Array(count)),
    groups: data.groups && pick(data.groups, rows),
    times: data.times && pick(data.times, rows),
    someLabels: data.someLabels && gather(data.someLabels, rows, new Array<Label | undefined>(count)),
    lines: data.lines && gather(data.lines, rows, new Int32Array(count)),
    ids: data.ids && { name: data.ids.name, values: gather(data.ids.values, rows, new Array<string>(count)) },
    origin: data.origin ? gather(data.origin, rows, new Int32Array(count)) : new Int32Array(rows),
    originRows: data.originRows ?? available,
  };
}
