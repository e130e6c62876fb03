import { Matrix, solve } from 'ml-matrix';
import { expect, test } from 'vitest';
import { range } from '../../src/base/vectors.ts';
import { computeTraining } from '../../src/compute/training.ts';
import { compress, exportModel, loadModel, train } from '../../src/index.ts';
import { fitOnLandmarks } from '../../src/kernel-machines/ridge/least-squares.ts';
import { bestRidge, fitRidge, RIDGES, ridgeProblem } from '../../src/kernel-machines/ridge/leave-one-out.ts';
import { readData } from '../../src/node/index.ts';
import { blobs, caseFile, curve, mean, noise, pick, randomNumbers, shareEqual } from '../support/data.ts';
import { expectClose, refusalOf } from '../support/expectations.ts';

const dense = (rows: number[][]) => ({ data: Float64Array.from(rows.flat()), shape: [rows.length, rows[0].length] });
const laplacian = (rows, columns) =>
  new Matrix(
    rows.map((a) =>
      columns.map((b) => Math.exp(-0.3 * a.reduce((total, value, k) => total + Math.abs(value - b[k]), 0))),
    ),
  );
const { x } = blobs(70, 2);
const raw = x.map(([a, b]) => Math.sin(a) + b);
const weights = x.map((_, row) => 0.5 + (row % 2));
const y = raw.map((value) => value - mean(raw.map((each, row) => each * weights[row])));
const examples = { x: dense(x), targets: [Float64Array.from(y)], weights: Float64Array.from(weights) };

test.each([
  ['double', Float64Array, 9],
  ['single', Float32Array, 5],
])('in %s precision, the held-out error is that of leaving each row out and solving again', async (_, Type, digits) => {
  const system = laplacian(x, x).add(Matrix.diag(weights.map((weight) => RIDGES[3] / weight)));
  const errors = y.map((target, row) => {
    const rest = [...range(70)].filter((other) => other !== row);
    const alpha = solve(system.selection(rest, rest), Matrix.columnVector(rest.map((other) => y[other])));
    return weights[row] * (target - system.selection([row], rest).mmul(alpha).get(0, 0)) ** 2;
  });
  const gram = { values: Type.from(laplacian(x, x).to1DArray()), stride: 70 };
  const fit = await computeTraining({}, (workspace) => {
    // What earlier work left in the heap must not matter.
    const mark = workspace.heap.mark();
    workspace.heap.reserve(Type, 1e5).fill(Number.NaN);
    workspace.heap.release(mark);
    return fitRidge(workspace, ridgeProblem(gram, examples), 3);
  });
  expect(fit.error).toBeCloseTo(mean(errors), digits);
  expect(fit.leverage).toBeCloseTo(solve(system, laplacian(x, x)).trace() / 70, digits);
});

test('a ridge that rounding swallows is passed over', async () => {
  const gram = { values: new Float32Array(70 * 70).fill(1), stride: 70 };
  const problem = { ...ridgeProblem(gram, examples), ridges: [1e-12, 1] };
  expect((await computeTraining({}, (workspace) => bestRidge(workspace, problem, 0))).step).toBe(1);
});

test('unscaled rows far from the origin are learnt as well as those near it', async () => {
  const random = randomNumbers(4);
  const x = Array.from({ length: 300 }, () => Array.from({ length: 8 }, () => random() - 0.5));
  const y = x.map(([a, b]) => a * b > 0);
  const [near, far] = await Promise.all(
    [0, 1e9].map((shift) => train({ x: x.map((row) => row.map((value) => value + shift)), y }, { scale: 'none' })),
  );
  expect(near.fit.estimate.value).toBeGreaterThan(0.85);
  expect(far.fit.estimate.value).toBeCloseTo(near.fit.estimate.value, 1);
});

test('the fit on points solves its normal equations', async () => {
  const points = blobs(20, 2, { seed: 3 }).x;
  const [a, metric] = [laplacian(x, points), { kernel: 'laplacian', factor: new Float64Array(4).fill(0.3) }];
  const weighted = a.transpose().mmul(Matrix.diag(weights));
  const wanted = solve(weighted.mmul(a).add(laplacian(points, points).mul(0.1)), weighted.mmul(Matrix.columnVector(y)));
  const found = await computeTraining({}, (workspace) =>
    fitOnLandmarks(workspace, examples, dense(points), metric, 0.1, () => {}),
  );
  expectClose([...found], wanted.to1DArray(), 1e-5);
});

test('the metric finds the two columns that matter among thirty', async () => {
  const random = randomNumbers(5);
  const rows = (count) => {
    const x = Array.from({ length: count }, () => Array.from({ length: 30 }, () => random() - 0.5));
    return { x, y: x.map(([a, b]) => a * b > 0) };
  };
  const [training, held] = [rows(600), rows(300)];
  expect(shareEqual((await train(training)).predict(held.x), held.y)).toBeGreaterThan(0.85);
  expect(shareEqual((await train(training, { model: 'ldm' })).predict(held.x), held.y)).toBeLessThan(0.8);
});

test('four rows are enough for exclusive or', async () => {
  const data = {
    x: [
      [0, 0],
      [0, 1],
      [1, 0],
      [1, 1],
    ],
    y: [0, 1, 1, 0],
  };
  expect((await train(data)).predict(data.x)).toEqual(data.y);
});

test.each([
  ['codes', {}, 0.96],
  ['unit-weights', { weightColumn: 'w' }, 0.95],
])('%s', async (name, options, least) => {
  const model = await train(await readData(caseFile(`${name}.csv`), options));
  const held = await readData(caseFile(`${name}.test.csv`), { like: model });
  expect(shareEqual(model.predict(held), held.y)).toBeGreaterThanOrEqual(least);
});

test('its estimate is not fooled by copies, and its probabilities stay modest on noise', async () => {
  const model = await train(
    pick(
      noise(100),
      Array.from(range(300), (row) => row % 100),
    ),
  );
  expect(model.fit.estimate.value).toBeLessThan(0.65);
  expect(
    mean(model.probabilities(blobs(100, 2, { spread: 1e6, seed: 9 }).x).map((row) => Math.max(...row))),
  ).toBeLessThan(0.7);
});

test('class weights move the labels and leave the probabilities', async () => {
  const data = blobs(150, 3, { spread: 3 });
  const [plain, weighted] = [await train(data), await train(data, { classWeight: { a: 10 } })];
  const count = (model) => model.predict(data.x).filter((label) => label === 'a').length;
  expect(count(weighted)).toBeGreaterThan(count(plain));
  expectClose(weighted.probabilities(data.x), plain.probabilities(data.x), 1e-9);
});

test('a regression comes back from its file, and its spec trains it again', async () => {
  const data = curve(120);
  const model = await train(data);
  expect([model.task, model.spec.chosen.method, model.fit.estimate.metric]).toEqual(['regression', 'all-points', 'r2']);
  expect(model.fit.estimate.value).toBeGreaterThan(0.5);
  for (const again of [await loadModel(model.toBytes()), await train(data, model.spec)])
    expect(again.predict(data.x)).toEqual(model.predict(data.x));
});

test('words get a linear model, and an embedding keeps its scale', async () => {
  const words = await train({ x: ['a red hat', 'a red cap', 'the blue sea', 'the blue sky'], y: [0, 0, 1, 1] });
  expect([words.spec.chosen.method, (await loadModel(words.toBytes())).predict(['red', 'blue'])]).toEqual([
    'linear',
    [0, 1],
  ]);
  expect((await train(noise(40, 96))).spec.scale).toBe('none');
});

test('what it cannot do names the model that can', async () => {
  const data = blobs(30);
  const model = await train(data);
  for (const action of [() => exportModel(model, 'libsvm'), () => compress(model, data, { basis: 5 })]) {
    expect(await refusalOf(action)).toContain("`model: 'ldm'`");
  }
});
