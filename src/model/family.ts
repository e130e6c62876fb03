import type { Classes } from '../data/classes.ts';
import type { Dataset } from '../data/dataset.ts';
import type { Scale } from '../data/preparation/scaling.ts';
import type { Views } from '../data/preparation/views.ts';
import type { Model } from './model.ts';
import type { CheckpointStore, LoadOptions, TrainOptions } from './options.ts';
import type { Predictions } from './predictions.ts';
import type { OptionTable } from './spec-option.ts';
import type { StoredModel } from './stored.ts';
import type { Targets, TaskName } from './targets.ts';
import type { TrainingSet } from './training-set.ts';

/** One candidate's predictions for held-out rows, or why it has none. */
export type Trial = { predictions: Predictions; converged: boolean } | { failure: string };

/** All that training, loading and tuning need to know of a kind of model. */
export interface Family<Spec extends { model?: string }, Trained extends Model, Given extends Targets = Classes> {
  /** The view of the rows that it takes; `matrix` by default. */
  view?: 'matrix' | 'coded';
  options(model: string): OptionTable;
  /** The tasks that take all of a spec's options. */
  tasks(spec: Spec): TaskName[];
  check(model: string, spec: Readonly<Record<string, unknown>>): Spec;
  scale(spec: Spec, data: Dataset): Scale;
  /** Fills in every default, and drops the options that do not apply. */
  fill(spec: Spec, set: TrainingSet<Given>): Spec;
  train(spec: Spec, set: TrainingSet<Given>, options: TrainOptions): Promise<Trained>;
  load(spec: Spec, stored: StoredModel, options: LoadOptions): Trained | Promise<Trained>;
  /** The values to try for the options that `spec` leaves open, the simplest model's first. */
  defaultGrid(spec: Spec, set: TrainingSet<Given>): Record<string, number[]>;
  /** Specs with the same key can be tried together, sharing work. */
  sharingKey(spec: Spec): string;
  /** Trains on `set` and predicts `heldOut` with each of some specs that share a key. */
  tryOut(specs: Spec[], set: TrainingSet<Given>, heldOut: Views, options: TrainOptions): Promise<Trial[]>;
  /** For a family that keeps checkpoints: how the run in one prepared its rows. */
  settingsOfRun?(store: CheckpointStore): Promise<{ scale?: Scale; asPublished?: boolean }>;
}
