import { dataError } from '../base/errors.ts';
import type { Provenance } from '../base/messages.ts';
import { pick } from '../base/vectors.ts';
import { type Features, selectFeatureRows } from './features.ts';
import { gather } from './table.ts';
import type { Label } from './types.ts';

/** Checked data. It is plain data, so it can be posted to a worker. */
export interface Dataset extends Provenance {
  readonly x: Features;
  readonly y?: Label[];
  /** Where each label is a list: its tags. `y` then has each list as one text. */
  readonly tags?: string[][];
  readonly weights?: Float64Array;
  /** Each row's group, as a number. */
  readonly groups?: Int32Array;
  readonly times?: Float64Array;
  /** Whether to encode and split it as the papers do: a column for every category, and rows that are drawn one by one. */
  readonly asPublished?: boolean;
  /** Whether to prepare it as the run of a checkpoint of format version 2 began: nothing is rounded or salted, and hours are UTC's. */
  readonly isExact?: boolean;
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
  /** The paths of the files that it was read from. A model that is saved is no more open than they. */
  readonly files?: readonly string[];
  /** Each row is an image of this shape, as its file said. */
  readonly image?: [height: number, width: number, channels: number];
  /** How many rows the data had as first given. Set by `pickRows`, with `origin`. */
  readonly originRows?: number;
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
    tags: data.tags && gather(data.tags, rows, new Array<string[]>(count)),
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
