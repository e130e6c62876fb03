import { describeValue } from '../../base/messages.ts';
import type { Label } from '../../data/types.ts';
import type { Sigmoids } from '../probability.ts';

/** The ways to tell more than two classes apart with two-class models. */
export type Multiclass = 'one-vs-one' | 'one-vs-rest';

/** In place of a class: all the others. */
export const REST = -1;

/** What one output of a classifier tells apart, by class index. It is positive for the second. */
export type Contrast = readonly [first: number, second: number];

/** Which two-class problems to solve, and how their outputs combine. `present` is 1 for each class that had rows. */
export interface Scheme {
  contrasts(classCount: number): Contrast[];
  outputCount(classCount: number): number;
  /** The class of the row whose outputs start at `from`. Each class's score against its strongest rival goes to `scores`, from `to`. */
  choose(outputs: Float64Array, from: number, present: Uint8Array, scores: Float64Array, to: number): number;
  /** Writes one probability a class. */
  probabilities(sigmoids: Sigmoids, outputs: Float64Array, present: Uint8Array, out: Float64Array): void;
}

/** Whether rows of a class take part in a contrast. */
export const involves = ([first, second]: Contrast, index: number): boolean =>
  first === REST || first === index || second === index;

export const contrastLabels = ([first, second]: Contrast, classes: readonly Label[]): [Label, Label] => [
  first === REST ? 'rest' : classes[first],
  classes[second],
];

export function describeContrast([first, second]: Contrast, classes: readonly Label[]): string {
  if (first === REST) return `${describeValue(classes[second])} against the rest`;
  return `${describeValue(classes[first])} against ${describeValue(classes[second])}`;
}

export function firstGreatest(values: Int32Array | Float64Array): number {
  let best = 0;
  for (let index = 1; index < values.length; index++) if (values[index] > values[best]) best = index;
  return best;
}
