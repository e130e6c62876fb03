import { type Dataset, selectRows } from '../data/dataset.ts';
import { applyPreparation, type Scale } from '../data/preparation.ts';
import { stratifiedFolds } from '../data/splits.ts';
import type { Matrix } from '../data/types.ts';
import { familyOf, type Spec } from '../families/registry.ts';
import { BaseModel } from '../model/base-model.ts';
import type { Trial } from '../model/family.ts';
import type { TrainOptions } from '../model/options.ts';
import { type Classes, prepareTraining, type TrainingSet } from '../model/training-set.ts';
import { marginsOf } from '../model/verdict.ts';
import { type MarginScores, marginScores } from './held-out-margins.ts';
import { type Metric, metricValue } from './metrics.ts';

/** A data set with its classes worked out, as tasks get it. */
export interface TaskData extends Classes {
  data: Dataset;
}

export function selectTaskRows({ data, classes, index }: TaskData, rows: Int32Array): TaskData {
  return { data: selectRows(data, rows), classes, index: rows.map((row) => index[row]) };
}

/** Try some candidates that share their work on one fold of a cross-validation. */
export interface FoldTask {
  kind: 'fold';
  dataset: number;
  specs: Spec[];
  /** Train each in full, probabilities and all, rather than try them together. */
  inFull?: boolean;
  fold: number;
  folds: number;
  metric: Metric;
  /** The index of the class that F1 is about. */
  positive?: number;
  seed: number;
}

export interface Measured extends MarginScores {
  value: number;
  accuracy: number;
  /** The balanced accuracy. */
  balanced: number;
  /** The classes that some row was predicted as, by index. */
  claimed: number[];
  converged: boolean;
}

export type FoldScore = Measured | { failure: string };

interface PreparedFold {
  key: string;
  set: TrainingSet;
  test: TaskData;
  heldOut: Matrix;
}

const lastFolds = new WeakMap<TaskData, PreparedFold>();

/** Preparation is fitted on the fold's training rows alone. */
function prepareFold(whole: TaskData, { fold, folds, seed }: FoldTask, scale: Scale): PreparedFold {
  const key = [fold, folds, seed, scale].join();
  const last = lastFolds.get(whole);
  if (last?.key === key) return last;
  lastFolds.delete(whole);
  const split = stratifiedFolds(whole.index, folds, seed)[fold];
  const [train, test] = [selectTaskRows(whole, split.train), selectTaskRows(whole, split.test)];
  const set = prepareTraining(train.data, scale, train);
  const prepared = { key, set, test, heldOut: applyPreparation(set.preparation, test.data).matrix };
  lastFolds.set(whole, prepared);
  return prepared;
}

export async function runFoldTask(task: FoldTask, whole: TaskData, options: TrainOptions): Promise<FoldScore[]> {
  const { specs, metric, positive, seed } = task;
  const family = familyOf(specs[0].model);
  const { set, test, heldOut } = prepareFold(whole, task, family.scale(specs[0]));
  const seeded = { ...options, seed };
  const tryInFull = async (spec: Spec): Promise<Trial> => {
    const model = await family.train(spec, set, seeded);
    return { verdict: await BaseModel.verdictOf(model, test.data, options), converged: model.fit.converged };
  };
  const trials = await (task.inFull ? Promise.all(specs.map(tryInFull)) : family.tryOut(specs, set, heldOut, seeded));
  return trials.map((trial) => {
    if ('failure' in trial) return trial;
    const { predicted, scores } = trial.verdict;
    const outcome = {
      predicted,
      scores,
      classCount: whole.classes.length,
      truth: test.index,
      weights: test.data.weights,
      positive,
    };
    const [accuracy, balanced] = [metricValue('accuracy', outcome), metricValue('balanced-accuracy', outcome)];
    const margins = marginsOf(outcome, test.index, outcome.classCount);
    const { smoothed, normal } = marginScores(margins, outcome.weights, whole.index.length);
    const value = metric === 'accuracy' ? accuracy : metricValue(metric, outcome);
    return {
      value,
      accuracy,
      balanced,
      claimed: [...new Set(predicted)],
      smoothed,
      normal,
      converged: trial.converged,
    };
  });
}

/** Runs one data set's folds on the calling thread, as a task that tunes must. */
export async function runFoldsInTurn(
  tasks: FoldTask[],
  whole: TaskData,
  options: TrainOptions,
): Promise<FoldScore[][]> {
  const scores: FoldScore[][] = [];
  for (const task of tasks) {
    scores.push(await runFoldTask(task, whole, { ...options, onProgress: undefined }));
    options.onProgress?.({ stage: 'tuning', fraction: scores.length / tasks.length });
  }
  return scores;
}
