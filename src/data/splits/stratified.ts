import { dataError, optionError } from '../../base/errors.ts';
import { counted } from '../../base/messages.ts';
import { deriveSeed, shuffled } from '../../base/random.ts';
import type { Split, Splitter } from './splitter.ts';
import { partition } from './splitter.ts';

/** At random, with each class's share of the rows the same on both sides. */
export function byClass(classIndex: Int32Array): Splitter {
  return {
    mostFolds: classIndex.length,
    folds: (count, seed) => stratifiedFolds(classIndex, count, seed),
    holdOut: (testFraction, seed) => stratifiedSplit(classIndex, testFraction, seed),
  };
}

export const atRandom = (rows: number): Splitter => byClass(new Int32Array(rows));

/** Every row is tested once. The folds' sizes, and each class's share of them, differ by at most one row. */
export function stratifiedFolds(classIndex: Int32Array, folds: number, seed: number): Split[] {
  const rows = classIndex.length;
  if (!Number.isInteger(folds) || folds < 2 || folds > rows) {
    throw optionError(`\`folds\` must be a whole number from 2 to the number of rows (${rows}), but it is ${folds}.`);
  }
  const foldOf = new Int32Array(rows);
  let dealt = 0;
  for (const members of shuffledClasses(classIndex, seed)) for (const row of members) foldOf[row] = dealt++ % folds;
  return Array.from({ length: folds }, (_, fold) => partition(foldOf, fold));
}

/** Holds out about `testFraction` of each class, and at least one row. Every class keeps a training row. */
export function stratifiedSplit(classIndex: Int32Array, testFraction: number, seed: number): Split {
  if (!(testFraction > 0 && testFraction < 1)) {
    throw dataError(`The test fraction must lie between 0 and 1, but it is ${testFraction}.`);
  }
  const rows = classIndex.length;
  const classes = shuffledClasses(classIndex, seed);
  if (classes.length === rows) {
    throw dataError(`Cannot hold out any of ${counted(rows, 'row')}: no class has a second row. Add more rows.`);
  }
  const wanted = Math.min(Math.max(1, Math.round(rows * testFraction)), rows - classes.length);
  const quotas = classes.map((members) => Math.min(Math.floor(members.length * testFraction), members.length - 1));
  const shortfall = (c: number): number => classes[c].length * testFraction - quotas[c];
  // The rows left over go to the classes furthest below their share; the seed breaks ties.
  const neediest = [...shuffled(classes.length, deriveSeed(seed, 1))].sort((a, b) => shortfall(b) - shortfall(a));
  for (let i = 0, held = quotas.reduce((sum, quota) => sum + quota, 0); held < wanted; i++) {
    const c = neediest[i % classes.length];
    if (quotas[c] === classes[c].length - 1) continue;
    quotas[c]++;
    held++;
  }
  const tested = new Int32Array(rows);
  for (const [c, members] of classes.entries()) for (let i = 0; i < quotas[c]; i++) tested[members[i]] = 1;
  return partition(tested, 1);
}

/** The rows of each class that occurs, in random order. */
function shuffledClasses(classIndex: Int32Array, seed: number): number[][] {
  const classes = new Map<number, number[]>();
  for (const row of shuffled(classIndex.length, seed)) {
    const members = classes.get(classIndex[row]);
    if (members) members.push(row);
    else classes.set(classIndex[row], [row]);
  }
  return [...classes.values()];
}
