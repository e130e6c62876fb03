import { encodeClasses } from '../data/classes.ts';
import { type DataInput, toDataset } from '../data/dataset.ts';
import type { Spec } from '../families/registry.ts';
import { checkSeed } from '../families/train.ts';
import type { Model } from '../model/model.ts';
import type { TrainOptions } from '../model/options.ts';
import { meanOverFolds } from './cross-validation.ts';
import type { FoldScore, FoldTask, Measured } from './fold-task.ts';
import { type Grid, givenSpecs } from './grid.ts';
import type { Metric } from './metrics.ts';
import { runTasks, type TaskRunner } from './runner.ts';
import { checkSearchOptions, requireRowsPerClass, type SearchOptions, search, type TrialResult } from './search.ts';

export interface TuneOptions extends SearchOptions, TrainOptions {}

export interface TuneResult {
  /** The winning spec, filled in. */
  best: Spec;
  /** That spec, trained on all the rows. */
  model: Model;
  /** Its means over the folds. They flatter it a little, since it was chosen by them. */
  validation: { accuracy: number; metric: Metric; value: number };
  /** How many specs were tried. */
  candidates: number;
  /** Every spec's means over the folds. With `probability` they are those before calibration. */
  trials: TrialResult[];
  warnings: string[];
}

/** Chooses among a grid's specs by stratified cross-validation, and trains the best on all the rows. */
export function tune(input: DataInput, grid: Grid = {}, options: TuneOptions = {}): Promise<TuneResult> {
  return tuneOn(runTasks, input, grid, options);
}

export async function tuneOn(run: TaskRunner, input: DataInput, grid: Grid, options: TuneOptions): Promise<TuneResult> {
  const protocol = { ...checkSearchOptions(options), seed: checkSeed(options.seed) };
  const given = givenSpecs(grid);
  const data = toDataset(input);
  const whole = { data, ...encodeClasses(data) };
  requireRowsPerClass(whole, 2, 'tuning');
  const runFolds = (tasks: FoldTask[]): Promise<FoldScore[][]> => run('tuning', [whole], tasks, options);
  const { model, best, trials, folds, warnings } = await search(whole, given, protocol, runFolds, options);
  let measured: { accuracy: number; value: number } = best;
  // A calibrated model answers with its most probable class, which may be far from the vote that it was chosen by.
  if (best.spec.probability) {
    const { metric, seed } = protocol;
    const tasks = Array.from(
      { length: folds },
      (_, fold): FoldTask => ({
        kind: 'fold',
        dataset: 0,
        specs: [best.spec],
        inFull: true,
        metric,
        seed,
        fold,
        folds,
      }),
    );
    const scores = await run('validating', [whole], tasks, options);
    measured = meanOverFolds(scores.flat()) as Measured;
  }
  const validation = { accuracy: measured.accuracy, metric: protocol.metric, value: measured.value };
  return { best: best.spec, model, validation, candidates: trials.length, trials, warnings };
}
