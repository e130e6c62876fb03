import type { FeatureInput } from '../data/features.ts';
import type { DataInput } from '../data/input.ts';
import type { Label } from '../data/types.ts';
import type { Model, PredictOptions } from '../model/model.ts';
import type { FilledBoostingSpec } from './spec.ts';

/** A vote, 1 for a pair's second class and −1 for its first, or a question about `prepare(x)[column]`. */
export type DecisionTree = 1 | -1 | { column: number; threshold: number; atMost: DecisionTree; above: DecisionTree };

export interface MarginsByRoundOptions extends PredictOptions {
  /** The rounds to look at, from 1 to `spec.rounds`; all of them by default. */
  rounds?: readonly number[];
}

/**
 * A trained AdaBoost, arc-gv or MDBoost. It has one output for each of `pairs`, which lies in −1..1:
 *
 *     pairScores(x)[p] = Σ step · tree(x) / Σ step, over voters[p]
 *
 * A pair without voters scores 0. Each field is a fresh copy.
 */
export interface BoostedModel extends Model<FilledBoostingSpec> {
  /** The classes that each output tells apart; it is positive for the second. One against the rest, the first is `rest`. */
  readonly pairs: [Label, Label][];
  /** For each pair, one a round. There are fewer than `spec.rounds` where `fit.notices` say that it ended early. MDBoost keeps only the trees that have weight. */
  readonly voters: { step: number; tree: DecisionTree }[][];
  /**
   * How many stumps the training rows allow, in the pair that has most: two for each gap between a column's values,
   * and the two constants. It is |H| for the margin bounds at depth 1. At depth d, take its (2ᵈ − 1)-th power.
   */
  readonly stumpCount: number;
  /** For each row, one score a pair. */
  pairScores(x: FeatureInput | DataInput, options?: PredictOptions): number[][];
  /** For each round, the `margins` that a model trained for only so many rounds would give. MDBoost has only its last. */
  marginsByRound(data: DataInput, options?: MarginsByRoundOptions): number[][];
}
