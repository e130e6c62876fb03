import { type Dataset, selectRows } from '../data/dataset.ts';
import { applyPreparation } from '../data/preparation.ts';
import { stratifiedFolds } from '../data/splits.ts';
import { familyOf, type Spec } from '../families/registry.ts';
import { BaseModel } from '../model/base-model.ts';
import type { Trial } from '../model/family.ts';
import type { TrainOptions } from '../model/options.ts';
import { type Classes, prepareTraining } from '../model/training-set.ts';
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
  seed: number;
}

export interface Measured {
  value: number;
  accuracy: number;
  converged: boolean;
}

export type FoldScore = Measured | { failure: string };

/** Preparation is fitted on the fold's training rows alone. */
export async function runFoldTask(task: FoldTask, whole: TaskData, options: TrainOptions): Promise<FoldScore[]> {
  const { specs, fold, folds, metric, seed } = task;
  const split = stratifiedFolds(whole.index, folds, seed)[fold];
  const [train, test] = [selectTaskRows(whole, split.train), selectTaskRows(whole, split.test)];
  const family = familyOf(specs[0].model);
  const set = prepareTraining(train.data, family.scale(specs[0]), train);
  const seeded = { ...options, seed };
  const tryInFull = async (spec: Spec): Promise<Trial> => {
    const model = await family.train(spec, set, seeded);
    return { verdict: await BaseModel.verdictOf(model, test.data, options), converged: model.fit.converged };
  };
  const trials = await (task.inFull
    ? Promise.all(specs.map(tryInFull))
    : family.tryOut(specs, set, applyPreparation(set.preparation, test.data).matrix, seeded));
  return trials.map((trial) => {
    if ('failure' in trial) return trial;
    const outcome = {
      ...trial.verdict,
      classCount: whole.classes.length,
      truth: test.index,
      weights: test.data.weights,
    };
    const accuracy = metricValue('accuracy', outcome);
    return {
      value: metric === 'accuracy' ? accuracy : metricValue(metric, outcome),
      accuracy,
      converged: trial.converged,
    };
  });
}
