import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { train } from '../../src/index.ts';
import { readData, readModel } from '../../src/node/index.ts';
import { blobs, sample, shareEqual, toCsv, toLibsvm } from '../support/data.ts';
import { temporaryFolder } from '../support/folder.ts';
import { npy } from '../support/npy.ts';
import { cli, cliJson } from '../support/processes.ts';

const folder = temporaryFolder();
const [data, held] = [blobs(60), blobs(40, 2, { seed: 2 })];
const [training, testing] = [folder.write('train.csv', toCsv(data)), folder.write('test.csv', toCsv(held))];

test("train gives the library's model and every promised field", async () => {
  const json = await cliJson(['train', training, '--test', testing, '--C', '3', '--out', folder.path('model.json')]);
  const model = await train(data, { C: 3 });
  const { objective, gap, supportVectors } = model.fit;
  expect(json).toMatchObject({
    rows: 60,
    features: 4,
    classes: ['a', 'b'],
    spec: { ...model.spec, model: 'ldm', kernel: 'rbf' },
    objective,
    gap,
    converged: true,
    supportVectors,
    seconds: { read: expect.any(Number), train: expect.any(Number) },
    train: { accuracy: shareEqual(model.predict(data.x), data.y) },
    test: { accuracy: shareEqual(model.predict(held.x), held.y) },
  });
  expect((await readModel(folder.path('model.json'))).scores(held.x)).toEqual(model.scores(held.x));
});

test.each([
  [
    '--model svm --kernel poly --degree 2 --gamma 0.5 --coef0 -1e-2 --C 2^3 --intercept none --scale standard',
    { model: 'svm', kernel: 'poly', degree: 2, gamma: 0.5, coef0: -0.01, C: 8, intercept: 'none', scale: 'standard' },
  ],
  [
    '--C inf --lambda1 2 --mean-weight 0 --class-weight a=2,b=1 --probability --tol 1e-2 --solver qp',
    { C: 'inf', lambda1: 2, meanWeight: 0, classWeight: { a: 2, b: 1 }, probability: true, tol: 0.01, solver: 'qp' },
  ],
  ['--stream --epochs 3 --class-weight balanced', { solver: 'asgd', epochs: 3, classWeight: 'balanced' }],
])('the flags %s become the spec', async (flags, spec) => {
  expect(await cliJson(['train', training, ...flags.split(' ')])).toMatchObject({ spec, test: null });
});

test('the text names the label, and the flags that it prints train the same model', async () => {
  const { stdout, stderr } = await cli(['train', sample('iris'), '--gamma', '2', '--class-weight', 'balanced']);
  expect(stderr).toContain('Took "label" as the label');
  const flags = /^Model +(.*)$/m.exec(stdout)?.[1].split(' ') ?? [];
  const { spec } = await train(await readData(sample('iris')), { gamma: 2, classWeight: 'balanced' });
  expect((await cliJson(['train', sample('iris'), ...flags])).spec).toEqual(spec);
});

test('a fit that did not converge warns and exits 0', async () => {
  const flags = '--kernel poly --degree 7 --gamma 4000 --scale none --json'.split(' ');
  const { status, stdout, stderr } = await cli(['train', sample('iris'), ...flags]);
  expect([status, JSON.parse(stdout).converged]).toEqual([0, false]);
  expect(stderr).toMatch(/^warning: Training did not converge/m);
});

test.each([
  ['CSV', readFileSync(training)],
  ['gzipped LIBSVM', gzipSync(toLibsvm(data))],
])('%s is read from standard input', async (_, input) => {
  expect(await cliJson(['train', '-'], { input })).toMatchObject({ rows: 60, features: 4 });
});

test('an npz is trained on its training part, and tested on its test part', async () => {
  const x = npy('<f8', [4, 1], Float64Array.of(0, 0.1, 0.9, 1));
  const y = (...labels: number[]) => npy('|u1', [4], Uint8Array.from(labels));
  const parts = { 'x_train.npy': x, 'y_train.npy': y(0, 0, 1, 1), 'x_test.npy': x, 'y_test.npy': y(0, 1, 0, 0) };
  const path = folder.write('parts.npz', zipSync(parts));
  const json = await cliJson(['train', path, '--test', path, '--out', folder.path('npz.json')]);
  expect([json.train, json.test]).toMatchObject([{ accuracy: 1 }, { accuracy: 0.25 }]);
  expect((await cliJson(['predict', folder.path('npz.json'), path])).accuracy).toBe(0.25);
  expect((await cliJson(['predict', folder.path('npz.json'), path, '--sheet', 'train'])).accuracy).toBe(1);
});
