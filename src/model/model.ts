import type { FeatureInput } from '../data/features.ts';
import type { DataInput } from '../data/input.ts';
import type { ColumnSchema } from '../data/schema/schema.ts';
import type { Label } from '../data/types.ts';
import type { Metadata } from './metadata.ts';
import type { TaskName } from './targets.ts';

export interface PredictOptions {
  /** Hears of imputed values and of categories that training never saw. */
  onNotice?: (message: string) => void;
  /** Refuse a gap where training had none, a category that the model does not know, and a number far outside the training range. */
  strict?: boolean;
}

export interface AsyncPredictOptions extends PredictOptions {
  /** How many threads to use; all cores by default. The result does not depend on it. */
  threads?: number;
  signal?: AbortSignal;
}

/** For this package's own use: a model may leave its probabilities out. */
export type ScoringOptions = AsyncPredictOptions & { scoresOnly?: boolean };

/** A linear score over the encoded and scaled columns. */
export interface LinearWeights {
  /** The score is positive for the second. One against the rest, the first is `rest`. A regression's are `lower` and `higher`. */
  classes: [Label, Label];
  /** One for each of the model's `featureNames`. */
  weights: number[];
  intercept: number;
}

/** What an approximate solver costs in accuracy, measured on a sample small enough to solve exactly too. */
export interface Approximation {
  readonly trainingRows: number;
  readonly testRows: number;
  readonly accuracy: number;
  readonly exactAccuracy: number;
}

/** The methods that train kernel machines. docs/explanations/kernel-machines.md says when each runs. */
export type SolverMethod = 'descent' | 'elimination' | 'interior-point' | 'newton' | 'active-set' | 'averaged-sgd';

/**
 * Why a method ended. It `converged`; or it was too `slow`, `stalled`, `diverged` on a kernel that is not positive
 * definite, proved two classes `inseparable`, or rested on kernel values too `imprecise` to certify anything.
 */
export type SolverStop = 'converged' | 'slow' | 'stalled' | 'diverged' | 'inseparable' | 'imprecise';

/** What to expect of a model on new rows, from `rows` that had no part in its choices. */
export interface Estimate {
  readonly metric: 'accuracy' | 'r2' | 'micro-f1';
  /** Where the rows have groups, it is for new groups. */
  readonly value: number;
  readonly rows: number;
  /** Where the rows are in order of time: it is for rows that come after the training period. */
  readonly isForLaterRows?: boolean;
  /** Where groups have offsets: the same, for new rows of the groups that training saw. */
  readonly knownGroups?: number;
}

/** How training ended. A field is null where a family has no such thing. */
export interface FitSummary {
  /** The primal objective, summed over a classifier's two-class problems. A regression's is on the scaled target. */
  readonly objective: number | null;
  /** The relative duality gap, the worst of the problems. */
  readonly gap: number | null;
  readonly converged: boolean;
  /** How many training rows have a non-zero coefficient. */
  readonly supportVectors: number | null;
  /** What went wrong, with advice. Never empty when `converged` is false. */
  readonly warnings: readonly string[];
  /** What preparation did to the data: imputed values, columns left out. */
  readonly notices: readonly string[];
  /** For a kernel machine: the method that ended the problem with the worst gap, and why. */
  readonly solver?: { readonly method: SolverMethod; readonly stop: SolverStop };
  /** For `auto`; null where no rows could be held out. */
  readonly estimate?: Estimate | null;
  /** For a detector: what is subtracted from f(x) to give a row's score. */
  readonly threshold?: number;
  /** For a classifier with `solver: 'nystrom'`, whose `objective` and `gap` are those of the approximate problem. */
  readonly approximation?: Approximation;
  /** For a net, whose `objective` is the mean training loss of the epoch that was kept. Epochs count from 1. */
  readonly net?: { readonly engine: string; readonly bestEpoch: number; readonly validationError: number | null };
}

/** The rule of a model that was trained with `cost`. */
export interface Decision {
  /** It is the answer wherever its probability is at least `threshold`; for a model without probabilities, its score. */
  readonly positive: Label;
  readonly threshold: number;
  readonly cost: Readonly<Record<string, number>>;
}

/** A trained model. It never changes. */
export interface Model<Spec = { readonly model: string }> {
  /** What was trained, with every default filled in. */
  readonly spec: Readonly<Spec>;
  readonly task: TaskName | 'tags';
  /** The labels, sorted; numbers by value. A detector's are `anomaly` and `normal`, a regression has none, and a model of tags lists its tags. */
  readonly classes: readonly Label[];
  /** What each column of the training table was taken for, and why. It is empty where training had a matrix. */
  readonly schema: readonly ColumnSchema[];
  /** The columns after encoding: a text column `colour` becomes `colour=red`, `colour=blue` and so on. */
  readonly featureNames: readonly string[];
  readonly fit: FitSummary;
  /** Null unless it was trained with `cost`. */
  readonly decision: Decision | null;
  /** What was given as `metadata` to `train`, `tune` or `saveModel`; else empty. */
  readonly metadata: Metadata;
  /** ‖w‖ of a two-class kernel machine, else null. A margin divided by it is a distance. */
  readonly weightNorm: number | null;
  /** A linear model's weights, one entry for each of its scores; null for any other model. */
  readonly linearWeights: LinearWeights[] | null;

  /** The rows as the model sees them, encoded and scaled: one number for each of `featureNames`. */
  prepare(x: FeatureInput | DataInput, options?: PredictOptions): number[][];
  /** One label a row; for a regression, one value. */
  predict(x: FeatureInput | DataInput, options?: PredictOptions): Label[];
  /** With two classes one number a row, positive for the second class. With more, one number a class: write `scores<number[]>(x)`. A regression's are its values. */
  scores<Score extends number | number[] = number>(x: FeatureInput | DataInput, options?: PredictOptions): Score[];
  /** How far each row lies on the right side of the boundary; 0 or less is an error. For a regression, its label less its value. */
  margins(data: FeatureInput | DataInput, options?: PredictOptions): number[];
  /** One probability a class for each row. Needs a model trained with `probability: true`. */
  probabilities(x: FeatureInput | DataInput, options?: PredictOptions): number[][];
  /** `predict` on threads, leaving the event loop free. */
  predictAsync(x: FeatureInput | DataInput, options?: AsyncPredictOptions): Promise<Label[]>;
  /** `scores` on threads, leaving the event loop free. */
  scoresAsync<Score extends number | number[] = number>(
    x: FeatureInput | DataInput,
    options?: AsyncPredictOptions,
  ): Promise<Score[]>;
  /** The stored form, with its arrays as base64. `JSON.stringify(model)` calls it. */
  toJSON(): object;
  /** The stored form, with its arrays raw, in the safetensors layout. */
  toBytes(): Uint8Array;
}

/** A model that gives each row a number. */
export interface Regressor<Spec = { readonly model: string }> extends Model<Spec> {
  readonly task: 'regression';
  predict(x: FeatureInput | DataInput, options?: PredictOptions): number[];
  predictAsync(x: FeatureInput | DataInput, options?: AsyncPredictOptions): Promise<number[]>;
}

/** A model that tells whether a row is like its training rows. A negative score is an anomaly. */
export interface Detector<Spec = { readonly model: string }> extends Model<Spec> {
  readonly task: 'anomaly';
  predict(x: FeatureInput | DataInput, options?: PredictOptions): ('anomaly' | 'normal')[];
}
