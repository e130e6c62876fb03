import { optionError } from '../base/errors.ts';
import { describeValue, listed } from '../base/messages.ts';
import { dot, range, sum } from '../base/vectors.ts';
import { findAcrossTypes } from '../data/classes.ts';
import { roundBetween } from '../data/five-rows/rounding.ts';
import type { Label } from '../data/types.ts';
import { firstGreatest } from './decoders/scheme.ts';
import type { Outcome } from './metrics.ts';
import type { Predictions } from './predictions.ts';
import { isObject } from './stored.ts';

/** What it costs to miss a row of each class, such as `{ yes: 20 }`. A class that is not named costs 1. */
export type Costs = Readonly<Record<string, number>>;

/** The rule by which a model answers, where it is not the usual one. Classes go by their index. */
export interface Rule {
  positive: number;
  threshold: number;
  costs: number[];
}

export function costsOf(classes: readonly Label[], cost: Costs): number[] {
  const costs = classes.map(() => 1);
  if (!isObject(cost))
    throw optionError(`\`cost\`: expected costs by class, such as yes=20, but found ${describeValue(cost)}.`);
  for (const [label, value] of Object.entries(cost)) {
    const index = findAcrossTypes(label, classes);
    if (index < 0)
      throw optionError(
        `\`cost\`: ${describeValue(label)} is not a class. The classes are ${listed(classes.map(describeValue))}.`,
      );
    if (!(Number.isFinite(value) && value >= 0))
      throw optionError(
        `\`cost\`: expected a number of 0 or more for ${describeValue(label)} but found ${describeValue(value)}.`,
      );
    costs[index] = value;
  }
  return costs;
}

/** The shortest decimal above `low` and no more than `high`, so that it can be typed again and give the same answers. */
export function thresholdBetween(low: number, high: number): number {
  const round = roundBetween(low, high, () => false);
  return round > low ? round : high;
}

/** What a threshold is compared with: each row's probability of a class, or without probabilities its score for it. */
export function evidenceFor(
  { scores, probabilities, predicted }: Predictions,
  classCount: number,
  index: number,
): Float64Array {
  return Float64Array.from(predicted, (_, row) =>
    probabilities || classCount > 2
      ? (probabilities ?? scores)[row * classCount + index]
      : (2 * index - 1) * scores[row],
  );
}

/** Each row's likeliest class other than `positive`. It is the predicted one where that is another. */
function rivalsOf(
  { scores, probabilities, predicted }: Predictions,
  classCount: number,
  positive: (row: number) => number,
): Int32Array {
  return predicted.map((index, row) => {
    if (classCount === 2) return 1 - positive(row);
    if (index !== positive(row)) return index;
    const own = (probabilities ?? scores).slice(row * classCount, (row + 1) * classCount);
    own[index] = Number.NEGATIVE_INFINITY;
    return firstGreatest(own);
  });
}

/** The labels when `positive` is answered for just the rows whose evidence reaches the threshold. */
export function thresholded(
  predictions: Predictions,
  classCount: number,
  positive: number,
  threshold: number,
): Int32Array {
  const evidence = evidenceFor(predictions, classCount, positive);
  return rivalsOf(predictions, classCount, () => positive).map((rival, row) =>
    evidence[row] >= threshold ? positive : rival,
  );
}

export const ruled = (found: Predictions, classCount: number, rule?: Omit<Rule, 'costs'>): Predictions =>
  rule ? { ...found, predicted: thresholded(found, classCount, rule.positive, rule.threshold) } : found;

/** The mean cost of a row, where missing one of class i costs `costs[i]`. */
export function meanCost({ truth, weights }: Outcome, predicted: Int32Array, costs: readonly number[]): number {
  const own = Float64Array.from(truth, (actual, row) => (actual === predicted[row] ? 0 : (costs[actual] ?? 1)));
  return weights ? dot(own, weights) / sum(weights) : sum(own) / own.length;
}

/** It lies between two rows' evidence. */
export function cheapestThreshold(outcome: Outcome, positive: number, costs: readonly number[]): number {
  const { classCount, truth, weights, probabilities } = outcome;
  const evidence = evidenceFor(outcome, classCount, positive);
  const rivals = rivalsOf(outcome, classCount, () => positive);
  const order = range(truth.length).sort((i, j) => evidence[j] - evidence[i]);
  const [most, least] = [evidence[order[0]], evidence[order[order.length - 1]]];
  const [above, below] = probabilities ? [1, 0] : [most + 2, least - 2];
  let [change, best, bounds] = [0, most < above ? 0 : Number.POSITIVE_INFINITY, [most, above]];
  for (const [at, row] of order.entries()) {
    const mended = Number(truth[row] === positive) - Number(truth[row] === rivals[row]);
    change -= mended * (costs[truth[row]] ?? 1) * (weights?.[row] ?? 1);
    const next = evidence[order[at + 1]] ?? below;
    if (change >= best || (next === evidence[row] && at + 1 < order.length)) continue;
    [best, bounds] = [change, [next, evidence[row]]];
  }
  return thresholdBetween(bounds[0], bounds[1]);
}
