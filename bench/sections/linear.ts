import { readFileSync } from 'node:fs';
import { dot } from '../../src/base/vectors.ts';
import { type Prepared, prepare } from '../datasets.ts';
import { hingeSums } from '../gap.ts';
import { available, median, run, scratch } from '../processes.ts';
import { type Engine, engines, marginkit, trainOurs, warmed } from '../programs.ts';
import * as show from '../table.ts';

const SETS = ['a9a', 'w8a', 'reuters-acq', 'cod-rna.std', 'mnist-10k'];
const LINEAR = ['--kernel', 'linear', '--intercept', 'penalized', '--C', 1];

async function liblinearObjective(path: string, data: Prepared): Promise<number> {
  const [head, body] = readFileSync(path, 'utf8').split(/^w\n/m);
  // Its score is positive for the label that it names first.
  const sign = Number(/^label (\S+)/m.exec(head)?.[1]) === data.classes[1] ? 1 : -1;
  const w = Float64Array.from(body.trim().split(/\s+/), (word) => sign * Number(word));
  const weights = new Float64Array(data.train.matrix.shape[1]);
  weights.set(w.subarray(0, -1));
  const [hinge] = await hingeSums({ weights, intercepts: w.slice(-1) }, data);
  return dot(w, w) / 2 + hinge;
}

function optimum(engine: Engine, { train }: Prepared): number {
  return JSON.parse(
    marginkit(engine, ['train', train.path, '--model', 'svm', '--scale', 'none', '--tol', 1e-6, ...LINEAR]).stdout,
  ).objective;
}

/** Hinge loss, C = 1 and a penalized intercept, which is LIBLINEAR's -s 3 -B 1. Whole processes are timed. */
export async function benchLinear(): Promise<void> {
  if (!available('LIBLINEAR', ['liblinear-train'])) return;
  const row = show.startTable('Linear SVM and LDM, whole process', [
    ...['Data', 'LIBLINEAR s', 'Its excess objective', 'Model', 'Engine', 'Process s', 'Against LIBLINEAR'],
    ...['Warm reading', 'Warm training', 'Warm against LIBLINEAR'],
  ]);
  for (const name of SETS) {
    const data = await prepare(name);
    const model = scratch('liblinear.model');
    const peer = median(() => run(['liblinear-train', '-q', '-s', 3, '-B', 1, data.train.path, model]));
    // LIBLINEAR stores no dual point; its excess over the optimum is the least that its gap can be.
    const excess = 1 - optimum(engines()[0], data) / (await liblinearObjective(model, data));
    const tol = Math.min(1e-3, Math.max(1e-6, excess));
    for (const kind of ['svm', 'ldm'] as const) {
      for (const engine of engines()) {
        const { whole } = trainOurs(engine, data, ['--model', kind, '--tol', tol, ...LINEAR]);
        const spec = { model: kind, C: 1, kernel: 'linear', intercept: 'penalized', scale: 'none', tol } as const;
        const { read, work } = warmed(engine, { path: data.train.path, spec });
        const theirs = [name, show.seconds(peer.seconds), show.gap(excess)];
        const warm = [show.seconds(read), show.seconds(work), show.ratio(peer.seconds, read + work)];
        row(...theirs, kind.toUpperCase(), engine, show.seconds(whole), show.ratio(peer.seconds, whole), ...warm);
      }
    }
  }
}
