import type { HiddenNames } from '../data/encoders/hidden-names.ts';
import { areHiddenNames, hiddenPlace } from '../data/encoders/hidden-names.ts';
import type { Views } from '../data/preparation/views.ts';
import { ArrayReader } from './array-reader.ts';
import type { StoredModel } from './stored.ts';
import { demand } from './stored.ts';

/** What each group that training saw, such as a store, adds to the outputs. A new group adds nothing. */
export interface GroupOffsets {
  names: HiddenNames;
  /** Name after name, one an output. */
  values: Float64Array;
}

/** Each row's place among the names, or −1. */
export function groupPlaces(names: HiddenNames, { group, count }: Views): Int32Array {
  if (!group) return new Int32Array(count).fill(-1);
  const places = group.categories.map((text) => hiddenPlace(names, text, false) ?? hiddenPlace(names, text, true));
  return group.codes.map((code) => places[code] ?? -1);
}

/** Adds each row's offsets to its outputs, in place. */
export function addGroupOffsets(groups: GroupOffsets | undefined, rows: Views, outputs: Float64Array): Float64Array {
  if (!groups) return outputs;
  const [places, width] = [groupPlaces(groups.names, rows), outputs.length / rows.count];
  for (let row = 0; row < rows.count; row++)
    for (let k = 0; k < width && places[row] >= 0; k++)
      outputs[row * width + k] += groups.values[places[row] * width + k];
  return outputs;
}

export const storeGroupOffsets = (groups?: GroupOffsets): StoredModel =>
  groups ? { head: { groups: groups.names }, arrays: { groupOffsets: groups.values } } : { head: {}, arrays: {} };

export function restoreGroupOffsets({ head, arrays }: StoredModel, outputs: number): GroupOffsets | undefined {
  if (head.groups === undefined) return undefined;
  demand(areHiddenNames(head.groups), 'it has no valid list of groups');
  const names = head.groups as HiddenNames;
  return { names, values: new ArrayReader(arrays).numbers('groupOffsets', outputs * names.exact.length) };
}
