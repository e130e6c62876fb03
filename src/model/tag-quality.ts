import { sum } from '../base/vectors.ts';
import type { Label } from '../data/types.ts';

/** How well some tags were found, as scikit-learn defines the figures. */
export interface TagQuality {
  /** Over every pair of a row and a tag, as are `precision` and `recall`. */
  microF1: number;
  /** The mean of the tags' own F1. A tag that no row has and none gets counts as 0. */
  macroF1: number;
  precision: number;
  recall: number;
  /** The share of the rows that got all their tags and no other. */
  exact: number;
}

export interface TagResult {
  tag: string;
  /** How many rows have it, by their weights. */
  rows: number;
  precision: number;
  recall: number;
  f1: number;
}

export const f1Of = (found: number, actual: number, given: number): number => (2 * found) / (actual + given || 1);

/** `known` are the model's tags. Any other that the rows have is always missed. */
export function tagQualityOf(
  truth: readonly (readonly string[])[],
  answers: readonly (readonly string[])[],
  known: readonly Label[],
  weights?: Float64Array,
): { metrics: TagQuality; tags: TagResult[] } {
  const tallies = new Map(
    [...new Set([...known.map(String), ...truth.flat()])].sort().map((tag) => [tag, { found: 0, actual: 0, given: 0 }]),
  );
  const all = { found: 0, actual: 0, given: 0 };
  let exact = 0;
  for (const [row, actual] of truth.entries()) {
    const [given, weight] = [answers[row], weights?.[row] ?? 1];
    const found = given.filter((tag) => actual.includes(tag));
    for (const [key, tags] of Object.entries({ found, actual, given }) as [keyof typeof all, string[]][])
      for (const tag of tags) for (const tally of [all, tallies.get(tag) as typeof all]) tally[key] += weight;
    if (found.length === actual.length && found.length === given.length) exact += weight;
  }
  const figuresOf = ({ found, actual, given }: typeof all): Omit<TagResult, 'tag' | 'rows'> => ({
    precision: found / (given || 1),
    recall: found / (actual || 1),
    f1: f1Of(found, actual, given),
  });
  const tags = Array.from(tallies, ([tag, tally]) => ({ tag, rows: tally.actual, ...figuresOf(tally) }));
  const { f1: microF1, ...shares } = figuresOf(all);
  const macroF1 = tags.reduce((total, { f1 }) => total + f1, 0) / tags.length;
  return { metrics: { microF1, macroF1, ...shares, exact: exact / (weights ? sum(weights) : truth.length) }, tags };
}
