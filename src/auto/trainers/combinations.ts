import { range } from '../../base/vectors.ts';
import type { Owners } from '../../data/five-rows/owners.ts';
import { FIVE, holdersOf } from '../../data/five-rows/owners.ts';
import type { CodedCategories, CodedColumn } from '../../data/preparation/coded.ts';
import type { Combination } from '../members/trees.ts';
import { OPERATIONS, pairKey } from '../members/trees.ts';

/** Every pair of some items, those of the earliest items first. */
const pairsOf = (items: readonly number[]): [number, number][] =>
  items.flatMap((second, at) => items.slice(0, at).map((first): [number, number] => [first, second]));

/** The keys of the pairs of categories that five different rows or more have. */
function commonPairs(first: CodedCategories, second: CodedCategories, owners: Owners): Int32Array {
  if (first.count * second.count >= 2 ** 31) return new Int32Array(0);
  const codeOf = new Map<number, number>();
  const codes = range(first.codes.length).map((row) => {
    const key = pairKey(first, second, row);
    if (key >= 0 && !codeOf.has(key)) codeOf.set(key, codeOf.size);
    return codeOf.get(key) ?? -1;
  });
  const holders = holdersOf(codes, codeOf.size, owners);
  return Int32Array.from(codeOf.keys())
    .filter((_, code) => holders[code] >= FIVE)
    .sort();
}

/**
 * The difference, ratio, sum and product of each pair of the `most.numbers` number columns that gained most in a pilot forest, and up
 * to `most.pairs` pairs of the categories that did. A column of no gain is left out.
 */
export function combinationsOf(
  columns: readonly CodedColumn[],
  gains: Float64Array,
  owners: Owners,
  most: { numbers: number; pairs: number },
): Combination[] {
  const best = (kind: CodedColumn['kind']): number[] =>
    [...columns.keys()].filter((at) => columns[at].kind === kind && gains[at] > 0).sort((a, b) => gains[b] - gains[a]);
  const combinations = pairsOf(best('numbers').slice(0, most.numbers)).flatMap(([first, second]) =>
    OPERATIONS.map((kind): Combination => ({ kind, first, second })),
  );
  for (const [first, second] of pairsOf(best('codes').slice(0, most.pairs)).slice(0, most.pairs)) {
    const keys = commonPairs(columns[first] as CodedCategories, columns[second] as CodedCategories, owners);
    if (keys.length > 3) combinations.push({ kind: 'pair', first, second, keys });
  }
  return combinations;
}
