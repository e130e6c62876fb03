import { optionError } from '../base/errors.ts';
import { describeValue } from '../base/messages.ts';
import { placeAmong, range } from '../base/vectors.ts';
import type { Dataset } from '../data/dataset.ts';
import type { DataInput } from '../data/input.ts';
import { toDataset } from '../data/input.ts';
import { forTraining } from '../data/schema/apply.ts';
import type { Split } from '../data/splits/splitter.ts';
import { checkSeed } from '../families/train.ts';
import { checkOptionNames } from '../model/options.ts';
import type { Labelled, Targets } from '../model/targets.ts';
import { TASKS, withTargets } from '../model/targets.ts';
import type { TaskData } from './task.ts';
import { splitterOf } from './task.ts';

/** Rows, counted from 0. */
export interface RowSplit {
  train: number[];
  test: number[];
}

/** A number of folds; or for each fold its test rows, counted from 0; or its training and its test rows. */
export type Folds = number | readonly (ArrayLike<number> | { train: ArrayLike<number>; test: ArrayLike<number> })[];

/** The data with the user's own folds, if those are given, and how many folds there are to be. */
export function withFolds(
  whole: TaskData<Labelled>,
  given: Folds | undefined,
): { whole: TaskData<Labelled>; folds?: number } {
  if (!Array.isArray(given)) return { whole, folds: given as number | undefined };
  const folds = checkedFolds(given, whole.data.x.shape[0]);
  return { whole: { ...whole, folds }, folds: folds.length };
}

export function checkedFolds(given: Exclude<Folds, number>, rows: number): Split[] {
  return given.map((own, at): Split => {
    const fold = own as ArrayLike<number> & Partial<Record<keyof Split, ArrayLike<number>>>;
    const refuse = (problem: string): never => {
      throw optionError(`\`folds\`: fold ${at + 1} ${problem}.`);
    };
    const checked = (list: ArrayLike<number>): Int32Array => {
      if (typeof list !== 'object' || !(list?.length > 0))
        refuse('needs a list of rows to test, and rows left to train on');
      const stray = Array.from(list).findIndex((row) => !(Number.isInteger(row) && row >= 0 && row < rows));
      if (stray >= 0) refuse(`has ${describeValue(list[stray])}, which is not a row from 0 to ${rows - 1}`);
      return Int32Array.from(new Set(Array.from(list))).sort();
    };
    const test = checked(fold?.test ?? fold);
    const isTested = (row: number): boolean => placeAmong(test, row) >= 0;
    const train = checked(fold.train ?? range(rows).filter((row) => !isTested(row)));
    if (train.some(isTested)) refuse(`both trains and tests on row ${train.find(isTested)}`);
    return { train, test };
  });
}

function targetsToSplit(input: DataInput): Targets & { data: Dataset } {
  const data = toDataset(input);
  return data.y && !data.tags ? withTargets(data, TASKS) : { task: 'anomaly', data: forTraining(data) };
}

export const asLists = ({ train, test }: Split): RowSplit => ({ train: Array.from(train), test: Array.from(test) });

/** The folds that `tune` and `validate` make. They keep classes even, groups and copies together, and times in order. */
export function kFolds(data: DataInput, options: { folds?: number; seed?: number } = {}): RowSplit[] {
  checkOptionNames('kFolds', options, ['folds', 'seed']);
  const { folds = 5, seed } = options;
  const splitter = splitterOf(targetsToSplit(data));
  if (!Number.isInteger(folds) || folds < 2 || folds > splitter.mostFolds) {
    throw optionError(
      `\`folds\`: expected a whole number from 2 to ${splitter.mostFolds} for these rows but found ${describeValue(folds)}.`,
    );
  }
  return splitter.folds(folds, checkSeed(seed)).map(asLists);
}

export function checkTestFraction(testFraction: number): number {
  if (testFraction > 0 && testFraction < 1) return testFraction;
  throw optionError(`\`testFraction\`: expected a number between 0 and 1 but found ${describeValue(testFraction)}.`);
}

/** Holds out about `testFraction` of the rows, a quarter by default, by the same rules as `kFolds`. */
export function trainTestSplit(data: DataInput, options: { testFraction?: number; seed?: number } = {}): RowSplit {
  checkOptionNames('trainTestSplit', options, ['testFraction', 'seed']);
  const { testFraction = 0.25, seed } = options;
  return asLists(splitterOf(targetsToSplit(data)).holdOut(checkTestFraction(testFraction), checkSeed(seed)));
}
