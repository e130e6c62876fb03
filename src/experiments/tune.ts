import { encodeClasses } from '../data/classes.ts';
import { type DataInput, toDataset } from '../data/dataset.ts';
import type { Label } from '../data/types.ts';
import type { Spec } from '../families/registry.ts';
import { checkSeed } from '../families/train.ts';
import { isWeighted } from '../model/class-weights.ts';
import type { Model } from '../model/model.ts';
import { checkOptionNames, RUN_OPTIONS, type TrainOptions } from '../model/options.ts';
import { type Baseline, baselineOf, neverPredictedWarnings } from './baseline.ts';
import { classTotals, meanOverFolds } from './cross-validation.ts';
import type { FoldScore, FoldTask, Measured, TaskData } from './fold-task.ts';
import { type Grid, givenSpecs } from './grid.ts';
import { type Metric, metricValue } from './metrics.ts';
import { runTasks, type TaskRunner } from './runner.ts';
import {
  checkGridEffects,
  checkSearchOptions,
  positiveFor,
  requireRowsPerClass,
  SEARCH_OPTIONS,
  type SearchOptions,
  search,
  type TrialResult,
} from './search.ts';

export interface TuneOptions extends SearchOptions, TrainOptions {}

export interface TuneResult {
  /** The winning spec, filled in. */
  best: Spec;
  /** That spec, trained on all the rows. */
  model: Model;
  /** What to expect of it on new rows: the metric on folds that had no part in the choice. Quote this figure. */
  estimate: { metric: Metric; value: number };
  /** What always answering one class would give: the commonest class's accuracy, and the best such value of the metric. */
  baseline: Baseline & { value: number };
  /** The class that `f1` is about; null for any other metric, and for the mean over more than two classes. */
  positive: Label | null;
  /** The winner's own means over the folds. It was chosen for them, so they are higher than it deserves. */
  validation: { accuracy: number; metric: Metric; value: number };
  /** How many specs were tried. */
  candidates: number;
  /** Every spec's means over the folds. With `probability` they are those before calibration. */
  trials: TrialResult[];
  warnings: string[];
}

function constantAnswer(
  { data: { weights }, classes, index }: TaskData,
  metric: Metric,
  positive?: number,
): TuneResult['baseline'] {
  const baseline = baselineOf(index, classes, weights);
  const predicted = new Int32Array(index.length).fill(positive ?? classes.indexOf(baseline.label));
  const outcome = {
    classCount: classes.length,
    truth: index,
    predicted,
    scores: new Float64Array(0),
    weights,
    positive,
  };
  return { ...baseline, value: metric === 'auc' ? 0.5 : metricValue(metric, outcome) };
}

/** Chooses among a grid's specs by stratified cross-validation, and trains the best on all the rows. */
export function tune(input: DataInput, grid: Grid = {}, options: TuneOptions = {}): Promise<TuneResult> {
  return tuneOn(runTasks, input, grid, options);
}

export async function tuneOn(run: TaskRunner, input: DataInput, grid: Grid, options: TuneOptions): Promise<TuneResult> {
  checkOptionNames('tune', options, [...SEARCH_OPTIONS, ...RUN_OPTIONS]);
  const checked = { ...checkSearchOptions(options), seed: checkSeed(options.seed) };
  const given = givenSpecs(grid);
  const data = toDataset(input);
  const whole = { data, ...encodeClasses(data) };
  requireRowsPerClass(whole, 2, 'tuning');
  checkGridEffects(given, whole, options);
  const protocol = { ...checked, positive: positiveFor(whole, options) };
  const { metric, positive, seed } = protocol;
  const runFolds = (tasks: FoldTask[]): Promise<FoldScore[][]> => run('tuning', [whole], tasks, options);
  const { model, best, estimate, trials, folds, warnings } = await search(whole, given, protocol, runFolds, options);
  let measured: Measured = best;
  // Such a model answers with its most probable class, which may be far from the vote that it was chosen by.
  if (best.spec.probability && !isWeighted(best.spec.classWeight ?? null)) {
    const task = { kind: 'fold' as const, dataset: 0, specs: [best.spec], inFull: true, metric, positive, seed, folds };
    const tasks = Array.from({ length: folds }, (_, fold): FoldTask => ({ ...task, fold }));
    measured = meanOverFolds((await run('validating', [whole], tasks, options)).flat()) as Measured;
  }
  const totals = classTotals(whole);
  const missed = whole.classes.filter((_, index) => totals[index] > 0 && !measured.claimed.includes(index));
  return {
    best: best.spec,
    model,
    // Calibration moves the estimate as far as it moves the winner's own score.
    estimate: { metric, value: Math.min(1, Math.max(0, estimate + (measured.value - best.value))) },
    baseline: constantAnswer(whole, metric, positive),
    positive: positive === undefined ? null : whole.classes[positive],
    validation: { accuracy: measured.accuracy, metric, value: measured.value },
    candidates: trials.length,
    trials,
    warnings: [...warnings, ...neverPredictedWarnings(missed, 'the held-out folds')],
  };
}
