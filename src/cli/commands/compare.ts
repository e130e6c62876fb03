import { resolve } from 'node:path';
import type { Command } from 'commander';
import { fileError } from '../../base/errors.ts';
import { counted } from '../../base/messages.ts';
import type { Dataset } from '../../data/dataset.ts';
import { asciiCompatible, decodeText, withoutComments } from '../../data/formats/text.ts';
import { isShare, metricFacts } from '../../model/metrics.ts';
import { ResultFolder } from '../../node/output/result-folder.ts';
import { readBytes } from '../../node/read-bytes.ts';
import { leaderText } from '../../report/comparison-summary.ts';
import type { LabelledTask } from '../../selection/by-task.ts';
import type { ComparisonGrid } from '../../selection/compare.ts';
import type { Comparison, DatasetComparison } from '../../selection/comparison-result.ts';
import { meanText, metricText } from '../figures.ts';
import { checkFiles, readLabelled } from '../files.ts';
import {
  addCommonFlags,
  addForceFlag,
  addMemoryFlag,
  addReadFlags,
  addSearchFlags,
  type CommonFlags,
  countFlag,
  numberFlag,
  type ReadFlags,
  type SearchFlags,
} from '../flags.ts';
import { baselineText, figure, table } from '../format.ts';
import { addQueueFlags, placeText, type QueueFlags, withRunner } from '../queue.ts';
import { type Session, withSession } from '../session.ts';
import { addSpecFlags, gridFrom } from '../spec-flags.ts';
import { worded } from '../wording.ts';

type Flags = CommonFlags &
  ReadFlags &
  SearchFlags &
  QueueFlags & { models?: string; repeats?: number; testFraction?: number; out?: string };

function describeDataset(
  { name, rows, features, baseline, positive, results }: DatasetComparison<LabelledTask>,
  { models, metric }: Comparison['protocol'],
): string[] {
  const isRegression = 'mean' in baseline;
  const step = (value: number): string => (isShare(metric) ? (100 * value).toFixed(2) : figure(value));
  const lines = models.map((model) => {
    const { mean, std, versusFirst: test, firstSplit } = results[model];
    const { summary } = 'residuals' in firstSplit.test ? firstSplit.test.residuals : firstSplit.test.margins;
    const outcome = test
      ? `${test.outcome} (${test.difference < 0 ? '' : '+'}${step(test.difference)}, p = ${test.p.toPrecision(2)})`
      : '';
    return [
      `  ${model}`,
      `${metricText(metric, mean)} ± ${step(std)}`,
      outcome,
      figure(summary.mean),
      figure(summary.variance),
    ];
  });
  const title = positive === null ? metric : `${metric} of ${positive}`;
  return [
    '',
    `${name}: ${counted(rows, 'row')}, ${counted(features, 'column')}; ${isRegression ? meanText(baseline) : `${baselineText(baseline)} accuracy`}`,
    ...table([
      ['', title, `against ${models[0]}`, `${isRegression ? 'residual' : 'margin'} mean*`, 'variance*'],
      ...lines,
    ]),
  ];
}

function describe(comparison: Comparison<LabelledTask>): string[] {
  const { protocol, datasets, winTieLoss } = comparison;
  const { repeats, testFraction, folds, models } = protocol;
  return [
    `${counted(repeats, 'random split')} holding out ${figure(100 * testFraction)}% of the rows, tuned by ${folds}-fold cross-validation inside each`,
    ...datasets.flatMap((dataset) => describeDataset(dataset, protocol)),
    `  * on the first split's held-out rows${metricFacts(protocol.metric).task === 'regression' ? '' : ", in units of the root mean square of the model's training margins"}`,
    '',
    ...(leaderText(comparison) ?? []),
    ...Object.entries(winTieLoss).map(
      ([model, { win, tie, loss }]) =>
        `${model} against ${models[0]}, win/tie/loss at the 5% level: ${win}/${tie}/${loss}`,
    ),
  ];
}

/** The details of the first split go to the files alone. */
function withoutDetails(comparison: Comparison<LabelledTask>): object {
  return JSON.parse(JSON.stringify(comparison, (key, value) => (key === 'firstSplit' ? undefined : value)));
}

/** The file holds the grids by name, alone or under "models". */
async function readContenders(path: string): Promise<ComparisonGrid['models']> {
  const text = withoutComments(decodeText({ source: path, bytes: asciiCompatible((await readBytes(path)).bytes) }));
  try {
    const found = JSON.parse(text);
    return Object.keys(found).join() === 'models' ? found.models : found;
  } catch (cause) {
    throw fileError(`${path} is not JSON with a grid for each name: ${(cause as Error).message}`, {
      cause,
      place: { file: path },
    });
  }
}

async function run(session: Session, paths: string[], flags: Flags): Promise<void> {
  const { compareOn } = await import('../../selection/compare.ts');
  const { out, folds, metric, chooseBy, positive, repeats, testFraction } = flags;
  const file = /\.json$/i.test(flags.models ?? '') ? flags.models : undefined;
  const policy = await checkFiles([...paths, flags.labels, file], flags);
  const models = file ? await readContenders(file) : flags.models?.split(',').map((model) => model.trim());
  const grid = { ...(await gridFrom(flags)), models };
  const datasets: Dataset[] = [];
  for (const path of paths) datasets.push(await readLabelled(session, path, flags));
  const report = out === undefined ? null : resolve(out, 'report.html');
  const folder = out === undefined ? undefined : new ResultFolder(out, policy);
  await folder?.prepare({ name: 'compare' });

  const start = performance.now();
  const options = { ...session.options, folds, metric, chooseBy, positive, repeats, testFraction };
  const comparison = await withRunner(session, flags, (runner) => compareOn(runner, datasets, grid, options));
  const seconds = (performance.now() - start) / 1000;
  session.note(comparison.notices);
  session.warn(comparison.warnings);
  await folder?.write(worded(comparison));
  await session.finish({ ...withoutDetails(comparison), report }, () => [
    ...describe(comparison),
    `${seconds.toFixed(1)} s on ${placeText(flags)}`,
    report ? `Report: ${report}` : 'For the report with its figures, add --out DIR.',
  ]);
}

export function addCompare(program: Command): void {
  const command = program
    .command('compare')
    .description('tune and test models on the same repeated splits, and say which wins')
    .argument('<data...>', 'one or more labelled files')
    .option(
      '--models <names>',
      'a list, or a JSON file of grids by name; the others are tested against the first (default: svm,ldm)',
    )
    .option('--repeats <n>', 'how many random splits (default: 30)', countFlag)
    .option('--test-fraction <share>', 'the share of the rows that each split holds out (default: 0.5)', numberFlag)
    .option('--out <folder>', 'write the report there, with comparison.json and the results as CSV, LaTeX and SVG');
  addSpecFlags(
    addSearchFlags(addForceFlag(command)),
    'The grid (as for tune; each model takes the flags that apply to it):',
    (key) => key !== 'model',
  );
  addCommonFlags(addQueueFlags(addMemoryFlag(addReadFlags(command))), [
    'compare patients.csv --out results',
    'compare patients.csv --models contenders.json',
    'compare tables/*.csv --kernel linear --repeats 10 --metric balanced-accuracy',
  ]).action((paths: string[], flags: Flags) => withSession(flags, (session) => run(session, paths, flags)));
}
