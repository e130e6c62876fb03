import * as z from 'zod/mini';
import type { Scale } from '../data/preparation/scaling.ts';
import { PreparedRows, type Views } from '../data/preparation/views.ts';
import { familyOf, type Spec } from '../families/registry.ts';
import type { Trial } from '../model/family.ts';
import { internalsOf } from '../model/internals.ts';
import type { Measure, Outcome } from '../model/metrics.ts';
import { metricFacts, metricValue } from '../model/metrics.ts';
import type { TrainOptions } from '../model/options.ts';
import type { Predictions } from '../model/predictions.ts';
import { marginsOf } from '../model/predictions.ts';
import type { ValueOutcome } from '../model/regression-errors.ts';
import { momentsOf } from '../model/regression-errors.ts';
import type { Labelled, Values } from '../model/targets.ts';
import { prepareTraining, type TrainingSet } from '../model/training-set.ts';
import { type MarginScores, marginScores } from './held-out-margins.ts';
import type { Task, TaskData, TaskKind } from './task.ts';
import { selectTaskRows, splitterOf } from './task.ts';
import { FIELDS, listOf } from './task-fields.ts';

/** Try some candidates that share their work on one fold of a cross-validation. */
export interface FoldTask extends Task<FoldScore[]> {
  kind: 'fold';
  specs: Spec[];
  /** Train each in full, probabilities and all, rather than try them together. */
  inFull?: boolean;
  fold: number;
  folds: number;
  metric: Measure;
  /** The index of the class that F1 is about. */
  positive?: number;
}

/** What only a classifier has. */
export interface ClassScores extends MarginScores {
  accuracy: number;
  /** The balanced accuracy. */
  balanced: number;
  /** The classes that some row was predicted as, by index. */
  claimed: number[];
}

export interface Measured extends Partial<ClassScores> {
  /** The metric, with its sign turned where less is better. */
  value: number;
  converged: boolean;
}

export type FoldScore = Measured | { failure: string };

export interface PreparedFold {
  key: string;
  testRows: Int32Array;
  set: TrainingSet<Labelled>;
  test: TaskData<Labelled>;
  heldOut: Views;
}

const lastFolds = new WeakMap<TaskData<Labelled>, PreparedFold>();

/** Preparation is fitted on the fold's training rows alone. */
export function prepareFold(
  whole: TaskData<Labelled>,
  { fold, folds, seed }: Pick<FoldTask, 'fold' | 'folds' | 'seed'>,
  scale: Scale,
): PreparedFold {
  const key = [fold, folds, seed, scale].join();
  const last = lastFolds.get(whole);
  if (last?.key === key) return last;
  lastFolds.delete(whole);
  const split = (whole.folds ?? splitterOf(whole).folds(folds, seed))[fold];
  const [train, test] = [split.train, split.test].map((rows) => selectTaskRows<Labelled>(whole, rows));
  const set = prepareTraining<Labelled>(train.data, scale, train);
  const prepared = {
    key,
    testRows: split.test,
    set,
    test,
    heldOut: new PreparedRows(set.preparation, test.data),
  };
  lastFolds.set(whole, prepared);
  return prepared;
}

/** A model's predictions for some of the rows of `whole`, beside their targets. */
export function outcomeOf(
  { predicted, scores, probabilities }: Predictions,
  test: TaskData<Labelled>,
  whole: TaskData<Labelled>,
  positive?: number,
): Outcome | ValueOutcome {
  const { weights } = test.data;
  if (test.task === 'classification')
    return {
      predicted,
      scores,
      probabilities,
      classes: test.classes,
      classCount: test.classes.length,
      truth: test.classIndex,
      weights,
      positive,
    };
  // A few rows' own variance would make R² erratic.
  const { variance } = momentsOf((whole as Values).values, whole.data.weights);
  return { scores, values: test.values, weights, variance };
}

function classScoresOf(outcome: Outcome, pooledRows: number): ClassScores {
  return {
    accuracy: metricValue('accuracy', outcome),
    balanced: metricValue('balanced-accuracy', outcome),
    claimed: [...new Set(outcome.predicted)],
    ...marginScores(marginsOf(outcome, outcome.truth, outcome.classCount), outcome.weights, pooledRows),
  };
}

async function runFoldTask(task: FoldTask, whole: TaskData<Labelled>, options: TrainOptions): Promise<FoldScore[]> {
  const { specs, metric, positive, seed } = task;
  const family = familyOf(specs[0].model);
  const { set, test, heldOut } = prepareFold(whole, task, family.scale(specs[0], whole.data));
  const seeded = { ...options, seed };
  const tryInFull = async (spec: Spec): Promise<Trial> => {
    const model = await family.train(spec, set, seeded);
    return { predictions: await internalsOf(model).predictions(test.data, options), converged: model.fit.converged };
  };
  const wantsProbabilities =
    typeof metric === 'function' ? specs[0].probability : metricFacts(metric).needsProbabilities;
  const trials = await (task.inFull || wantsProbabilities
    ? Promise.all(specs.map(tryInFull))
    : family.tryOut(specs, set, heldOut, seeded));
  return trials.map((trial) => {
    if ('failure' in trial) return trial;
    const outcome = outcomeOf(trial.predictions, test, whole, positive);
    const ofClasses = 'truth' in outcome ? classScoresOf(outcome, whole.data.x.shape[0]) : undefined;
    return { value: metricFacts(metric).sign * metricValue(metric, outcome), ...ofClasses, converged: trial.converged };
  });
}

/** Runs one data set's folds on the calling thread, as a task that tunes must. */
export async function runFoldsInTurn(
  tasks: FoldTask[],
  whole: TaskData<Labelled>,
  options: TrainOptions,
): Promise<FoldScore[][]> {
  const scores: FoldScore[][] = [];
  for (const task of tasks) {
    scores.push(await runFoldTask(task, whole, { ...options, onProgress: undefined }));
    options.onProgress?.({ stage: 'tuning', fraction: scores.length / tasks.length });
  }
  return scores;
}

export const foldKind: TaskKind<FoldTask> = {
  shape: {
    specs: listOf(FIELDS.spec),
    inFull: z.optional(z.boolean()),
    fold: FIELDS.count,
    folds: FIELDS.count,
    metric: FIELDS.metric,
    positive: z.optional(FIELDS.count),
  },
  takesValues: true,
  run: runFoldTask,
};
