import { optionError } from '../base/errors.ts';
import { describeValue, listed } from '../base/messages.ts';
import type { Classes } from '../data/classes.ts';
import { findAcrossTypes } from '../data/classes.ts';
import type { Label } from '../data/types.ts';
import type { TrainingSet } from './training-set.ts';

export type ClassWeight = 'balanced' | Readonly<Record<string, number>> | null;

export const isWeighted = (given: ClassWeight): boolean =>
  given === 'balanced' || Object.values(given ?? {}).some((factor) => factor !== 1);

export const TOO_FEW_CLASSES = 'Fewer than two classes have a weight above 0. Training needs two or more.';

export interface WeightedClasses {
  /** Each row's own weight times its class's. */
  weights: Float64Array;
  /** Each class's rows of positive weight. */
  members: Int32Array[];
}

/** Each class's total weight; without weights, its rows. */
export function weightByClass({ classes, classIndex }: Classes, weights?: Float64Array): number[] {
  const totals = classes.map(() => 0);
  for (let row = 0; row < classIndex.length; row++) totals[classIndex[row]] += weights ? weights[row] : 1;
  return totals;
}

/** `totals` are the classes' total row weights. */
export function classFactors(classes: Label[], totals: number[], given: ClassWeight): number[] {
  if (given === 'balanced') {
    const share = totals.reduce((a, b) => a + b) / totals.filter((total) => total > 0).length;
    return totals.map((total) => share / total);
  }
  const factors = classes.map(() => 1);
  for (const [label, factor] of Object.entries(given ?? {})) {
    const index = findAcrossTypes(label, classes);
    if (index < 0) {
      const known = listed(classes.map(describeValue));
      throw optionError(`\`classWeight\`: ${describeValue(label)} is not a class. The classes are ${known}.`);
    }
    factors[index] = factor;
  }
  return factors;
}

export function weighClasses(set: TrainingSet, classWeight: ClassWeight): WeightedClasses {
  const totals = weightByClass(set, set.weights);
  const factors = classFactors(set.classes, totals, classWeight);
  const weights = set.weights.map((weight, row) => weight * factors[set.classIndex[row]]);
  const members = set.classes.map((): number[] => []);
  for (let row = 0; row < weights.length; row++) if (weights[row] > 0) members[set.classIndex[row]].push(row);
  return { weights, members: members.map((rows) => new Int32Array(rows)) };
}
