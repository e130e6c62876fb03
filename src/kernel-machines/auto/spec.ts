import type { Scale } from '../../data/preparation/scaling.ts';
import type { Model } from '../../model/model.ts';

/** What `auto` chose for one kernel: its name, whether it learnt a metric over all columns or a weight for each, and its ridge. */
export interface ChosenKernel {
  kernel: 'exponential' | 'laplacian';
  metric: 'full' | 'diagonal';
  ridge: number;
}

export interface Chosen {
  /** `all-points` blends a point for every different row, and `some-points` for a sample. `linear` is for words and very wide rows. */
  method: 'all-points' | 'some-points' | 'linear';
  /** How many points it stores. */
  points: number;
  /** Their scores are averaged. */
  kernels: ChosenKernel[];
}

/** The default model. It chooses its own scaling, metric and regularisation. */
export interface AutoSpec {
  model?: 'auto';
  /** By default a regression if the label is a quantity. */
  task?: 'classification' | 'regression';
  /** Makes an error on a class count this many times. The probabilities stay as they are. */
  classWeight?: 'balanced' | Readonly<Record<string, number>> | null;
  /** A classifier always has probabilities. */
  probability?: boolean;
  /** By default `blend`, or `none` for rows whose columns share one unit, as an embedding's do. */
  scale?: Scale;
  /** What a trained model chose. Training passes over it. */
  chosen?: Chosen;
}

export type FilledAutoSpec = AutoSpec & Required<Pick<AutoSpec, 'model' | 'task' | 'scale'>>;

/** What `train` gives by default. */
export type AutoModel = Model<FilledAutoSpec>;

/** Rows of more columns get a linear model. */
export const WIDEST = 2048;
