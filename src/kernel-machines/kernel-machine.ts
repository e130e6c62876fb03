import type { FeatureInput } from '../data/features.ts';
import type { DataInput } from '../data/input.ts';
import type { Label } from '../data/types.ts';
import type { Model, PredictOptions } from '../model/model.ts';
import type { FilledMachineSpec } from './spec.ts';

/**
 * A trained SVM, LDM or ODM. It has one output for each of `pairs`, and with x′ = `prepare(x)`
 *
 *     pairScores(x)[p] = Σᵢ coefficients[p][i] · k(supportVectors[i], x′) + intercepts[p]
 *
 * With the linear kernel that sum is folded into `linearWeights`. Each field is a fresh copy.
 */
export interface KernelMachine extends Model<FilledMachineSpec> {
  /**
   * The classes that each output tells apart; it is positive for the second. One against the rest, the first is `rest`.
   * A regression's one pair is `lower` and `higher`.
   */
  readonly pairs: [Label, Label][];
  /** Encoded and scaled rows. Null for the linear and the precomputed kernel. */
  readonly supportVectors: number[][] | null;
  /** The support vectors' rows in the training data, from 0. Null for the linear kernel. */
  readonly supportIndices: number[] | null;
  /** For each pair, one a support vector. Null for the linear kernel. */
  readonly coefficients: number[][] | null;
  /** One a pair. */
  readonly intercepts: number[];
  /** For each row, one score a pair. */
  pairScores(x: FeatureInput | DataInput, options?: PredictOptions): number[][];
}
