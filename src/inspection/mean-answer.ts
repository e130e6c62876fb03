import { sum } from '../base/vectors.ts';
import { firstGreatest } from '../model/decoders/scheme.ts';
import type { Predictions } from '../model/predictions.ts';
import { ABSENT_WORDS } from './reasons.ts';

/** One row's score as its baseline, what each column adds, and how a text's share is split among its words. */
export interface Shares {
  baseline: number;
  byColumn: Map<string, number>;
  words: Map<string, Map<string, number>>;
}

/** In very wide rows, stands for all the features that other rows have. */
const ABSENT_FEATURES = '(absent features)';

/**
 * The mean over the training rows of the score that is explained for this row. With `isLead`, that is the difference
 * between the outputs of the row's first and second class.
 */
export function meanAnswer(
  means: Float64Array,
  { scores, predicted }: Predictions,
  row: number,
  isLead: boolean,
): number {
  if (means.length === 1) return means[0];
  const [classCount, winner] = [means.length / 2, predicted[row]];
  if (!isLead) return means[winner];
  const own = scores.slice(row * classCount, (row + 1) * classCount);
  const first = firstGreatest(own);
  own[first] = Number.NEGATIVE_INFINITY;
  return means[classCount + first] - means[classCount + firstGreatest(own)];
}

/**
 * Made-up rows have no words, and their columns do not go together as real ones do, so their mean score is not quite the
 * training rows'. This moves the baseline there, and credits the difference: for a linear model to the features that
 * were left at 0, where it truly belongs, and otherwise to the columns in proportion to their contributions.
 */
export function startFrom(
  mean: number,
  shares: Shares,
  { isLinear, isWide }: Record<'isLinear' | 'isWide', boolean>,
): void {
  const { byColumn, words } = shares;
  const names = isWide ? [ABSENT_FEATURES] : [...(isLinear ? words : byColumn).keys()];
  if (names.length === 0) return;
  const sizes = Float64Array.from(names, (name) =>
    sum(Float64Array.from(words.get(name)?.values() ?? [byColumn.get(name) ?? 0], Math.abs)),
  );
  const [gap, whole] = [shares.baseline - mean, sum(sizes)];
  for (const [at, name] of names.entries()) {
    const [part, text] = [gap * (whole > 0 ? sizes[at] / whole : 1 / names.length), words.get(name)];
    byColumn.set(name, (byColumn.get(name) ?? 0) + part);
    text?.set(ABSENT_WORDS, (text.get(ABSENT_WORDS) ?? 0) + part);
  }
  shares.baseline = mean;
}
