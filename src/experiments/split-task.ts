import { deriveSeed, shuffled } from '../data/random.ts';
import { stratifiedSplit } from '../data/splits.ts';
import type { Label } from '../data/types.ts';
import type { Spec } from '../families/registry.ts';
import type { TrainOptions } from '../model/options.ts';
import { accuracyOf } from './baseline.ts';
import type { ModelResult } from './comparison-result.ts';
import type { Choice, RunFolds } from './cross-validation.ts';
import { assessOutcome, evaluate } from './evaluation.ts';
import { runFoldsInTurn, selectTaskRows, type TaskData } from './fold-task.ts';
import { groupCount, type Resampled, resample } from './lead-test.ts';
import type { Metric } from './metrics.ts';
import { search } from './search.ts';

/** Tune one model on one random split's training rows, and test it on the rest. */
export interface SplitTask {
  kind: 'split';
  dataset: number;
  model: string;
  given: Spec[];
  repeat: number;
  testFraction: number;
  folds: number;
  metric: Metric;
  positive?: number;
  chooseBy: Choice;
  seed: number;
}

export interface SplitScore extends Resampled {
  accuracy: number;
  neverPredicted: Label[];
  warnings: string[];
  notices: readonly string[];
  /** For the first split only. */
  detail?: ModelResult['firstSplit'];
}

/** The split and its own seed depend on the run's seed and the repeat alone, so every model meets the same ones. */
export function drawSplit(
  whole: TaskData,
  testFraction: number,
  runSeed: number,
  repeat: number,
): { train: TaskData; test: TaskData; testRows: Int32Array; seed: number } {
  const seed = deriveSeed(runSeed, repeat);
  const { train, test } = stratifiedSplit(whole.index, testFraction, seed);
  return { train: selectTaskRows(whole, train), test: selectTaskRows(whole, test), testRows: test, seed };
}

export async function runSplitTask(task: SplitTask, whole: TaskData, options: TrainOptions): Promise<SplitScore> {
  const { given, repeat, testFraction, folds, metric, positive, chooseBy } = task;
  const { train, test, testRows, seed } = drawSplit(whole, testFraction, task.seed, repeat);
  const quiet = { ...options, onProgress: undefined };
  const inTurn: RunFolds = (tasks) => runFoldsInTurn(tasks, train, options);
  const { model, warnings } = await search(train, given, { folds, metric, positive, chooseBy, seed }, inTurn, quiet);
  const tested = await evaluate(model, test.data, options);
  const { accuracy, neverPredicted } = accuracyOf(tested, whole.classes);
  const [ranks, groups] = [shuffled(whole.index.length, task.seed), groupCount(whole.index.length)];
  const groupOf = testRows.map((row) => ranks[row] % groups);
  const score = {
    ...resample(metric, { ...tested, positive }, groupOf, groups),
    accuracy,
    neverPredicted,
    warnings,
    notices: [],
  };
  if (repeat > 0) return score;
  const trained = assessOutcome(task.model, model, await evaluate(model, train.data, options));
  const majority = whole.classes.indexOf(trained.baseline.label);
  const detail = { train: trained, test: assessOutcome(task.model, model, tested, majority) };
  return { ...score, notices: model.fit.notices, detail };
}
