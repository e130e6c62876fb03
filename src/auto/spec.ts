import type { Scale } from '../data/preparation/scaling.ts';
import type { Transform } from '../model/logarithms.ts';
import type { Model } from '../model/model.ts';

/** One of the models that `auto` blends. */
export interface ChosenMember {
  /** More kinds may join these. */
  kind: 'trees' | 'kernel' | 'additive' | 'linear';
  /** Its share of the blend. The shares sum to 1. */
  weight: number;
  /** For a kernel: how many landmarks it stores. */
  landmarks?: number;
  /** For trees: how many there are. */
  rounds?: number;
}

export interface Chosen {
  /** The greatest weight first. */
  members: ChosenMember[];
  /** For a regression: whether the members fit the label or its logarithm. */
  transform?: 'none' | 'log';
  /** For a regression: whether a trend in time is carried on. */
  trend?: boolean;
}

export type Effort = 'quick' | 'normal' | 'best';

/** The default model: a blend of trees, kernels and simpler models, weighted by how they do on held-out rows. */
export interface AutoSpec {
  model?: 'auto';
  /** By default a regression if the label is a quantity. */
  task?: 'classification' | 'regression';
  /** For a regression: `log` fits the label's logarithm, and `auto` does so if that is better on held-out rows. Answers stay in the label's units. By default `auto`. */
  transform?: Transform;
  /** How much work to spend: `quick` is for a first look, and `best` for when minutes do not matter. By default `normal`. */
  effort?: Effort;
  /** Columns of numbers along which the answer may only rise, or only fall. For a quantity or two classes. The blend is then of trees alone. */
  monotone?: Readonly<Record<string, 'increasing' | 'decreasing'>> | null;
  /** Makes an error on a class count this many times. The probabilities stay as they are. */
  classWeight?: 'balanced' | Readonly<Record<string, number>> | null;
  /** A classifier always has probabilities. */
  probability?: boolean;
  /** By default `blend`, or `none` for rows whose columns share one unit, as an embedding's do. */
  scale?: Scale;
  /** What a trained model chose. Training passes over it. */
  chosen?: Chosen;
}

export type FilledAutoSpec = AutoSpec & Required<Pick<AutoSpec, 'model' | 'task' | 'effort' | 'scale'>>;

/** What `train` gives by default. */
export type AutoModel = Model<FilledAutoSpec>;

/** Rows of more columns get a linear model. */
export const WIDEST = 2048;
