import { encodeClasses } from '../data/classes.ts';
import { type DataInput, toDataset } from '../data/dataset.ts';
import type { Spec } from '../families/registry.ts';
import { checkSeed } from '../families/train.ts';
import type { Model } from '../model/model.ts';
import type { TrainOptions } from '../model/options.ts';
import type { FoldScore, FoldTask } from './fold-task.ts';
import { type Grid, givenSpecs } from './grid.ts';
import type { Metric } from './metrics.ts';
import { runTasks } from './runner.ts';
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
  trials: TrialResult[];
  warnings: string[];
}

/** Chooses among a grid's specs by stratified cross-validation, and trains the best on all the rows. */
export async function tune(input: DataInput, grid: Grid = {}, options: TuneOptions = {}): Promise<TuneResult> {
  const protocol = { ...checkSearchOptions(options), seed: checkSeed(options.seed) };
  const given = givenSpecs(grid);
  const data = toDataset(input);
  const whole = { data, ...encodeClasses(data) };
  requireRowsPerClass(whole, 2, 'tuning');
  const runFolds = (tasks: FoldTask[]): Promise<FoldScore[][]> => runTasks('tuning', [whole], tasks, options);
  const { model, best, trials, warnings } = await search(whole, given, protocol, runFolds, options);
  const validation = { accuracy: best.accuracy, metric: protocol.metric, value: best.value };
  return { best: best.spec, model, validation, candidates: trials.length, trials, warnings };
}
