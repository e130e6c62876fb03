import { isIndex } from '../../base/checks.ts';
import { placeAmong } from '../../base/vectors.ts';
import type { CodedCategories, CodedColumn, CodedNumbers, ColumnShape } from '../../data/preparation/coded.ts';
import { numbersColumn } from '../../data/preparation/coded.ts';
import type { Views } from '../../data/preparation/views.ts';
import { ArrayReader } from '../../model/array-reader.ts';
import { demand } from '../../model/stored.ts';
import type { Forest } from '../../trees/forest.ts';
import { forestOutputs, forestOutputsAsync } from '../../trees/predict.ts';
import { restoreForests, storeForests } from '../../trees/store.ts';
import type { MemberKind } from './member.ts';

export const OPERATIONS = ['difference', 'ratio', 'sum', 'product'] as const;
export type Operation = (typeof OPERATIONS)[number];

/** A column made of two others: what a tree could only approach with a staircase of splits. */
export type Combination = { first: number; second: number } & (
  | { kind: Operation }
  | {
      kind: 'pair';
      /** Ascending: `pairKey` of each pair of categories that has a code. */
      keys: Int32Array;
    }
);

/** The forest takes the coded columns, and then the combinations. */
export interface CombinedForest {
  combinations: Combination[];
  forest: Forest;
}

/** A number for each pair of known categories, or −1. */
export const pairKey = (first: CodedCategories, second: CodedCategories, row: number): number =>
  first.codes[row] < 0 || second.codes[row] < 0 ? -1 : first.codes[row] * second.count + second.codes[row];

function combined(combination: Combination, { coded, count }: Views): CodedColumn {
  const { input } = coded[combination.first];
  if (combination.kind === 'pair') {
    const [first, second] = [coded[combination.first] as CodedCategories, coded[combination.second] as CodedCategories];
    const codes = new Int32Array(count);
    for (let row = 0; row < count; row++) codes[row] = placeAmong(combination.keys, pairKey(first, second, row));
    return { kind: 'codes', input, codes, count: combination.keys.length };
  }
  const [first, second] = [coded[combination.first] as CodedNumbers, coded[combination.second] as CodedNumbers];
  const [values, operation] = [new Float64Array(count), OPERATIONS.indexOf(combination.kind)];
  for (let row = 0; row < count; row++) {
    const a = first.values[first.offset + row * first.stride];
    const b = second.values[second.offset + row * second.stride];
    const value = operation === 0 ? a - b : operation === 1 ? a / b : operation === 2 ? a + b : a * b;
    values[row] = Number.isFinite(value) ? value : Number.NaN;
  }
  return numbersColumn(input, values);
}

export const withCombinations = (combinations: readonly Combination[], rows: Views): CodedColumn[] => [
  ...rows.coded,
  ...(rows.count > 0 ? combinations : []).map((combination) => combined(combination, rows)),
];

/** Boosted trees of one or more styles, as one forest. */
export const treesMember: MemberKind<CombinedForest> = {
  view: 'coded',
  outputs: ({ combinations, forest }, rows) => forestOutputs(forest, withCombinations(combinations, rows), rows.count),
  outputsAsync: ({ combinations, forest }, rows, options) =>
    forestOutputsAsync(forest, withCombinations(combinations, rows), rows.count, options),

  store({ combinations, forest }) {
    const { head, arrays } = storeForests([forest], 'forest');
    for (const [at, each] of combinations.entries()) if (each.kind === 'pair') arrays[`pairs${at}`] = each.keys;
    return {
      head: { ...head, combinations: combinations.map(({ kind, first, second }) => [kind, first, second]) },
      arrays,
    };
  },

  restore(stored, { columns, outputs }) {
    const { combinations: listed } = stored.head;
    demand(Array.isArray(listed) && listed.every(Array.isArray), 'it has no list of combined columns');
    const combinations = listed.map(([kind, first, second], at): Combination => {
      const fits = (column: number): boolean =>
        isIndex(column, columns.length) && columns[column].kind === (kind === 'pair' ? 'codes' : 'numbers');
      demand(
        [...OPERATIONS, 'pair'].includes(kind) && fits(first) && fits(second),
        'it combines columns that it does not have',
      );
      if (kind !== 'pair') return { kind, first, second };
      return { kind, first, second, keys: new ArrayReader(stored.arrays).indices(`pairs${at}`, 2 ** 31) };
    });
    const shapes = combinations.map(
      (each): ColumnShape => ({ ...columns[each.first], ...(each.kind === 'pair' && { size: each.keys.length }) }),
    );
    const forests = restoreForests(stored, 'forest', [...columns, ...shapes], outputs);
    demand(forests.length === 1, 'it has no forest');
    return { combinations, forest: forests[0] };
  },
};
