import { readFileSync } from 'node:fs';
import * as ort from 'onnxruntime-web';
import { expect, test } from 'vitest';
import { compress, exportModel, loadModel, train } from '../../src/index.ts';
import { blobs, caseFile, curve, toCsr } from '../support/data.ts';
import { expectClose } from '../support/expectations.ts';
import { shops } from '../trees/support.ts';
import { numbered, precomputed } from './programs.ts';

ort.env.wasm.numThreads = 1;
const unseen = blobs(300, 4, { seed: 2, spread: 3 }).x;

async function runOnnx(model, x: number[][] | null, text?: string[][], options = {}) {
  const session = await ort.InferenceSession.create((await exportModel(model, 'onnx', options)).bytes);
  const { type } = session.inputMetadata[0];
  const tensor = (kind, rows) => new ort.Tensor(kind, rows.flat(), [rows.length, rows[0].length]);
  const outputs = await session.run({
    ...(x && { x: tensor(type, x) }),
    ...(text && { text: tensor('string', text) }),
  });
  await session.release();
  return { type, ...outputs };
}

function expectOurAnswers(outputs, model, rows, tolerance = 1e-4) {
  const cast = { string: String, number: Number, boolean: Boolean }[typeof model.classes[0]];
  const labels = Array.from(outputs.label.data, (label) => cast(label));
  expect(labels).toEqual(model.predict(rows));
  expect(new Set(labels).size).toBeGreaterThan(1);
  expectClose([...outputs.scores.data], model.scores(rows), tolerance);
  expect(outputs.scores.dims).toEqual(model.classes.length === 2 ? [rows.length] : [rows.length, model.classes.length]);
  expect('probabilities' in outputs).toBe(model.spec.probability ?? false);
  if (outputs.probabilities) expectClose([...outputs.probabilities.data], model.probabilities(rows), tolerance);
}

const expectSame = async (model, rows = unseen) => expectOurAnswers(await runOnnx(model, rows), model, rows);

test.each([
  { model: 'svm', kernel: 'linear', C: 100 },
  { model: 'svm', kernel: 'sigmoid', gamma: 0.1, coef0: -0.2 },
  { model: 'ldm', kernel: 'rbf', scale: 'standard' },
  { model: 'ldm', kernel: 'poly', gamma: 0.3, coef0: 1, scale: 'none' },
  { model: 'odm', kernel: 'exponential' },
  { model: 'svm', kernel: 'laplacian' },
  { model: 'ldm', multiclass: 'one-vs-rest' },
  { model: 'svm', multiclass: 'one-vs-rest', probability: true },
  { model: 'adaboost', multiclass: 'one-vs-rest', rounds: 30 },
  { model: 'ldm', solver: 'nystrom', landmarks: 20 },
  { model: 'svm', probability: true },
  { model: 'adaboost', rounds: 30 },
  { model: 'trees', rounds: 30, classWeight: { b: 2 } },
  { model: 'mdboost', rounds: 20, depth: 2 },
  { model: 'arc-gv', rounds: 20, depth: 3, probability: true },
  { model: 'net', layers: '8-6', epochs: 20, learningRate: 0.02, probability: true },
])('onnxruntime gives our labels, scores and probabilities: %j', async (spec) => {
  for (const classes of [2, 4]) await expectSame(await train(blobs(120, classes, { spread: 2.5 }), spec));
});

test.each([
  { layers: 'mnist-cnn', image: '5x6x1', width: 30 },
  { layers: 'cifar-cnn', image: '6x5x3', width: 90 },
])('and those of the convolutional net $layers', async ({ width, ...spec }) => {
  const data = blobs(24, 3, { width, spread: 0.5 });
  const net = await train(data, { ...spec, model: 'net', epochs: 4, loss: 'softmax' });
  // Large values, since the normalization hardly touches small ones.
  await expectSame(net, [...data.x, ...data.x.slice(0, 3).map((row) => row.map((value) => 10 * value))]);
});

test('and those of a compressed model, a sparse one and a precomputed kernel', async () => {
  const data = blobs(120, 3);
  await expectSame((await compress(await train(data, { model: 'ldm' }), data, { basis: 15 })).model);
  await expectSame(await train({ ...data, x: toCsr(data.x) }));
  const rows = precomputed(blobs(50, 3, { seed: 2 }), data).x;
  await expectSame(await train(precomputed(data, data).data, { kernel: 'precomputed' }), rows);
});

test.each([{}, { probability: true }, { model: 'adaboost' }, { model: 'trees' }])(
  'a class without weight never wins: %j',
  async (spec) => {
    for (const classes of [3, 4])
      await expectSame(await train(blobs(120, classes), { ...spec, classWeight: { a: 0 } }));
  },
);

test('ties in the vote, and duels at exactly 0, go to the first class', async () => {
  const spec = { model: 'svm', kernel: 'linear', C: 100, intercept: 'none', scale: 'none' };
  await expectSame(await train(blobs(40, 4, { spread: 8 }), spec), [[0, 0, 0, 0], ...unseen]);
});

test.each([
  ['int64', (label) => label - 2],
  ['float64', (label) => label / 2],
  ['bool', (label) => label > 1],
])('labels keep their type: %s', async (type, convert) => {
  const { x, y } = numbered(blobs(60));
  const model = await train({ x, y: y.map(convert) });
  const outputs = await runOnnx(model, unseen);
  expect(outputs.label.type).toBe(type);
  expectOurAnswers(outputs, model, unseen);
});

test('text columns, missing values and unseen categories are prepared in the graph', async () => {
  const colours = ['red', 'grün', 'blue', null, 'red'];
  const record = ([a, b, c], i) => ({
    colour: colours[i % 5],
    a: i % 7 ? a : null,
    size: c > 0.3 ? 'big' : 'small',
    b,
  });
  const data = blobs(150, 3);
  const rows = [...unseen.map(record), { colour: 'mauve', a: 0.5, size: null, b: null }];
  const x = rows.map(({ a, b }) => [a ?? Number.NaN, b ?? Number.NaN]);
  const text = rows.map(({ colour, size }) => [colour ?? '', size ?? '']);
  const model = await train({ ...data, x: data.x.map(record) }, { scale: 'standard' });
  expectOurAnswers(await runOnnx(model, x, text), model, rows);

  const textOnly = await train({ ...data, x: data.x.map(record).map(({ colour, size }) => ({ colour, size })) });
  expectOurAnswers(await runOnnx(textOnly, null, text), textOnly, rows);
});

test('the input is float32 unless that would blur a column', async () => {
  const moved = (x) => x.map(([a, b]) => [a, 1.7e9 + b]);
  const data = blobs(80);
  const model = await train({ ...data, x: moved(data.x) });
  const outputs = await runOnnx(model, moved(unseen));
  expect([(await runOnnx(await train(data, { model: 'ldm' }), unseen)).type, outputs.type]).toEqual([
    'float32',
    'float64',
  ]);
  expectOurAnswers(outputs, model, moved(unseen));
});

test.each([
  { model: 'svm', gamma: 0.05 },
  { model: 'odm', kernel: 'exponential', gamma: 0.2 },
  { model: 'net', layers: '4', epochs: 100, learningRate: 0.02 },
])('an unscaled timestamp keeps its digits: %j', async (spec) => {
  const lines = readFileSync(caseFile('unscaled-time.csv'), 'utf8').trim().split('\n').slice(1);
  const table = lines.map((line) => line.split(',').map(Number));
  const x = table.map((row) => row.slice(0, 2));
  await expectSame(await train({ x, y: table.map((row) => row[2]) }, { ...spec, scale: 'none' }), x);
});

test('a linear model of a column far from zero takes float64, and one of ordinary columns float32', async () => {
  const { x, y } = blobs(60);
  const spec = { kernel: 'linear', scale: 'none', model: 'svm' };
  const far = x.map(([first, ...rest]) => [first + 1e4, ...rest]);
  for (const [rows, type] of [
    [x, 'float32'],
    [far, 'float64'],
  ]) {
    expect((await runOnnx(await train({ x: rows, y }, spec), rows)).type).toBe(type);
  }
});

test.each([2, 4])('with %i classes, labels follow the class weights beside the probabilities', async (classes) => {
  await expectSame(await train(blobs(120, classes, { spread: 2.5 }), { probability: true, classWeight: { a: 8 } }));
});

test.each(['linear', 'rbf', 'laplacian'])('a %s regression gives its values', async (kernel) => {
  const [model, rows] = [await train(curve(100), { kernel }), curve(50, { seed: 2 }).x];
  expectClose([...(await runOnnx(model, rows)).values.data], model.predict(rows), 1e-3);
});

test('a detector gives its labels and scores', async () => expectSame(await train(blobs(100), { task: 'anomaly' })));

test("a huge cell leaves the other rows' distances alone", async () => {
  const data = blobs(60);
  data.x[0][1] = 1e11;
  await expectSame(await train(data, { gamma: 0.5, scale: 'none' }));
});

test('ranks, gaps, a constant column and pooled categories', async () => {
  const { x, y } = blobs(120, 2);
  const towns = ['Big', 'Vast', '', 'Big', 'Vast'];
  const recordOf = ([a, b], row: number) => ({
    tail: Math.exp(12 * a),
    town: row < 3 ? `rare${row}` : towns[row % 5],
    gappy: row % 7 === 0 ? Number.NaN : b,
    same: 1 + Number(row > 120),
  });
  const model = await train({ x: x.map(recordOf), y }, { model: 'ldm' });
  const rows = unseen
    .map(recordOf)
    .map((record, row) => ({ ...record, town: row % 2 ? record.town.toUpperCase() : record.town }));
  expectOurAnswers(
    await runOnnx(
      model,
      rows.map(({ tail, gappy, same }) => [tail, gappy, same]),
      rows.map(({ town }) => [town]),
    ),
    model,
    rows,
  );
  await expect(
    exportModel(await train({ x: x.map(([a]) => [Math.exp(12 * a)]), y }, { model: 'svm' }), 'libsvm'),
  ).rejects.toThrow(/ranks column 1.*`scale: 'minmax'`/);
});

test.each([2, 3])('auto, with %i classes', async (classes) => expectSame(await train(blobs(120, classes))));

test('the names that a model holds as hashes come from `data`, and the export says so', async () => {
  const x = Array.from({ length: 24 }, (_, row) => ({
    size: row / 7,
    town: row < 6 ? ['Ely', 'Rye'][row % 2] : 'York',
  }));
  const model = await train({ x, y: x.map(({ town }) => town === 'Ely') }, { model: 'svm', C: 100 });
  await expect(exportModel(model, 'onnx')).rejects.toThrow(/2 values of column "town".*`data`/);
  await expect(exportModel(model, 'onnx', { data: x.slice(5) })).rejects.toThrow(/lacks some/);
  expect((await exportModel(model, 'onnx', { data: x })).notices.join()).toMatch(/holds 2 values of column "town"/);
  const outputs = await runOnnx(
    model,
    x.map(({ size }) => [size]),
    x.map(({ town }) => [town]),
    { data: x },
  );
  expectOurAnswers(outputs, model, x);
});

test('trees keep their gaps, target means and sparse rows in the graph', async () => {
  const { x, value } = shops(600);
  const model = await train({ x, y: value }, { model: 'trees', rounds: 40 });
  const rows = [...shops(100, { seed: 2, count: 33 }).x, { size: null, age: null, noise: 0, shop: null }];
  const numbers = rows.map(({ size, age, noise }) => [size ?? Number.NaN, age ?? Number.NaN, noise]);
  const { values } = await runOnnx(
    model,
    numbers,
    rows.map(({ shop }) => [shop ?? '']),
  );
  expectClose([...values.data], model.predict(rows), 1e-9);

  const data = blobs(120);
  await expectSame(await train({ ...data, x: toCsr(data.x) }, { model: 'trees', rounds: 20 }));
});

test.each([
  [2, { effort: 'quick' }],
  [2, { model: 'svm' }],
  [3, { model: 'trees' }],
])('with %i classes, %j answers by its stored threshold in the graph too', async (classes, spec) => {
  const data = blobs(300, classes, { spread: 4 });
  const [model, plain] = [await train(data, { ...spec, cost: { a: 6 } }), await train(data, spec)];
  expect(model.predict(unseen)).not.toEqual(plain.predict(unseen));
  await expectSame(model);
});

test('trees tell rare categories apart, in a file and, given `data`, in the graph', async () => {
  const { x, value } = shops(900, { count: 300 });
  const model = await loadModel((await train({ x, y: value }, { model: 'trees', rounds: 30 })).toBytes());
  const rare = [...new Set(x.map(({ shop }) => shop))].filter(
    (shop) => x.filter((row) => row.shop === shop).length < 5,
  );
  const meanAt = (level: number): number => {
    const own = rare.filter((shop) => (7 * Number(shop.slice(5))) % 5 === level);
    return model.predict(own.map((shop) => ({ ...x[0], shop }))).reduce((a, b) => a + b) / own.length;
  };
  expect(meanAt(4) - meanAt(0)).toBeGreaterThan(0.25);
  await expect(exportModel(model, 'onnx')).rejects.toThrow(/column "shop".*`data`/);
  const numbers = x.map(({ size, age, noise }) => [size, age ?? Number.NaN, noise]);
  const { values } = await runOnnx(
    model,
    numbers,
    x.map(({ shop }) => [shop]),
    { data: x },
  );
  expectClose([...values.data], model.predict(x), 1e-9);
});
