import type { Scale } from '../data/preparation/scaling.ts';
import type { Multiclass } from '../model/decoders/scheme.ts';

/** A weighted vote of small decision trees, grown one a round. */
export interface BoostingSpec {
  /**
   * `arc-gv` takes shorter steps than `adaboost` once no training row is wrong, aiming at the greatest minimum margin.
   * `mdboost` weighs all its trees again in each round, for the greatest mean margin and the least variance.
   */
  model: 'adaboost' | 'arc-gv' | 'mdboost';
  task?: 'classification';
  /** How more than two classes are told apart; `one-vs-one` by default. */
  multiclass?: Multiclass;
  /** The most trees for each two-class problem; 200 by default. */
  rounds?: number;
  /** The most questions that a tree asks of a row; 1, a stump, by default. */
  depth?: number;
  /** For `arc-gv`: also heed a minimum margin that is negative. Steps are then cut off at 1. */
  signed?: boolean;
  /** For `mdboost`: the trees' total weight, 6 by default. A greater one narrows the margins more, and fits the rows more closely. */
  D?: number;
  /** Makes each row of a class count this many times. `balanced` gives every class the same total. */
  classWeight?: 'balanced' | Readonly<Record<string, number>> | null;
  /** Also fit probabilities, on five held-out folds. Training takes about five times as long. */
  probability?: boolean;
  /** `robust` by default. It changes only the thresholds' units: with `none` they are the data's own. */
  scale?: Scale;
}

export type FilledBoostingSpec = Required<Omit<BoostingSpec, 'task' | 'signed' | 'D'>> &
  Pick<BoostingSpec, 'signed' | 'D'>;
