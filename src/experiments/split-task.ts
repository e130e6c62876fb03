import { deriveSeed } from '../data/random.ts';
import { stratifiedSplit } from '../data/splits.ts';
import type { Spec } from '../families/registry.ts';
import type { TrainOptions } from '../model/options.ts';
import type { ModelResult } from './comparison-result.ts';
import { assessOutcome, evaluate } from './evaluation.ts';
import { type FoldScore, type FoldTask, runFoldTask, selectTaskRows, type TaskData } from './fold-task.ts';
import { type Metric, metricValue } from './metrics.ts';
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
  seed: number;
}

export interface SplitScore {
  value: number;
  accuracy: number;
  warnings: string[];
  notices: readonly string[];
  /** For the first split only. */
  detail?: ModelResult['firstSplit'];
}

/** The split and its folds depend on the seed and the repeat alone, so every model meets the same ones. */
export async function runSplitTask(task: SplitTask, whole: TaskData, options: TrainOptions): Promise<SplitScore> {
  const { given, repeat, testFraction, folds, metric } = task;
  const seed = deriveSeed(task.seed, repeat);
  const split = stratifiedSplit(whole.index, testFraction, seed);
  const [train, test] = [selectTaskRows(whole, split.train), selectTaskRows(whole, split.test)];
  const quiet = { ...options, onProgress: undefined };
  const inTurn = async (tasks: FoldTask[]): Promise<FoldScore[][]> => {
    const scores: FoldScore[][] = [];
    for (const fold of tasks) {
      scores.push(await runFoldTask(fold, train, quiet));
      options.onProgress?.({ stage: 'tuning', fraction: scores.length / tasks.length });
    }
    return scores;
  };
  const { model, warnings } = await search(train, given, { folds, metric, seed }, inTurn, quiet);
  const tested = await evaluate(model, test.data, options);
  const score = {
    value: metricValue(metric, tested),
    accuracy: metricValue('accuracy', tested),
    warnings,
    notices: [],
  };
  if (repeat > 0) return score;
  const trained = assessOutcome(task.model, model, await evaluate(model, train.data, options));
  const majority = whole.classes.indexOf(trained.baseline.label);
  const detail = { train: trained, test: assessOutcome(task.model, model, tested, majority) };
  return { ...score, notices: model.fit.notices, detail };
}
