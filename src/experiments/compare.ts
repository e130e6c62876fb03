import { encodeClasses } from '../data/classes.ts';
import { type DataInput, toDataset } from '../data/dataset.ts';
import { InputError } from '../data/errors.ts';
import { describeValue } from '../data/messages.ts';
import { checkSeed } from '../families/train.ts';
import type { TrainOptions } from '../model/options.ts';
import type { Comparison, DatasetComparison, ModelResult } from './comparison-result.ts';
import type { TaskData } from './fold-task.ts';
import { givenSpecs, type OptionGrid } from './grid.ts';
import { runTasks, type TaskRunner } from './runner.ts';
import { checkSearchOptions, requireRowsPerClass, type SearchOptions } from './search.ts';
import type { SplitScore, SplitTask } from './split-task.ts';
import { meanAndStd, pairedTTest, SIGNIFICANCE } from './statistics.ts';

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

function protocolOf(models: readonly string[], options: CompareOptions): Comparison['protocol'] {
  const { repeats = 30, testFraction = 0.5 } = options;
  if (!Array.isArray(models) || models.length === 0 || new Set(models).size < models.length) {
    throw new InputError(`models: expected a list of different models, such as svm,ldm, but found "${models}".`);
  }
  if (!Number.isInteger(repeats) || repeats < 1 || repeats > MAX_REPEATS) {
    throw new InputError(
      `repeats: expected a whole number from 1 to ${MAX_REPEATS} but found ${describeValue(repeats)}.`,
    );
  }
  if (!(testFraction > 0 && testFraction < 1)) {
    throw new InputError(
      `testFraction (--test-fraction): expected a number between 0 and 1 but found ${describeValue(testFraction)}.`,
    );
  }
  return { models: [...models], ...checkSearchOptions(options), repeats, testFraction, seed: checkSeed(options.seed) };
}

async function summarize(scores: SplitScore[], first?: ModelResult): Promise<ModelResult> {
  const values = scores.map(({ value }) => value);
  let versusFirst: ModelResult['versusFirst'] = null;
  if (first) {
    const { difference, p } = await pairedTTest(values, first.values);
    versusFirst = { difference, p, outcome: p >= SIGNIFICANCE ? 'tie' : difference > 0 ? 'win' : 'loss' };
  }
  const accuracies = scores.map(({ accuracy }) => accuracy);
  return {
    ...meanAndStd(values),
    values,
    accuracies,
    versusFirst,
    firstSplit: scores[0].detail as ModelResult['firstSplit'],
  };
}

/** Tunes and tests each model on the same repeated random splits, and tests their differences. The result is plain JSON. */
export function compare(
  input: NamedData | readonly NamedData[],
  grid: ComparisonGrid = {},
  options: CompareOptions = {},
): Promise<Comparison> {
  return compareOn(runTasks, input, grid, options);
}

export async function compareOn(
  run: TaskRunner,
  input: NamedData | readonly NamedData[],
  { models = ['svm', 'ldm'], ...grid }: ComparisonGrid,
  options: CompareOptions,
): Promise<Comparison> {
  if ('model' in grid && grid.model !== undefined) {
    throw new InputError("compare takes a list of models, not a model: { models: ['svm', 'ldm'] }.");
  }
  const protocol = protocolOf(models, options);
  const { repeats, testFraction, folds, metric, chooseBy, seed } = protocol;
  const given = models.map((model) => givenSpecs({ ...grid, model }, models));
  const inputs: NamedData[] = [input].flat();
  if (inputs.length === 0) throw new InputError('There is no data to compare on.');
  const datasets = inputs.map((each): TaskData => {
    const data = toDataset(each);
    const whole = { data, ...encodeClasses(data) };
    requireRowsPerClass(whole, Math.ceil(2 / (1 - testFraction) - 1e-9), 'comparing');
    return whole;
  });
  const tasks = datasets.flatMap((_, dataset) =>
    models.flatMap((model, at) =>
      Array.from({ length: repeats }, (_, repeat): SplitTask => {
        return { kind: 'split', dataset, model, given: given[at], repeat, testFraction, folds, metric, chooseBy, seed };
      }),
    ),
  );
  const scores = await run('comparing', datasets, tasks, options);

  const winTieLoss = Object.fromEntries(models.slice(1).map((model) => [model, { win: 0, tie: 0, loss: 0 }]));
  const compared: DatasetComparison[] = [];
  const [warnings, notices] = [new Set<string>(), new Set<string>()];
  for (const [dataset, { data }] of datasets.entries()) {
    const name = inputs[dataset].name ?? data.source?.replace(/^.*[\\/]/, '') ?? `data ${dataset + 1}`;
    const results: DatasetComparison['results'] = {};
    for (const notice of data.notices) notices.add(notice);
    for (const model of models) {
      const own = scores.splice(0, repeats);
      results[model] = await summarize(own, results[models[0]]);
      const outcome = results[model].versusFirst?.outcome;
      if (outcome) winTieLoss[model][outcome]++;
      for (const warning of own.flatMap((score) => score.warnings)) warnings.add(`${name}, ${model}: ${warning}`);
      for (const notice of own[0].notices) notices.add(`In the first split's training rows: ${notice}`);
    }
    compared.push({ name, rows: data.x.shape[0], features: data.x.shape[1], results });
  }
  const texts = { warnings: [...warnings], notices: [...notices] };
  return { format: 'marginkit-comparison', formatVersion: 1, protocol, datasets: compared, winTieLoss, ...texts };
}
