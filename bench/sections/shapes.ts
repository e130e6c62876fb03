import { selectMatrixRows } from '../../src/data/matrix.ts';
import { fitPreparation } from '../../src/data/preparation/fit.ts';
import { train } from '../../src/families/train.ts';
import { readData } from '../../src/node/read-data.ts';
import { meanAndStd } from '../../src/selection/statistics.ts';
import { writeLibsvm } from '../datasets.ts';
import {
  available,
  CACHE_MB,
  hasPython,
  median,
  PYTHON,
  PYTHON_ENV,
  run,
  scratch,
  THREADS,
  timed,
} from '../processes.ts';
import { engines, marginkit } from '../programs.ts';
import { clouds, friedman, type Synthetic } from '../synthetic.ts';
import * as show from '../table.ts';
import { pathsOf } from '../tables.ts';

/** The class sizes of Statlog's Shuttle table. */
const UNEVEN = [34108, 6748, 2458, 132, 37, 11, 6];
const even = (classes: number, rows: number): number[] => new Array(classes).fill(rows);

function written(name: string, { x, y }: Synthetic): string {
  writeLibsvm(scratch(name), x, y);
  return scratch(name);
}

/** A tall public table of few columns, with those scaled to 0..1 and the label standardised. */
async function realRegressions(): Promise<[name: string, path: string, type: number][]> {
  const path = pathsOf('large-regression', ['field']).find((each) => each.includes('cps1988'));
  if (path === undefined) return [];
  const data = await readData(path);
  const [{ matrix }, labels] = [fitPreparation(data, 'minmax'), data.y as number[]];
  const { mean, std } = meanAndStd(labels);
  writeLibsvm(
    scratch('real'),
    matrix,
    labels.map((label) => (label - mean) / std),
  );
  return [[`ε-SVR, cps1988-wage, ${matrix.shape.join(' × ')}`, scratch('real'), 3]];
}

/** Whole processes. `marginkit svm-train` does just what LIBSVM's does, and `train` also scores the training rows. */
export async function benchShapes(): Promise<void> {
  if (!available('LIBSVM', ['svm-train'])) return;
  const headings = ['Problem', 'LIBSVM s', 'Its MB', 'Command', 'Engine', 'Seconds', 'Against LIBSVM', 'Peak MB'];
  const row = show.startTable('Other shapes of problem, whole process', headings);
  const regression = written('friedman', friedman(20_000));
  const cases: [name: string, path: string, type: number][] = [
    ['43,500 × 9, seven uneven classes', written('tall', clouds(UNEVEN, 9, 0.22)), 0],
    ['300 classes of 20 rows', written('many', clouds(even(300, 20), 10, 0.1)), 0],
    [
      '300 classes of 5 to 35 rows',
      written(
        'uneven',
        clouds(
          even(300, 5).map((least, at) => least + (at % 31)),
          10,
          0.1,
        ),
      ),
      0,
    ],
    ['ε-SVR, 20,000 rows', regression, 3],
    ...(await realRegressions()),
    ['One-class, 20,000 rows', regression, 2],
  ];
  for (const [name, path, type] of cases) {
    const words = ['svm-train', '-q', '-s', type, '-g', 1, '-m', CACHE_MB, path];
    const peer = median(() => run([...words, scratch('peer.model')]));
    const ours = [
      'train',
      path,
      '--model',
      'svm',
      '--gamma',
      1,
      '--scale',
      'none',
      '--task',
      'classification',
      '--out',
      scratch('ours.bin'),
    ];
    const commands = [[...words, scratch(`ours-${type}.model`)], ...(type === 0 ? [ours] : [])];
    for (const command of commands) {
      for (const engine of engines()) {
        const { seconds, megabytes } = median(() =>
          run([process.execPath, 'dist/cli.js', ...command], { env: { MARGINKIT_ENGINE: engine } }),
        );
        const theirs = [name, show.seconds(peer.seconds), show.whole(peer.megabytes)];
        row(
          ...theirs,
          command[0],
          engine,
          show.seconds(seconds),
          show.ratio(peer.seconds, seconds),
          show.whole(megabytes),
        );
      }
    }
  }
}

export function benchProbabilities(): void {
  if (!hasPython('scikit-learn', 'sklearn')) return;
  const path = written('probabilities', clouds(even(300, 10), 2, 0.02));
  const peer = Number(run([PYTHON, 'bench/peers/probabilities.py', path, 6], { env: PYTHON_ENV }).stdout);
  const headings = ['scikit-learn s', 'Engine', 'Training s', 'Against scikit-learn', 'Process s'];
  const row = show.startTable('An SVM with probabilities on 300 classes of 10 rows', headings);
  for (const engine of engines()) {
    const words = ['train', path, '--model', 'svm', '--probability', '--gamma', 6, '--scale', 'none'];
    const { stdout, seconds } = median(() => marginkit(engine, words));
    const training = JSON.parse(stdout).seconds.train;
    row(show.seconds(peer), engine, show.seconds(training), show.ratio(peer, training), show.seconds(seconds));
  }
}

/** On one thread, on the engine that this process has. */
export async function benchPredicting(): Promise<void> {
  const data = clouds(even(77, 130), 384, 0.8);
  const rowsOf = (count: number, first = 0) =>
    selectMatrixRows(
      data.x,
      Array.from({ length: count }, (_, at) => first + 3 * at),
    );
  const row = show.startTable('Predicting 77 classes from 384 columns', [
    'Kernel',
    '3,080 rows, s',
    'One row, ms',
    'Times its cost in a batch',
  ]);
  for (const kernel of ['rbf', 'linear'] as const) {
    const model = await train(data, { model: 'svm', kernel, scale: 'none' }, { threads: THREADS });
    const [batch, singles] = [rowsOf(3080), Array.from({ length: 200 }, (_, at) => rowsOf(1, at))];
    const together = timed(() => model.predict(batch));
    const alone = timed(() => singles.map((single) => model.predict(single))) / singles.length;
    row(kernel, show.seconds(together), show.seconds(1000 * alone), show.ratio(alone, together / 3080));
  }
}

function millionRows(columns: number, models: string[][]): void {
  const engine = engines().at(-1) ?? 'wasm';
  const row = show.startTable(`100,000 and 1,000,000 synthetic rows of ${columns} columns`, [
    'Model',
    'Rows',
    'Training s',
    'Process s',
    'Peak MB',
    'Accuracy',
  ]);
  for (const rows of [100_000, 1_000_000]) {
    const path = written('million', clouds(even(2, rows / 2), columns, 0.4));
    for (const flags of models) {
      const { stdout, seconds, megabytes } = marginkit(engine, ['train', path, ...flags]);
      const result = JSON.parse(stdout);
      row(
        flags.join(' '),
        rows,
        show.seconds(result.seconds.train),
        show.seconds(seconds),
        show.whole(megabytes),
        show.percent(result.train.accuracy),
      );
    }
  }
}

export function benchTooManyThreads(): void {
  const path = written('threads', clouds(even(2, 10_000), 200, 2));
  const row = show.startTable('An RBF SVM on more threads than cores', ['Threads', 'Process s', 'Peak MB']);
  for (const threads of [THREADS, 64]) {
    const { seconds, megabytes } = median(() =>
      marginkit(engines().at(-1) ?? 'wasm', ['train', path, '--model', 'svm'], threads),
    );
    row(threads, show.seconds(seconds), show.whole(megabytes));
  }
}

export const benchMillion = (): void =>
  millionRows(
    10,
    ['svm', 'ldm'].map((model) => ['--model', model, '--solver', 'nystrom']),
  );
export const benchAutoMillion = (): void => millionRows(20, [['--model', 'auto']]);
