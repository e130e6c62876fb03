import * as tf from '@tensorflow/tfjs';
import { expect, test } from 'vitest';
import { loadModel, train, tune } from '../../src/index.ts';
import { readData, readModel } from '../../src/node/index.ts';
import { mean as average, blobs, noise, pick, sample, shareEqual, toCsr } from '../support/data.ts';
import { expectClose, refusalOf } from '../support/expectations.ts';
import { temporaryFolder } from '../support/folder.ts';
import { cliJson } from '../support/processes.ts';
import { fixture, stripes, writeIdx } from './examples.ts';

const folder = temporaryFolder();
const small = { model: 'net', layers: '8', epochs: 12, batchSize: 40, learningRate: 0.02 } as const;

test.each(['halfway', 'softmax'] as const)('the defaults learn a small table with the %s loss', async (loss) => {
  const data = await readData(sample('iris'));
  const model = await train(data, { model: 'net', loss });
  expect(shareEqual(model.predict(data), data.y)).toBeGreaterThan(0.93);
  expect(model.fit).toMatchObject({ converged: true, warnings: [] });
});

test('the public fields rebuild the outputs, and a score is the lead over the strongest rival', async () => {
  const { x, y } = blobs(60, 3);
  const model = await train({ x, y }, small);
  const { mean, deviation } = model.centring;
  const dense = (row, at) => {
    const [kernel, bias] = model.layerWeights.slice(at).map(({ values }) => values);
    return Array.from(bias, (start, k) =>
      row.reduce((total, value, j) => total + value * kernel[j * bias.length + k], start),
    );
  };
  const centred = model.prepare(x).map((row) => row.map((value, j) => (value - mean[j]) / deviation));
  const outputs = centred.map((row) =>
    dense(
      dense(row, 0).map((value) => Math.max(0, value)),
      2,
    ),
  );
  expect(average(centred.flat().map((value) => value ** 2))).toBeCloseTo(1, 4);
  expectClose(model.outputs(x), outputs, 1e-4);
  const leads = outputs.map((row) => row.map((value, k) => value - Math.max(...row.toSpliced(k, 1))));
  expectClose(model.scores(x), leads, 1e-4);
});

test('the net kept is that of the last epoch with the lowest validation error', async () => {
  const data = noise(200);
  const model = await train(data, { ...small, epochs: 25 });
  const errors = model.history.map(({ validationError }) => validationError);
  const { bestEpoch } = model.fit.net;
  expect(bestEpoch).toBe(errors.lastIndexOf(Math.min(...errors)) + 1);
  expect(bestEpoch).toBeLessThan(25);
  expect((await train(data, { ...small, epochs: bestEpoch })).layerWeights).toEqual(model.layerWeights);
});

test('both losses start from the same weights, which the seed fixes', async () => {
  const start = async (loss, seed) =>
    (await train(blobs(20), { ...small, loss, epochs: 1, learningRate: 1e-20 }, { seed })).layerWeights[0];
  expect(await start('halfway', 1)).toEqual(await start('softmax', 1));
  expect(await start('halfway', 1)).not.toEqual(await start('halfway', 2));
});

test.each(['halfway', 'softmax'] as const)('%s: in one batch, integer weights equal repeated rows', async (loss) => {
  const data = blobs(15, 3);
  const weights = data.y.map((_, row) => [1, 3, 0, 2][row % 4]);
  const copies = weights.flatMap((weight, row) => Array(weight).fill(row));
  const scores = async (rows) => (await train(rows, { ...small, loss })).scores(data.x);
  expectClose(await scores({ ...data, weights }), await scores(pick(data, copies)), 1e-3);
});

test('a class weight moves the boundary towards the other class', async () => {
  const data = blobs(80, 2, { spread: 4 });
  const called = async (classWeight) =>
    (await train(data, { ...small, classWeight })).predict(data.x).filter((label) => label === 'b').length;
  expect(await called({ b: 5 })).toBeGreaterThan((await called({ a: 5 })) + 20);
});

test('sparse rows give the net that dense rows give', async () => {
  const { x: full, y } = blobs(30, 3);
  const x = full.map((row) => row.map((value) => Math.max(0, value)));
  const [dense, sparse] = [await train({ x, y }, small), await train({ x: toCsr(x), y }, small)];
  expectClose(sparse.scores(toCsr(x)), dense.scores(x), 1e-3);
});

test('no tensor outlives a step, a fit, a prediction or an abort', async () => {
  const before = tf.memory().numTensors;
  const counts = [];
  const onProgress = ({ fraction }) => fraction < 1 && counts.push(tf.memory().numTensors);
  const data = stripes(12);
  const spec = { model: 'net', layers: 'mnist-cnn', epochs: 4, validationFraction: 0.25 } as const;
  const model = await train(data, spec, { onProgress });
  expect(counts).toEqual(Array(3).fill(counts[0]));
  expect(await model.scoresAsync(data.x)).toEqual(model.scores(data.x));
  const controller = new AbortController();
  const aborted = train(data, spec, { signal: controller.signal, onProgress: () => controller.abort() });
  await expect(aborted).rejects.toThrow(/aborted/);
  expect(tf.memory().numTensors).toBe(before);
});

test('a net that diverges says so, and is refused if it has no epoch to keep', async () => {
  const wild = { ...small, layers: '8-8', loss: 'softmax', learningRate: 1e30 } as const;
  expect(await refusalOf(() => train(blobs(200), wild))).toMatch(/diverged in epoch 1.*`learningRate`/);
  const { best, warnings } = await tune(blobs(200), { ...wild, learningRate: [1e30, 0.02] }, { folds: 2, threads: 1 });
  expect([best.learningRate, warnings.join()]).toEqual([0.02, expect.stringContaining('diverged')]);
});

test('a net that gives every row one class has not converged', async () => {
  const { fit } = await train({ x: [[1], [1], [1]], y: [0, 1, 1] }, small);
  expect(fit).toMatchObject({ converged: false, warnings: [expect.stringContaining('calls all')] });
});

test.each([
  [{ layers: '128,32' }, /`layers`: expected hidden widths/],
  [{ layers: 'cifar-cnn' }, /not a square.*`image`/],
  [{ layers: 'mnist-cnn', image: '2x2' }, /makes 4 numbers, but a row has 5/],
  [{ layers: '99999-99999' }, /needs about \d+ MB/],
  [{ batchSize: 1 }, /no gradient.*`batchSize`/],
  [{ classWeight: { a: 0 } }, /Fewer than two classes/],
])('%o is refused', async (options, message) => {
  expect(await refusalOf(() => train(blobs(9, 2, { width: 5 }), { ...small, ...options }))).toMatch(message);
});

test('a row too large for single precision is refused by number', async () => {
  const model = await train(blobs(20), small);
  expect(await refusalOf(() => model.scores([blobs(1).x[0], [1e60, 0, 0, 0]]))).toMatch(/Row 2.*too large/);
});

test.each(['mnist-cnn', 'cifar-cnn'])('%s learns an IDX file, whose image shape it finds', async (layers) => {
  const files = writeIdx(folder, stripes(16, 4, 6), [4, 6]);
  const out = folder.path('cnn.safetensors');
  const flags = ['--model', 'net', '--layers', layers, '--epochs', '50', '--engine', 'cpu', '--out', out];
  const { spec, engine } = await cliJson(['train', ...files, ...flags]);
  expect([spec.image, engine]).toEqual(['4x6x1', 'cpu']);
  const { x, y } = stripes(10, 4, 6, 2);
  expect((await readModel(out)).predict(x)).toEqual(y);
});

test('a stored net of version 1 gives its recorded scores, and a damaged one is refused', async () => {
  const model = await readModel(fixture('net-v1.safetensors'));
  expectClose(model.scores(blobs(1, 3).x), [-0.06655, -0.27441, 0.06655], 1e-4);
  const stored = JSON.parse(JSON.stringify(model));
  stored.arrays['weights.0'] = stored.arrays['weights.1'];
  expect(await refusalOf(() => loadModel(stored))).toMatch(/damaged.*"weights.0"/);
});

test('with patience, a run is the start of the one without, and ends that long after its lowest validation error', async () => {
  const data = noise(200);
  const [whole, patient] = [
    await train(data, { ...small, epochs: 40 }),
    await train(data, { ...small, epochs: 40, patience: 4 }),
  ];
  const errors = patient.history.map(({ validationError }) => validationError);
  expect(errors.length).toBe(errors.indexOf(Math.min(...errors)) + 5);
  expect(patient.history).toEqual(whole.history.slice(0, errors.length));
  expect(await refusalOf(() => train(data, { ...small, patience: 4, validationFraction: 0 }))).toContain(
    'validation rows',
  );
});
