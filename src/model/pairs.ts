import { InputError } from '../data/errors.ts';
import { MAX_CELLS } from '../data/limits.ts';

/** The duels of one-against-one, in LIBSVM's order: (0, 1), (0, 2), …, (1, 2), …. A duel's score is positive for its second class. */
export function classPairs(classCount: number): [number, number][] {
  const pairs: [number, number][] = [];
  for (let first = 0; first < classCount; first++) {
    for (let second = first + 1; second < classCount; second++) pairs.push([first, second]);
  }
  return pairs;
}

export const pairCount = (classCount: number): number => (classCount * (classCount - 1)) / 2;

/** The duels grow as the square of the classes: this many make about half a million. */
export const MAX_CLASSES = 1000;

/** A linear model holds a weight for each column in each duel. */
export function checkWeightCount(classCount: number, width: number, models = 1): void {
  if (pairCount(classCount) * width * models <= MAX_CELLS) return;
  throw new InputError(
    `${models > 1 ? `${models} linear models` : 'A linear model'} of ${classCount} classes and ${width} columns would hold ` +
      `more than the limit of ${MAX_CELLS} weights. Renumber the features without gaps, or use fewer.`,
  );
}

export function checkClassCount(count: number): void {
  if (count <= MAX_CLASSES) return;
  throw new InputError(`There are ${count} classes, and the limit is ${MAX_CLASSES}. Group them, or check --label.`);
}
