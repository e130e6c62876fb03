import { optionError } from '../base/errors.ts';
import { describeValue } from '../base/messages.ts';
import type { Label } from '../data/types.ts';
import { internalsOf } from '../model/internals.ts';
import type { Model, PredictOptions } from '../model/model.ts';
import { conventionalPositive, namedPositive } from '../model/positive-class.ts';
import type { Predictions } from '../model/predictions.ts';
import { ruled } from '../model/threshold.ts';

/** The class that a threshold is about: the one given, or else that of training. Past two classes there may be none. */
export function positiveOf(model: Model, given?: Label): number | undefined {
  if (given !== undefined) return namedPositive(given, model.classes);
  if (model.task === 'anomaly') return model.classes.indexOf('anomaly');
  const { rule, positive } = internalsOf(model).reference;
  return rule?.positive ?? (model.classes.length === 2 ? (positive ?? conventionalPositive(model.classes)) : undefined);
}

export function requirePositive(positive: number | undefined): number {
  if (positive === undefined) throw optionError('A threshold is about one class. Name it with `positive`.');
  return positive;
}

/** A model's predictions, with the labels that a user's own threshold gives. */
export function atThreshold(
  model: Model,
  found: Predictions,
  positive: number,
  threshold: number,
  { onNotice }: PredictOptions,
): Predictions {
  if (!Number.isFinite(threshold) || (found.probabilities && (threshold < 0 || threshold > 1))) {
    const expected = found.probabilities ? 'a probability, from 0 to 1,' : 'a number';
    throw optionError(`\`threshold\`: expected ${expected} but found ${describeValue(threshold)}.`);
  }
  if (!found.probabilities && threshold > 0 && threshold < 1)
    onNotice?.('The model has no probabilities, so the threshold is on its score, whose usual threshold is 0.');
  return ruled(found, model.classes.length, { positive, threshold });
}
