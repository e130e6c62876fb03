import { describeValue, listed } from '../base/messages.ts';
import type { Label } from '../data/types.ts';
import type { ClassTotals } from './metrics.ts';
import { type Outcome, totalsByClass } from './metrics.ts';

/** What an accuracy has to beat: that of always answering `label`, the commonest class. */
export interface Baseline {
  label: Label;
  accuracy: number;
}

/** An accuracy, with what is needed to weigh it. */
export interface Accuracy {
  accuracy: number;
  baseline: Baseline;
  /** The classes that some rows have, and that no row is predicted as. */
  neverPredicted: Label[];
}

/** Unseen labels may come last in `totals`. */
export function accuracyFrom(totals: readonly ClassTotals[], classes: readonly Label[]): Accuracy {
  const all = totals.reduce((total, { actual }) => total + actual, 0) || 1;
  const commonest = classes.reduce<number>(
    (best, _, index) => (totals[index].actual > totals[best].actual ? index : best),
    0,
  );
  return {
    accuracy: totals.reduce((total, { correct }) => total + correct, 0) / all,
    baseline: { label: classes[commonest], accuracy: totals[commonest].actual / all },
    neverPredicted: classes.filter((_, index) => totals[index].actual > 0 && totals[index].predicted === 0),
  };
}

export const accuracyOf = (outcome: Omit<Outcome, 'scores'>, classes: readonly Label[]): Accuracy =>
  accuracyFrom(totalsByClass(outcome), classes);

/** Of rows with the given class indices. */
export const baselineOf = (truth: Int32Array, classes: readonly Label[], weights?: Float64Array): Baseline =>
  accuracyOf({ classCount: classes.length, truth, predicted: new Int32Array(truth.length), weights }, classes).baseline;

/** `rows` completes "on …". */
export function neverPredictedWarnings(labels: readonly Label[], rows: string): string[] {
  if (labels.length === 0) return [];
  return [
    `The model never predicts ${listed(labels.map(describeValue))} on ${rows}, so it misses every such row. ` +
      "If a class is rare, try `classWeight: 'balanced'`.",
  ];
}
