import { readFileSync } from 'node:fs';
import type { Prepared } from './datasets.ts';
import { measureGap } from './gap.ts';
import { readLibsvmModel } from './libsvm-model.ts';
import type { ProbeJob, Warmed } from './probe.ts';
import {
  available,
  CACHE_MB,
  hasPython,
  median,
  PYTHON,
  PYTHON_ENV,
  type Run,
  run,
  scratch,
  THREADS,
} from './processes.ts';

export type Engine = 'wasm' | 'native';

export interface Fit {
  /** Training alone. */
  seconds: number;
  /** The whole process: starting, reading, training and reporting. */
  whole: number;
  megabytes?: number;
  /** Predicting the test rows, without reading them. */
  predict?: number;
  labels?: number[];
  /** The stored model. */
  model: string;
}

export function marginkit(engine: Engine, words: unknown[], threads: number = THREADS): Run {
  return run([process.execPath, 'dist/cli.js', ...words, '--threads', threads, '--json'], {
    env: { MARGINKIT_ENGINE: engine },
  });
}

export function engines(): Engine[] {
  const probe = ['env', 'MARGINKIT_ENGINE=native', process.execPath, 'dist/cli.js', 'doctor'];
  return available('the native add-on', probe) ? ['wasm', 'native'] : ['wasm'];
}

export interface OurFit extends Fit {
  gap: number;
  converged: boolean;
  supportVectors: number;
}

export function trainOurs(engine: Engine, data: Prepared, flags: unknown[], threads: number = THREADS): OurFit {
  const model = scratch('ours.model');
  return median(() => {
    const words = [
      'train',
      data.train.path,
      '--scale',
      'none',
      ...(flags.includes('linear') ? [] : ['--gamma', data.gamma]),
      '--out',
      model,
      ...flags,
    ];
    const { stdout, seconds: whole, megabytes } = marginkit(engine, words, threads);
    const { seconds, gap, converged, supportVectors } = JSON.parse(stdout);
    return { seconds: seconds.train, whole, megabytes, model, gap, converged, supportVectors };
  });
}

export function warmed(engine: Engine, job: ProbeJob): Warmed {
  const words = [process.execPath, 'build/bench-probe.js', JSON.stringify({ ...job, threads: THREADS })];
  return JSON.parse(run(words, { env: { MARGINKIT_ENGINE: engine } }).stdout);
}

export function predictOurs(engine: Engine, { test }: Prepared, model: string): Pick<Fit, 'predict' | 'labels'> {
  if (!test) return {};
  const { seconds, labels } = median(() => {
    const result = JSON.parse(marginkit(engine, ['predict', model, test.path]).stdout);
    return { seconds: result.seconds.predict, labels: result.labels };
  });
  return { predict: seconds, labels };
}

export const readLabels = (path: string): number[] => readFileSync(path, 'utf8').trimEnd().split('\n').map(Number);

/** LIBSVM has no timer, but it checks C only after it has read the file, so a run with C = 0 times the reading. */
const readingSeconds = (path: string): number =>
  median(() => run(['svm-train', '-c', 0, path], { mayFail: true })).seconds;

function trainLibsvm({ train, test, gamma }: Prepared, C: number): Fit {
  const model = scratch('libsvm.model');
  const { seconds: whole, megabytes } = median(() =>
    run(['svm-train', '-q', '-c', C, '-g', gamma, '-m', CACHE_MB, train.path, model]),
  );
  const fit = { seconds: whole - readingSeconds(train.path), whole, megabytes, model };
  if (!test) return fit;
  const predicting = (path: string): number =>
    median(() => run(['svm-predict', '-q', path, model, scratch('labels')])).seconds;
  const overhead = predicting('/dev/null') + readingSeconds(test.path);
  return { ...fit, predict: predicting(test.path) - overhead, labels: readLabels(scratch('labels')) };
}

function trainScript(command: string[], data: Prepared, C: number, settings: object = {}): Fit {
  const model = scratch(`peer-${JSON.stringify(settings).replace(/\W/g, '')}.model`);
  const { train, test, gamma } = data;
  const job = {
    train: train.path,
    test: test?.path,
    width: train.matrix.shape[1],
    gamma,
    C,
    cache: CACHE_MB,
    threads: THREADS,
  };
  return median(() => {
    const { stdout, megabytes } = run([...command, JSON.stringify({ ...job, model, ...settings })], {
      env: PYTHON_ENV,
    });
    return { ...JSON.parse(stdout), megabytes, model };
  });
}

const SVC = [PYTHON, 'bench/peers/svc.py'];
const isWide = ({ train }: Prepared): boolean => train.matrix.shape[1] > 1000;

export type Peer = 'LIBSVM' | 'libsvm-js' | 'scikit-learn' | 'intelex';

/** Each trains an RBF SVM at its own default tolerance, in every way worth trying; in none if it is not installed. */
const WAYS: Record<Peer, (data: Prepared, C: number) => Fit[]> = {
  LIBSVM: (data, C) => (available('LIBSVM', ['svm-train']) ? [trainLibsvm(data, C)] : []),
  'libsvm-js': (data, C) => [trainScript([process.execPath, 'bench/peers/libsvm-js.cjs'], data, C)],
  'scikit-learn': (data, C) =>
    hasPython('scikit-learn', 'sklearn') ? [trainScript(SVC, data, C, { intelex: false, dense: !isWide(data) })] : [],
  intelex: (data, C) =>
    hasPython('scikit-learn-intelex', 'sklearnex')
      ? [true, false].map((dense) => trainScript(SVC, data, C, { intelex: true, dense }))
      : [],
};

/** A fit with a gap above this is wrong, not quick: intelex's sparse path gives one on data with empty rows. */
const WRONG_GAP = 0.1;

/** The peer's quickest sound fit. */
export async function trainPeer(peer: Peer, data: Prepared, C: number): Promise<(Fit & { gap: number }) | undefined> {
  for (const fit of WAYS[peer](data, C).sort((a, b) => a.seconds - b.seconds)) {
    const gap = await measureGap(readLibsvmModel(fit.model, data), data, C);
    if (gap < WRONG_GAP) return { ...fit, gap };
    console.log(`Discarding a fit of ${peer} on ${data.name}: its duality gap is ${gap.toFixed(2)}.`);
  }
  return undefined;
}
