import { toBfloat16 } from '../base/bfloat16.ts';
import type { Feature } from './features.ts';
import { MOST_LEAVES } from './settings.ts';

/** Which rows a question moves: those above its threshold, those and the gaps, or those that equal it. */
export const [ABOVE, ABOVE_OR_GAP, EQUAL] = [0, 1, 2];
/** The threshold of a question that parts the gaps from all values. */
export const BELOW_ALL: number = -Number.MAX_VALUE;

/**
 * A sum of trees. All rows start in a tree's leaf 0, and its split k moves some rows of an earlier leaf to leaf k + 1.
 * Output o of a row is `base[o]` plus `unit` times the sum of its leaves' values for o.
 */
export interface Forest {
  readonly features: readonly Feature[];
  /** Each question's feature × 4 + its kind. Splits share their questions. */
  readonly questions: Int32Array;
  readonly thresholds: Float64Array;
  /** Tree t has the splits from `starts[t]` up to `starts[t + 1]`, and its leaves start at `starts[t] + t`. */
  readonly starts: Int32Array;
  /** Each split's question × 256 + the leaf that it splits. */
  readonly splits: Int32Array;
  /** Leaf after leaf, one for each output. */
  readonly values: Float32Array;
  /** The weight of the training rows in each leaf. */
  readonly covers: Float32Array;
  readonly base: Float64Array;
  readonly unit: number;
}

export const treeCount = ({ starts }: Forest): number => starts.length - 1;

export const movesRow = (question: number, threshold: number, value: number): boolean =>
  (question & 3) === EQUAL
    ? value === threshold
    : value > threshold || ((question & 3) === ABOVE_OR_GAP && Number.isNaN(value));

/** Gathers trees, and keeps each of their features and questions once. */
export class ForestBuilder {
  readonly #features: Feature[] = [];
  readonly #featureNumbers = new Map<unknown, number>();
  readonly #questions: number[] = [];
  readonly #thresholds: number[] = [];
  /** By question, and then by threshold. */
  readonly #questionNumbers: Map<number, number>[] = [];
  readonly #starts: number[] = [0];
  readonly #splits: number[] = [];
  readonly #values: number[] = [];
  readonly #covers: number[] = [];

  /** The question's number. */
  question(feature: Feature, kind: number, threshold: number): number {
    const key = feature.table ?? `${feature.column} ${feature.entry}`;
    if (!this.#featureNumbers.has(key)) this.#featureNumbers.set(key, this.#features.push(feature) - 1);
    const question = 4 * (this.#featureNumbers.get(key) as number) + kind;
    this.#questionNumbers[question] ??= new Map();
    const known = this.#questionNumbers[question];
    if (!known.has(threshold)) {
      known.set(threshold, this.#questions.push(question) - 1);
      this.#thresholds.push(threshold);
    }
    return known.get(threshold) as number;
  }

  addSplit(question: number, leaf: number): void {
    this.#splits.push(question * MOST_LEAVES + leaf);
  }

  /** Ends the tree that the last splits belong to. */
  addLeaves(values: Float32Array, covers: Float32Array, factor = 1): void {
    for (let at = 0; at < values.length; at++) this.#values.push(factor * values[at]);
    for (let at = 0; at < covers.length; at++) this.#covers.push(covers[at]);
    this.#starts.push(this.#splits.length);
  }

  build(base: Float64Array, unit: number): Forest {
    return {
      features: this.#features,
      questions: new Int32Array(this.#questions),
      thresholds: new Float64Array(this.#thresholds),
      starts: new Int32Array(this.#starts),
      splits: new Int32Array(this.#splits),
      values: new Float32Array(this.#values),
      covers: new Float32Array(this.#covers),
      base,
      unit,
    };
  }
}

/** The forest of the first trees. */
export function firstTrees(forest: Forest, count: number): Forest {
  const { starts, splits, values, covers, base } = forest;
  const leaves = starts[count] + count;
  return {
    ...forest,
    starts: starts.subarray(0, count + 1),
    splits: splits.subarray(0, starts[count]),
    values: values.subarray(0, leaves * base.length),
    covers: covers.subarray(0, leaves),
  };
}

/**
 * One forest whose outputs are the sum of each forest's times its share. All must take the same columns. A tree's
 * values are also multiplied by `factorOf` its place, and it is left out where that is 0.
 */
export function mergeForests(
  forests: readonly Forest[],
  shares: readonly number[],
  factorOf = (_tree: number): number => 1,
): Forest {
  const builder = new ForestBuilder();
  const base = new Float64Array(forests[0].base.length);
  for (const [at, forest] of forests.entries()) {
    const { features, starts, splits, thresholds, values, covers } = forest;
    const numbers = new Int32Array(forest.questions.length).fill(-1);
    const numberOf = (own: number): number => {
      const question = forest.questions[own];
      if (numbers[own] < 0) numbers[own] = builder.question(features[question >> 2], question & 3, thresholds[own]);
      return numbers[own];
    };
    for (let tree = 0; tree < treeCount(forest); tree++) {
      if (factorOf(tree) === 0) continue;
      for (const split of splits.subarray(starts[tree], starts[tree + 1]))
        builder.addSplit(numberOf(split >> 8), split & 255);
      const [first, end] = [starts[tree] + tree, starts[tree + 1] + tree + 1];
      const factor = (factorOf(tree) * shares[at] * forest.unit) / forests[0].unit;
      builder.addLeaves(values.subarray(first * base.length, end * base.length), covers.subarray(first, end), factor);
    }
    for (const [output, value] of forest.base.entries()) base[output] += shares[at] * value;
  }
  return builder.build(base, forests[0].unit);
}

/** With its leaves' numbers rounded, so that they take half the room in a file. */
export const coarsened = (forest: Forest): Forest => ({
  ...forest,
  values: forest.values.map(toBfloat16),
  covers: forest.covers.map(toBfloat16),
});
