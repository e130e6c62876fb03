import { limitError } from '../base/errors.ts';

/** In LIBSVM's order: (0, 1), (0, 2), …, (1, 2), …. */
export function classPairs(classCount: number): [number, number][] {
  const pairs: [number, number][] = [];
  for (let first = 0; first < classCount; first++) {
    for (let second = first + 1; second < classCount; second++) pairs.push([first, second]);
  }
  return pairs;
}

export const pairCount = (classCount: number): number => (classCount * (classCount - 1)) / 2;

/** The place of a pair among `classPairs(classCount)`, whichever of its classes is named first. */
export function pairOf(one: number, other: number, classCount: number): number {
  const [first, second] = [Math.min(one, other), Math.max(one, other)];
  return (first * (2 * classCount - first - 1)) / 2 + second - first - 1;
}

/** The pairs grow as the square of the classes: this many make about half a million. */
export const MAX_CLASSES = 1000;

export function checkClassCount(count: number): void {
  if (count <= MAX_CLASSES) return;
  throw limitError(`There are ${count} classes, and the limit is ${MAX_CLASSES}. Group them, or check \`label\`.`);
}
