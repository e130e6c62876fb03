import { dataError } from '../../base/errors.ts';
import { counted } from '../../base/messages.ts';
import { shuffled } from '../../base/random.ts';
import { positionsByKey, zeroed } from '../../base/vectors.ts';
import type { Split, Splitter } from './splitter.ts';
import { partition } from './splitter.ts';

/** The rows of each group, with the groups in random order. */
function shuffledGroups(groups: Int32Array, seed: number): number[][] {
  const all = [...positionsByKey(groups).values()];
  return Array.from(shuffled(all.length, seed), (at) => all[at]);
}

/** No group is parted, and each class's share of the rows is as even as that allows. */
export function byGroup(classIndex: Int32Array, groups: Int32Array): Splitter {
  const totals: number[] = [];
  for (const index of classIndex) totals[index] = (totals[index] ?? 0) + 1;
  const mostFolds = new Set(groups).size;

  /** The largest groups first, each to the fold that has least of its classes. */
  function folds(count: number, seed: number): Split[] {
    const foldOf = new Int32Array(groups.length);
    const held = zeroed(count, totals.length);
    const sizes = new Int32Array(count);
    for (const rows of shuffledGroups(groups, seed).sort((a, b) => b.length - a.length)) {
      const crowding = held.map((counts) =>
        rows.reduce((total, row) => total + counts[classIndex[row]] / totals[classIndex[row]], 0),
      );
      const fold = crowding.reduce(
        (best, value, at) => ((value - crowding[best] || sizes[at] - sizes[best]) < 0 ? at : best),
        0,
      );
      for (const row of rows) {
        foldOf[row] = fold;
        held[fold][classIndex[row]]++;
      }
      sizes[fold] += rows.length;
    }
    return held.map((_, fold) => partition(foldOf, fold));
  }

  /** A group is held out if that brings its classes nearer to their shares, and leaves each of them a training row. */
  function holdOut(testFraction: number, seed: number): Split {
    const tested = new Int32Array(groups.length);
    const held = totals.map(() => 0);
    const all = shuffledGroups(groups, seed);
    const tryGroup = (rows: number[], atAnyCost: boolean): boolean => {
      // The change in Σ (held − wanted)² over the classes.
      let change = 0;
      for (const row of rows) change += 2 * (held[classIndex[row]]++ - testFraction * totals[classIndex[row]]) + 1;
      const isTaken = (change < 0 || atAnyCost) && rows.every((row) => held[classIndex[row]] < totals[classIndex[row]]);
      for (const row of rows) {
        if (isTaken) tested[row] = 1;
        else held[classIndex[row]]--;
      }
      return isTaken;
    };
    for (const rows of all) tryGroup(rows, false);
    if (tested.includes(1) || all.some((rows) => tryGroup(rows, true))) return partition(tested, 1);
    throw dataError(
      `Cannot hold out any of ${counted(mostFolds, 'group')} of rows and still train on every class. Add more groups.`,
    );
  }

  return { mostFolds, folds, holdOut };
}
