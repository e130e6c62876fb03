import { scaled, sum } from '../base/vectors.ts';
import type { FileOptions } from '../data/formats/options.ts';
import { type DataInput, openInput, type TableInput } from '../data/input.ts';
import type { Label } from '../data/types.ts';
import { inBackground } from '../families/background.ts';
import type { KeepOptions } from '../families/final-fit.ts';
import { KEEP_OPTIONS } from '../families/final-fit.ts';
import type { Spec } from '../families/registry.ts';
import { checkSeed } from '../families/train.ts';
import { neverPredictedWarnings } from '../model/baseline.ts';
import { isWeighted } from '../model/class-weights.ts';
import { checkMetadata } from '../model/metadata.ts';
import type { Measure, MetricName } from '../model/metrics.ts';
import { metricFacts, metricName, metricValue } from '../model/metrics.ts';
import { checkOptionNames, RUN_OPTIONS, type TrainOptions } from '../model/options.ts';
import { emptyPredictions } from '../model/predictions.ts';
import type { Labelled } from '../model/targets.ts';
import { classesOf } from '../model/targets.ts';
import type { Answering, DataWith, OnlyKeys } from '../model/typed.ts';
import type { ByTask, LabelledTask } from './by-task.ts';
import { baselineFor } from './by-task.ts';
import { classTotals, meanOverFolds } from './cross-validation.ts';
import type { FoldScore, FoldTask, Measured } from './fold-task.ts';
import { outcomeOf } from './fold-task.ts';
import type { BestOf } from './grid.ts';
import { type Grid, givenSpecs } from './grid.ts';
import { localRunner, type TaskRunner } from './runner.ts';
import {
  checkGridEffects,
  checkSearchOptions,
  labelledFor,
  positiveFor,
  requireRows,
  SEARCH_OPTIONS,
  type SearchOptions,
  search,
  type TrialResult,
} from './search.ts';
import type { Folds } from './splits.ts';
import { withFolds } from './splits.ts';
import type { TaskData } from './task.ts';
import { SELECTION_TASKS } from './tasks.ts';

export interface TuneOptions extends Omit<SearchOptions, 'folds'>, TrainOptions, KeepOptions {
  /** How many folds to validate on, 5 by default; or your own. */
  folds?: Folds;
}

export interface TuneResult<Task extends LabelledTask = 'classification', Best = Spec, Class extends Label = Label> {
  /** The winning spec, filled in. */
  best: Best;
  /** That spec, trained on all the rows. */
  model: Answering<ByTask[Task]['model'], Class>;
  /** What to expect of it on new rows: the metric on folds that had no part in the choice. Quote this figure. */
  estimate: { metric: MetricName; value: number };
  /** What always giving the commonest class or the mean would score, and the best value of the metric for any one class. */
  baseline: ByTask[Task]['baseline'] & { value: number };
  /** The class that `f1` is about; null for any other metric, and for the mean over more than two classes. */
  positive: Label | null;
  /** The winner's own means over the folds. It was chosen for them, so they are higher than it deserves. */
  validation: { accuracy: ByTask[Task]['accuracy']; metric: MetricName; value: number };
  /** How many specs were tried. */
  candidates: number;
  /** Every spec's means over the folds. With `probability` they are those before calibration. */
  trials: TrialResult[];
  warnings: string[];
}

function constantAnswer(
  whole: TaskData<Labelled>,
  metric: Measure,
  positive?: number,
): TuneResult<LabelledTask>['baseline'] {
  const baseline = baselineFor(whole);
  const rows = whole.data.x.shape[0];
  if ('mean' in baseline) {
    const means = { predicted: new Int32Array(rows), scores: new Float64Array(rows).fill(baseline.mean) };
    const own = (): number => metricValue(metric, outcomeOf(means, whole, whole));
    return { ...baseline, value: metric === 'r2' ? baseline.r2 : own() };
  }
  const answer = positive ?? classesOf(whole).indexOf(baseline.label);
  const totals = Float64Array.from(classTotals(whole as TaskData));
  const shares = scaled(totals, 1 / sum(totals));
  const predictions = emptyPredictions(rows, shares.length, true);
  predictions.predicted.fill(answer);
  for (let row = 0; row < rows; row++) predictions.probabilities?.set(shares, row * shares.length);
  return { ...baseline, value: metricValue(metric, outcomeOf(predictions, whole, whole, positive)) };
}

function missedClasses(whole: TaskData<Labelled>, { claimed = [] }: Measured): Label[] {
  if (whole.task === 'regression') return [];
  const totals = classTotals(whole);
  return whole.classes.filter((_, index) => totals[index] > 0 && !claimed.includes(index));
}

/**
 * Chooses among a grid's specs by cross-validation, and trains the best on all the rows. The result has a regression's
 * type where the grid names that task.
 */
export function tune<
  const Given extends Grid & FileOptions & OnlyKeys<Given, Grid | FileOptions> = { model: 'ldm' },
  Class extends Label = Label,
>(
  input: DataWith<Class> | TableInput,
  grid?: Given,
  options?: TuneOptions,
): Promise<TuneResult<Given extends { task: 'regression' } ? 'regression' : 'classification', BestOf<Given>, Class>>;
export function tune(
  input: DataInput | TableInput,
  grid: Grid = {},
  options: TuneOptions = {},
): Promise<TuneResult<LabelledTask>> {
  return tuneOn(localRunner(SELECTION_TASKS), input, grid, options);
}

export async function tuneOn(
  run: TaskRunner,
  input: DataInput | TableInput,
  gridAndOptions: Grid,
  asked: TuneOptions,
): Promise<TuneResult<LabelledTask>> {
  checkOptionNames('tune', asked, [...SEARCH_OPTIONS, ...KEEP_OPTIONS, ...RUN_OPTIONS]);
  checkMetadata(asked.metadata);
  const [data, grid] = await openInput(input, gridAndOptions);
  const given = givenSpecs(grid);
  if (asked.background) return inBackground<TuneResult<LabelledTask>>('tune', data, grid, asked);
  const { whole, folds: count } = withFolds(labelledFor(given, data, asked), asked.folds);
  const options = { ...asked, folds: count };
  const checked = { ...checkSearchOptions(options, whole.task), seed: checkSeed(options.seed) };
  requireRows(whole, 2, 'tuning');
  checkGridEffects(given, whole, options);
  const protocol = { ...checked, positive: positiveFor(whole, options) };
  const { metric, positive, seed } = protocol;
  const runFolds = (tasks: FoldTask[]): Promise<FoldScore[][]> => run('tuning', [whole], tasks, options);
  const { model, best, estimate, trials, folds, warnings } = await search(whole, given, protocol, runFolds, options);

  let measured: Measured = best;
  // Such a model answers with its most probable class, which may be far from the vote that it was chosen by.
  const sawProbabilities = typeof metric === 'function' || metricFacts(metric).needsProbabilities;
  if (best.spec.probability && !sawProbabilities && !isWeighted(best.spec.classWeight ?? null)) {
    const task = { kind: 'fold' as const, dataset: 0, specs: [best.spec], inFull: true, metric, positive, seed, folds };
    const tasks = Array.from({ length: folds }, (_, fold): FoldTask => ({ ...task, fold }));
    measured = meanOverFolds((await run('validating', [whole], tasks, options)).flat()) as Measured;
  }
  const { sign } = metricFacts(metric);
  // Calibration moves the estimate as far as it moves the winner's own score.
  const moved = measured === best ? estimate : Math.min(1, Math.max(0, estimate + (measured.value - best.value)));
  return {
    best: best.spec,
    model,
    estimate: { metric: metricName(metric), value: sign * moved },
    baseline: constantAnswer(whole, metric, positive),
    positive: classesOf(whole)[positive ?? -1] ?? null,
    validation: { accuracy: measured.accuracy ?? null, metric: metricName(metric), value: sign * measured.value },
    candidates: trials.length,
    trials,
    warnings: [...warnings, ...neverPredictedWarnings(missedClasses(whole, measured), 'the held-out folds')],
  };
}
