import { InputError, optionError } from '../base/errors.ts';
import { describeValue } from '../base/messages.ts';
import { range } from '../base/vectors.ts';
import type { Dataset } from '../data/dataset.ts';
import { type DataInput, openInput } from '../data/input.ts';
import { checkSeed } from '../families/train.ts';
import { neverPredictedWarnings } from '../model/baseline.ts';
import type { Measure } from '../model/metrics.ts';
import { metricFacts, metricName } from '../model/metrics.ts';
import { checkOptionNames, RUN_OPTIONS, type TrainOptions } from '../model/options.ts';
import { isObject } from '../model/stored.ts';
import type { Labelled } from '../model/targets.ts';
import { classesOf } from '../model/targets.ts';
import type { LabelledTask } from './by-task.ts';
import { baselineFor } from './by-task.ts';
import type { Comparison, DatasetComparison, ModelResult } from './comparison-result.ts';
import type { Grid } from './grid.ts';
import { givenSpecs, type OptionGrid, withShared } from './grid.ts';
import { holmAdjusted, leadTest } from './lead-test.ts';
import type { Learner } from './learner.ts';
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
import { splitOfRepeat } from './split-task.ts';
import { asLists, checkTestFraction } from './splits.ts';
import { meanAndStd, SIGNIFICANCE } from './statistics.ts';
import { SELECTION_TASKS } from './tasks.ts';

/** Data, with the name that it has in the results; by default its file's. */
export type NamedData = DataInput & { readonly name?: string };

/** The models to compare, and the options that they share. Each model takes those that apply to it. */
export type ComparisonGrid = OptionGrid & {
  /**
   * A list of models, `['svm', 'ldm']` by default; or contenders by name, each a grid or a learner of your own. The
   * others are tested against the first.
   */
  models?: readonly string[] | Readonly<Record<string, Grid | Learner>>;
};

export interface CompareOptions extends SearchOptions, TrainOptions {
  /** How many random splits; 30 by default. */
  repeats?: number;
  /** The share of the rows that each split holds out; 0.5 by default, as in the LDM paper. */
  testFraction?: number;
}

export const MAX_REPEATS = 10_000;

function contendersOf(models: unknown, shared: object): Pick<SplitTask, 'model' | 'given' | 'learner'>[] {
  const entries: [string, unknown][] = Array.isArray(models)
    ? models.map((model) => [model, { model }])
    : Object.entries(isObject(models) ? models : {});
  if (entries.length === 0 || new Set(entries.map(([name]) => name)).size < entries.length) {
    throw optionError(
      `\`models\`: expected a list of different models, such as svm,ldm, or contenders by name, but found ${describeValue(models)}.`,
    );
  }
  const grids = entries.map(([, entry]) => entry).filter(isObject);
  return entries.map(([model, entry]) => {
    if (typeof entry === 'function') return { model, given: [], learner: entry as Learner };
    if (!isObject(entry) || Array.isArray(entry)) {
      throw optionError(
        `\`models\`: expected ${describeValue(model)} to be a grid such as { "model": "svm" }, but found ${describeValue(entry)}.`,
      );
    }
    try {
      return { model, given: givenSpecs(withShared(entry, grids, shared)) };
    } catch (cause) {
      if (Array.isArray(models) || !(cause instanceof InputError)) throw cause;
      throw new InputError(`In the contender ${describeValue(model)}: ${cause.message}`, { cause });
    }
  });
}

function protocolOf(models: readonly string[], task: LabelledTask, options: CompareOptions): Comparison['protocol'] {
  const { repeats = 30, testFraction = 0.5 } = options;
  if (!Number.isInteger(repeats) || repeats < 1 || repeats > MAX_REPEATS) {
    throw optionError(
      `\`repeats\`: expected a whole number from 1 to ${MAX_REPEATS} but found ${describeValue(repeats)}.`,
    );
  }
  checkTestFraction(testFraction);
  const { folds, metric, chooseBy } = checkSearchOptions(options, task);
  return {
    models: [...models],
    folds,
    metric: metricName(metric),
    chooseBy,
    repeats,
    testFraction,
    seed: checkSeed(options.seed),
    test: 'jackknife',
  };
}

/** One result a model, from its scores on the splits. The later models are tested against the first. */
async function summarize(byModel: SplitScore[][], metric: Measure): Promise<ModelResult<LabelledTask>[]> {
  const tests = await Promise.all(byModel.slice(1).map((scores) => leadTest(scores, byModel[0])));
  const leads = holmAdjusted(tests.map(({ p }) => p)).map((p, at): ModelResult['versusFirst'] => {
    const { difference } = tests[at];
    return {
      difference,
      p,
      outcome: p >= SIGNIFICANCE ? 'tie' : metricFacts(metric).sign * difference > 0 ? 'win' : 'loss',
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
  { models: asked = ['svm', 'ldm'], ...grid }: ComparisonGrid,
  options: CompareOptions,
): Promise<Comparison<LabelledTask>> {
  if ('model' in grid && grid.model !== undefined) {
    throw new InputError("compare takes a list of models, not a model: { models: ['svm', 'ldm'] }.");
  }
  checkOptionNames('compare', options, ['repeats', 'testFraction', ...SEARCH_OPTIONS, ...RUN_OPTIONS]);
  const contenders = contendersOf(asked, grid);
  const models = contenders.map(({ model }) => model);
  const given = contenders.flatMap((contender) => contender.given);
  // Learners alone take any task, as auto does.
  if (given.length === 0) given.push(...givenSpecs({ ...grid, model: 'auto' }));
  const inputs: NamedData[] = [input].flat();
  if (inputs.length === 0) throw new InputError('There is no data to compare on.');
  const opened = await Promise.all(inputs.map((each) => openInput(each, {})));
  const datasets = opened.map(([data]) => labelledFor(given, data, options));
  const names = datasets.map(({ data }, at) => nameOf(inputs[at], data, at));
  const [{ task }] = datasets;
  const other = datasets.findIndex((whole) => whole.task !== task);
  if (other >= 0) {
    throw new InputError(
      `${names[0]} is for ${task}, but ${names[other]} is for ${datasets[other].task}. Compare on them apart, or give \`task\`.`,
    );
  }
  const protocol = protocolOf(models, task, options);
  const { repeats, testFraction, folds, chooseBy, seed } = protocol;
  const { metric } = checkSearchOptions(options, task);
  for (const whole of datasets) requireRows(whole, Math.ceil(2 / (1 - testFraction) - 1e-9), 'comparing');
  checkGridEffects(given, datasets[0], options);
  const positives = datasets.map((whole) => positiveFor(whole, options));
  const tasks = datasets.flatMap((_, dataset) =>
    contenders.flatMap((contender) =>
      Array.from({ length: repeats }, (_, repeat): SplitTask => {
        const search = { folds, metric, positive: positives[dataset], chooseBy, seed };
        return { kind: 'split', dataset, ...contender, repeat, testFraction, ...search };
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
    const results: [string, ModelResult<LabelledTask>][] = [];
    for (const notice of data.notices) notices.add(notice);
    const byModel = models.map(() => scores.splice(0, repeats));
    for (const [at, result] of (await summarize(byModel, metric)).entries()) {
      const [model, own] = [models[at], byModel[at]];
      results.push([model, result]);
      const outcome = result.versusFirst?.outcome;
      if (outcome) winTieLoss[model][outcome]++;
      for (const warning of warningsOf(own, whole)) warnings.add(`${name}, ${model}: ${warning}`);
      for (const notice of own[0].notices) notices.add(`In the first split's training rows: ${notice}`);
    }
    const [rows, features] = data.x.shape;
    const positive = classesOf(whole)[positives[dataset] ?? -1] ?? null;
    const splits = Array.from(range(repeats), (repeat) => asLists(splitOfRepeat(whole, testFraction, seed, repeat)));
    compared.push({
      name,
      rows,
      features,
      baseline: baselineFor(whole),
      positive,
      splits,
      results: Object.fromEntries(results),
    });
  }
  const texts = { warnings: [...warnings], notices: [...notices] };
  return { format: 'marginkit-comparison', formatVersion: 2, protocol, datasets: compared, winTieLoss, ...texts };
}
