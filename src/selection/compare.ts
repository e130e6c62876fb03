import { InputError, optionError } from '../base/errors.ts';
import { describeValue } from '../base/messages.ts';
import type { Dataset } from '../data/dataset.ts';
import { type DataInput, toDataset } from '../data/dataset.ts';
import { checkSeed } from '../families/train.ts';
import { neverPredictedWarnings } from '../model/baseline.ts';
import type { Metric } from '../model/metrics.ts';
import { METRICS } from '../model/metrics.ts';
import { checkOptionNames, RUN_OPTIONS, type TrainOptions } from '../model/options.ts';
import type { Labelled } from '../model/targets.ts';
import { classesOf } from '../model/targets.ts';
import type { LabelledTask } from './by-task.ts';
import { baselineFor } from './by-task.ts';
import type { Comparison, DatasetComparison, ModelResult } from './comparison-result.ts';
import { givenSpecs, type OptionGrid } from './grid.ts';
import { holmAdjusted, leadTest } from './lead-test.ts';
import { localRunner, type TaskRunner } from './runner.ts';
import {
  checkGridEffects,
  checkSearchOptions,
  labelledFor,
  positiveFor,
  requireRows,
  SEARCH_OPTIONS,
  type SearchOptions,
} from './search.ts';
import type { SplitScore, SplitTask } from './split-task.ts';
import { checkTestFraction } from './splits.ts';
import { meanAndStd, SIGNIFICANCE } from './statistics.ts';
import { SELECTION_TASKS } from './tasks.ts';

/** Data, with the name that it has in the results; by default its file's. */
export type NamedData = DataInput & { readonly name?: string };

/** The models to compare, and the options that they share. Each model takes those that apply to it. */
export type ComparisonGrid = OptionGrid & {
  /** The others are tested against the first; `['svm', 'ldm']` by default. */
  models?: readonly string[];
};

export interface CompareOptions extends SearchOptions, TrainOptions {
  /** How many random splits; 30 by default. */
  repeats?: number;
  /** The share of the rows that each split holds out; 0.5 by default, as in the LDM paper. */
  testFraction?: number;
}

export const MAX_REPEATS = 10_000;

function checkModels(models: readonly string[]): void {
  if (!Array.isArray(models) || models.length === 0 || new Set(models).size < models.length) {
    throw optionError(`\`models\`: expected a list of different models, such as svm,ldm, but found "${models}".`);
  }
}

function protocolOf(models: readonly string[], task: LabelledTask, options: CompareOptions): Comparison['protocol'] {
  const { repeats = 30, testFraction = 0.5 } = options;
  if (!Number.isInteger(repeats) || repeats < 1 || repeats > MAX_REPEATS) {
    throw optionError(
      `\`repeats\`: expected a whole number from 1 to ${MAX_REPEATS} but found ${describeValue(repeats)}.`,
    );
  }
  checkTestFraction(testFraction);
  return {
    models: [...models],
    ...checkSearchOptions(options, task),
    repeats,
    testFraction,
    seed: checkSeed(options.seed),
    test: 'jackknife',
  };
}

/** One result a model, from its scores on the splits. The later models are tested against the first. */
async function summarize(byModel: SplitScore[][], metric: Metric): Promise<ModelResult<LabelledTask>[]> {
  const tests = await Promise.all(byModel.slice(1).map((scores) => leadTest(scores, byModel[0])));
  const leads = holmAdjusted(tests.map(({ p }) => p)).map((p, at): ModelResult['versusFirst'] => {
    const { difference } = tests[at];
    return {
      difference,
      p,
      outcome: p >= SIGNIFICANCE ? 'tie' : METRICS[metric].sign * difference > 0 ? 'win' : 'loss',
    };
  });
  return byModel.map((scores, at) => {
    const values = scores.map(({ value }) => value);
    const accuracies = scores.map(({ accuracy }) => accuracy);
    const firstSplit = scores[0].detail as ModelResult<LabelledTask>['firstSplit'];
    return { ...meanAndStd(values), values, accuracies, versusFirst: leads[at - 1] ?? null, firstSplit };
  });
}

function warningsOf(scores: SplitScore[], whole: Labelled): string[] {
  const missed = classesOf(whole).filter(
    (label) => 2 * scores.filter(({ neverPredicted }) => neverPredicted.includes(label)).length > scores.length,
  );
  return [
    ...scores.flatMap(({ warnings }) => warnings),
    ...neverPredictedWarnings(missed, 'the held-out rows of most splits'),
  ];
}

/** Tunes and tests each model on the same repeated random splits, and tests their differences. The result is plain JSON. */
export function compare(
  input: NamedData | readonly NamedData[],
  grid: ComparisonGrid & { task: 'regression' },
  options?: CompareOptions,
): Promise<Comparison<'regression'>>;
export function compare(
  input: NamedData | readonly NamedData[],
  grid?: ComparisonGrid,
  options?: CompareOptions,
): Promise<Comparison>;
export function compare(
  input: NamedData | readonly NamedData[],
  grid: ComparisonGrid = {},
  options: CompareOptions = {},
): Promise<Comparison<LabelledTask>> {
  return compareOn(localRunner(SELECTION_TASKS), input, grid, options);
}

const nameOf = (input: NamedData, data: Dataset, position: number): string =>
  input.name ?? data.source?.replace(/^.*[\\/]/, '') ?? `data ${position + 1}`;

export async function compareOn(
  run: TaskRunner,
  input: NamedData | readonly NamedData[],
  { models = ['svm', 'ldm'], ...grid }: ComparisonGrid,
  options: CompareOptions,
): Promise<Comparison<LabelledTask>> {
  if ('model' in grid && grid.model !== undefined) {
    throw new InputError("compare takes a list of models, not a model: { models: ['svm', 'ldm'] }.");
  }
  checkOptionNames('compare', options, ['repeats', 'testFraction', ...SEARCH_OPTIONS, ...RUN_OPTIONS]);
  checkModels(models);
  const given = models.map((model) => givenSpecs({ ...grid, model }, models));
  const inputs: NamedData[] = [input].flat();
  if (inputs.length === 0) throw new InputError('There is no data to compare on.');
  const datasets = inputs.map((each) => labelledFor(given.flat(), toDataset(each), options));
  const names = datasets.map(({ data }, at) => nameOf(inputs[at], data, at));
  const [{ task }] = datasets;
  const other = datasets.findIndex((whole) => whole.task !== task);
  if (other >= 0) {
    throw new InputError(
      `${names[0]} is for ${task}, but ${names[other]} is for ${datasets[other].task}. Compare on them apart, or give \`task\`.`,
    );
  }
  const protocol = protocolOf(models, task, options);
  const { repeats, testFraction, folds, metric, chooseBy, seed } = protocol;
  for (const whole of datasets) requireRows(whole, Math.ceil(2 / (1 - testFraction) - 1e-9), 'comparing');
  checkGridEffects(given.flat(), datasets[0], options);
  const positives = datasets.map((whole) => positiveFor(whole, options));
  const tasks = datasets.flatMap((_, dataset) =>
    models.flatMap((model, at) =>
      Array.from({ length: repeats }, (_, repeat): SplitTask => {
        const search = { folds, metric, positive: positives[dataset], chooseBy, seed };
        return { kind: 'split', dataset, model, given: given[at], repeat, testFraction, ...search };
      }),
    ),
  );
  const scores = await run('comparing', datasets, tasks, options);

  const winTieLoss = Object.fromEntries(models.slice(1).map((model) => [model, { win: 0, tie: 0, loss: 0 }]));
  const compared: DatasetComparison<LabelledTask>[] = [];
  const [warnings, notices] = [new Set<string>(), new Set<string>()];
  for (const [dataset, whole] of datasets.entries()) {
    const { data } = whole;
    const name = names[dataset];
    const results: DatasetComparison<LabelledTask>['results'] = {};
    for (const notice of data.notices) notices.add(notice);
    const byModel = models.map(() => scores.splice(0, repeats));
    for (const [at, result] of (await summarize(byModel, metric)).entries()) {
      const [model, own] = [models[at], byModel[at]];
      results[model] = result;
      const outcome = results[model].versusFirst?.outcome;
      if (outcome) winTieLoss[model][outcome]++;
      for (const warning of warningsOf(own, whole)) warnings.add(`${name}, ${model}: ${warning}`);
      for (const notice of own[0].notices) notices.add(`In the first split's training rows: ${notice}`);
    }
    const [rows, features] = data.x.shape;
    const positive = classesOf(whole)[positives[dataset] ?? -1] ?? null;
    compared.push({ name, rows, features, baseline: baselineFor(whole), positive, results });
  }
  const texts = { warnings: [...warnings], notices: [...notices] };
  return { format: 'marginkit-comparison', formatVersion: 2, protocol, datasets: compared, winTieLoss, ...texts };
}
