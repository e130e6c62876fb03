import { deriveSeed, shuffled } from '../../base/random.ts';
import { classCounts } from '../../selection/cross-validation.ts';
import type { TaskData } from '../../selection/task.ts';
import { selectTaskRows } from '../../selection/task.ts';

/** What is done to the training rows. The test rows stay as they are. */
export interface Damage {
  /** This share of the labels is changed to another class, at random. */
  flipped?: number;
  /** The smallest class is cut down until the largest has this many times its rows. */
  imbalance?: number;
}

/** One for each of five folds. */
const LEAST_MINORITY_ROWS = 5;

/** The smallest class; the later of two that are level. */
export function minorityOf(data: TaskData): number {
  const counts = classCounts(data);
  return counts.lastIndexOf(Math.min(...counts));
}

function thinned(train: TaskData, minority: number, imbalance: number, seed: number): TaskData {
  let room = Math.max(LEAST_MINORITY_ROWS, Math.round(Math.max(...classCounts(train)) / imbalance));
  const kept = shuffled(train.classIndex.length, seed).filter(
    (row) => train.classIndex[row] !== minority || room-- > 0,
  );
  return selectTaskRows(train, kept.sort());
}

function flipped(train: TaskData, share: number, seed: number): TaskData {
  const { data, classes } = train;
  const index = train.classIndex.slice();
  for (const row of shuffled(index.length, seed).subarray(0, Math.round(share * index.length))) {
    index[row] = (index[row] + 1 + (deriveSeed(seed, row) % (classes.length - 1))) % classes.length;
  }
  return { ...train, data: { ...data, y: Array.from(index, (at) => classes[at]) }, classIndex: index };
}

export function damaged(train: TaskData, minority: number, damage: Damage, seed: number): TaskData {
  const kept = damage.imbalance ? thinned(train, minority, damage.imbalance, deriveSeed(seed, 1, 1)) : train;
  return damage.flipped ? flipped(kept, damage.flipped, deriveSeed(seed, 1, 2)) : kept;
}
