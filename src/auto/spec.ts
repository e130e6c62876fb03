import type { Scale } from '../data/preparation/scaling.ts';
import type { Model } from '../model/model.ts';

/** One of the models that `auto` blends. */
export interface ChosenMember {
  /** More kinds may join these. */
  kind: 'kernel' | 'linear';
  /** Its share of the blend. The shares sum to 1. */
  weight: number;
  /** For a kernel: how many landmarks it stores. */
  landmarks?: number;
}

export interface Chosen {
  /** The greatest weight first. */
  members: ChosenMember[];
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
