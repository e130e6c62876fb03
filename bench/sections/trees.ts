import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { encodeClasses } from '../../src/data/classes.ts';
import type { Dataset } from '../../src/data/dataset.ts';
import { metricValue } from '../../src/model/metrics.ts';
import { DATA } from '../datasets.ts';
import { hasPython, PYTHON, PYTHON_ENV, run, scratch, THREADS } from '../processes.ts';
import { type Engine, engines } from '../programs.ts';
import * as show from '../table.ts';
import { geometricMean, thousandths } from '../table.ts';
import { readTestRows, type TreesJob, type TreesRun } from '../trees-job.ts';
import type { OurTreesRun } from '../trees-probe.ts';

/** LightGBM's defaults. All other settings are each program's own. */
const SAME = { rounds: 100, leaves: 31, learningRate: 0.1 };

const lightgbm = (job: TreesJob): TreesRun =>
  JSON.parse(run([PYTHON, 'bench/peers/trees.py', JSON.stringify(job)], { env: PYTHON_ENV }).stdout);

const ours = (job: TreesJob, engine: Engine, spec: object): OurTreesRun =>
  JSON.parse(
    run([process.execPath, 'build/bench-trees.js', JSON.stringify({ ...job, spec })], {
      env: { MARGINKIT_ENGINE: engine },
    }).stdout,
  );

/** 1 − AUC for two classes, the log loss for more, and the root mean squared error for a quantity. */
function errorOf({ task }: TreesJob, test: Dataset, { answers }: TreesRun): number {
  const meanOf = (loss: (row: number) => number): number =>
    (test.y ?? []).reduce<number>((total, _, row) => total + loss(row), 0) / test.x.shape[0];
  if (task === 'regression') return Math.sqrt(meanOf((row) => (answers[row] - Number(test.y?.[row])) ** 2));
  const { classes, classIndex: truth } = encodeClasses(test, true);
  if (classes.length > 2) return meanOf((row) => -Math.log(answers[row * classes.length + truth[row]]));
  return (
    1 - metricValue('auc', { classes, classCount: 2, truth, predicted: truth, scores: Float64Array.from(answers) })
  );
}

function fieldJobs(folders: string[], runs: number): [string, TreesJob][] {
  return folders.flatMap((folder) =>
    readdirSync(join(DATA, 'field', folder)).map((file): [string, TreesJob] => [
      `${folder}/${file.replace('.csv.gz', '')}`,
      {
        kind: 'table',
        task: folder.endsWith('regression') ? 'regression' : 'classification',
        path: join(DATA, 'field', folder, file),
        threads: THREADS,
        runs,
      },
    ]),
  );
}

function madeUp(rows: number, runs: number, parquet?: string): TreesJob {
  const [path, labels, test, testLabels] = ['x', 'y', 'test-x', 'test-y'].map((name) => scratch(`${name}.npy`));
  const files = { path, labels, test, testLabels };
  run([PYTHON, 'bench/peers/trees_rows.py', JSON.stringify({ ...files, rows, parquet })]);
  return { kind: 'arrays', task: 'classification', ...files, threads: THREADS, runs };
}

export async function benchTrees(): Promise<void> {
  if (!hasPython('LightGBM', 'lightgbm')) return;
  const [path, test] = ['a9a.gz', 'a9a.t.gz'].map((file) => join(DATA, 'libsvm', file));
  const jobs: [string, TreesJob][] = [
    ...fieldJobs(['large-classification', 'large-regression'], 9),
    ['a9a', { kind: 'libsvm', task: 'classification', path, test, threads: THREADS, runs: 9 }],
    ['1,000,000 × 30', madeUp(1e6, 2)],
  ];
  const best = engines().at(-1) as Engine;
  const row = show.startTable(`Boosted trees beside LightGBM: 100 rounds, 31 leaves, a rate of 0.1; engine ${best}`, [
    ...['Data', 'LightGBM s', 'marginkit s', 'Training', 'In a new process', 'In WebAssembly'],
    ...["Error over LightGBM's", 'Predicting a batch', 'One record, µs'],
  ]);
  const all: number[][] = [];
  for (const [name, job] of jobs) {
    const [peer, own, testRows] = [lightgbm(job), ours(job, best, SAME), await readTestRows(job)];
    const wasm = best === 'wasm' ? own : ours(job, 'wasm', SAME);
    const speeds = [own.seconds, own.first, wasm.seconds].map((seconds) => peer.seconds / seconds);
    const [error, batch] = [errorOf(job, testRows, own) / errorOf(job, testRows, peer), peer.batch / own.batch];
    all.push([...speeds, error, batch]);
    row(
      name.replace(/.*\//, ''),
      ...[peer.seconds, own.seconds].map(show.seconds),
      ...speeds.map((speed) => show.ratio(speed, 1)),
      ...[thousandths(error), show.ratio(batch, 1), own.single && (1e6 * own.single).toFixed(1)],
    );
  }
  const means = all[0].map((_, at) => geometricMean(all.map((figures) => figures[at])));
  row('Geometric mean', '', '', ...means.map((mean, at) => (at === 3 ? thousandths(mean) : show.ratio(mean, 1))), '');
}

export function benchTreesAtScale(): void {
  if (!hasPython('LightGBM', 'lightgbm')) return;
  const row = show.startTable(
    'Boosted trees on made-up rows of 30 columns: training seconds, and peak MB with reading',
    [...['Rows', 'File', 'LightGBM s', 'Its MB', 'marginkit s', 'Its MB']],
  );
  const parquet = scratch('rows.parquet');
  for (const rows of [5e5, 5e6]) {
    const arrays = madeUp(rows, 1, parquet);
    for (const job of [arrays, { ...arrays, kind: 'parquet' as const, path: parquet }]) {
      const runs = [lightgbm(job), ours(job, engines().at(-1) as Engine, SAME)];
      const figures = runs.flatMap(({ seconds, megabytes }) => [show.seconds(seconds), show.whole(megabytes)]);
      row(rows.toLocaleString('en'), job.kind === 'arrays' ? 'npy' : 'Parquet', ...figures);
    }
  }
}

/** CatBoost takes minutes, so its errors are read from a file. */
export async function benchTreeDefaults(): Promise<void> {
  if (!hasPython('LightGBM', 'lightgbm')) return;
  const recorded = join(DATA, '../expected/field.json');
  const { tables = {} } = existsSync(recorded) ? JSON.parse(readFileSync(recorded, 'utf8')) : {};
  const row = show.startTable('Boosted trees at their defaults', [
    ...['Data', 'Rounds', 'Seconds', "Error over LightGBM's", "Error over CatBoost's"],
  ]);
  const all: number[][] = [];
  for (const [name, job] of fieldJobs(
    ['classification', 'large-classification', 'large-regression', 'regression'],
    1,
  )) {
    const [own, test] = [ours(job, engines().at(-1) as Engine, {}), await readTestRows(job)];
    const ratios = [errorOf(job, test, lightgbm(job)), tables[name]?.catboost?.error].map(
      (error) => errorOf(job, test, own) / error,
    );
    all.push(ratios);
    row(name.replace(/.*\//, ''), own.rounds, show.seconds(own.seconds), ...ratios.map(thousandths));
  }
  for (const [title, isIn] of [
    ['All', () => true],
    ['The odd lines', (at: number) => at % 2 === 0],
    ['The even lines', (at: number) => at % 2 === 1],
  ] as const) {
    const some = all.filter((_, at) => isIn(at));
    row(title, '', '', ...[0, 1].map((peer) => thousandths(geometricMean(some.map((ratios) => ratios[peer])))));
  }
}
