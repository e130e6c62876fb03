import { optionError } from '../../base/errors.ts';
import { pick, range } from '../../base/vectors.ts';
import type { Split } from '../../data/splits/splitter.ts';
import { stratifiedSplit } from '../../data/splits/stratified.ts';

/** At most `most` of `rows`, at random but with each class in its proportion. */
export function sampleRows(classIndex: Int32Array, rows: Int32Array, most: number, seed: number): Int32Array {
  if (rows.length <= most) return rows;
  return pick(rows, stratifiedSplit(pick(classIndex, rows), 1 - most / rows.length, seed).train);
}

/** Folds that never part a group. Groups are dealt out class by class, so that each fold gets its share of both. */
export function groupFolds(classIndex: Int32Array, groups: readonly number[], folds: number): Split[] {
  const all = range(groups.length);
  const foldOf = new Map<number, number>();
  for (const row of all.toSorted((a, b) => classIndex[a] - classIndex[b] || groups[a] - groups[b])) {
    if (!foldOf.has(groups[row])) foldOf.set(groups[row], foldOf.size % folds);
  }
  return Array.from({ length: Math.min(folds, foldOf.size) }, (_, fold) => {
    const train = all.filter((row) => foldOf.get(groups[row]) !== fold);
    if (new Set(pick(classIndex, train)).size < 2) {
      throw optionError('`groups`: holding out one fold of groups leaves only one class. Give each class more groups.');
    }
    return { train, test: all.filter((row) => foldOf.get(groups[row]) === fold) };
  });
}
