import * as tf from '@tensorflow/tfjs';
import { expect, test } from 'vitest';
import { layerMargins } from '../../src/deep/index.ts';
import { train } from '../../src/index.ts';
import { blobs, mean } from '../support/data.ts';
import { expectClose, refusalOf } from '../support/expectations.ts';
import { dot } from '../support/kernels.ts';
import { stripes } from './examples.ts';

const { x, y } = blobs(230, 3);
const classes = y.map((label) => 'abc'.indexOf(label));
const rows = tf.tensor(x);
let seed = 0;
const dense = (units, others) =>
  tf.layers.dense({
    units,
    kernelInitializer: tf.initializers.glorotNormal({ seed: ++seed }),
    biasInitializer: tf.initializers.randomNormal({ seed: ++seed }),
    ...others,
  });
const stack = (...layers) => tf.sequential({ layers: [tf.layers.inputLayer({ inputShape: [4] }), ...layers] });
const leadOf = (scores, truth) => scores[truth] - Math.max(...scores.toSpliced(truth, 1));

test.each([
  ['no activation', () => [dense(3)]],
  ['a softmax', () => [dense(3, { activation: 'softmax' })]],
  ['a softmax layer', () => [dense(3), tf.layers.softmax()]],
])('a linear model with %s has the exact distance to the plane against the best other class', async (_, layers) => {
  const model = stack(...layers());
  const [planes, biases] = model.getWeights().map((weights) => weights.transpose().arraySync());
  const exact = x.map((row, at) => {
    const scores = planes.map((plane, k) => dot(plane, row) + biases[k]);
    const rival = scores.indexOf(Math.max(...scores.toSpliced(classes[at], 1)));
    return leadOf(scores, classes[at]) / Math.hypot(...planes[classes[at]].map((value, j) => value - planes[rival][j]));
  });
  const variances = x[0].map((_, j) => mean(x.map((row) => row[j] ** 2)) - mean(x.map((row) => row[j])) ** 2);
  const spread = Math.sqrt(variances.length * mean(variances));
  for (const labels of [classes, tf.tensor(classes), tf.oneHot(classes, 3)]) {
    const [input, ...others] = await layerMargins(model, rows, labels);
    expect([input.layer, others]).toEqual(['input', []]);
    expectClose(input.distances, exact, 1e-5);
    expectClose(
      input.margins,
      exact.map((distance) => distance / spread),
      1e-5,
    );
  }
});

test('one sigmoid output is a boundary between two classes', async () => {
  const model = stack(dense(1, { activation: 'sigmoid' }));
  const [plane, [bias]] = model.getWeights().map((weights) => [...weights.dataSync()]);
  const labels = classes.map((index) => index % 2);
  const exact = x.map((row, at) => ((2 * labels[at] - 1) * (dot(plane, row) + bias)) / Math.hypot(...plane));
  expectClose((await layerMargins(model, rows, labels))[0].distances, exact, 1e-5);
});

test('rescaling a layer scales its distances and leaves every margin as it was', async () => {
  const relu = { activation: 'relu' };
  const model = stack(dense(20, relu), tf.layers.dropout({ rate: 0.5 }), dense(20, relu), dense(3));
  const before = await layerMargins(model, rows, classes);
  const factors = [8, 8, 1 / 8, 1, 3, 3];
  model.setWeights(model.getWeights().map((weights, at) => weights.mul(factors[at])));
  const tensors = tf.memory().numTensors;
  const after = await layerMargins(model, rows, classes);
  expect([after.length, tf.memory().numTensors]).toEqual([3, tensors]);
  expect(after[1].spread / before[1].spread).toBeCloseTo(8, 4);
  for (const [at, { margins }] of after.entries()) expectClose(margins, before[at].margins, 1e-4);
});

/** A row's lead over the length of its gradient, by central differences. */
function byDifferences(scoresOf, row, truth, step) {
  const moved = row.flatMap((_, j) => [step, -step].map((shift) => row.with(j, row[j] + shift)));
  const [lead, ...leads] = scoresOf([row, ...moved]).map((scores) => leadOf(scores, truth));
  return lead / Math.hypot(...row.map((_, j) => (leads[2 * j] - leads[2 * j + 1]) / (2 * step)));
}

test('a model with a skip connection agrees with finite differences', async () => {
  const input = tf.input({ shape: [4] });
  const joined = tf.layers.add().apply([input, dense(4, { activation: 'tanh' }).apply(input)]);
  const model = tf.model({ inputs: input, outputs: dense(3).apply(joined) });
  const layers = await layerMargins(model, rows, classes);
  const scoresOf = (some) => model.predict(tf.tensor(some)).arraySync();
  const wanted = x.slice(0, 9).map((row, at) => byDifferences(scoresOf, row, classes[at], 1e-3));
  expect(layers.length).toBe(3);
  expectClose(layers[0].distances.slice(0, 9), wanted, 2e-3);
});

test.each([
  [{ layers: '12-8' }, blobs(90, 3), ['input', 'dense 1', 'dense 2'], 1e-3],
  [
    { layers: 'mnist-cnn', image: '6x6' },
    stripes(40, 6, 6),
    ['input', 'convolution 1', 'convolution 2', 'dense 3'],
    0.02,
  ],
])("marginkit's own net %j agrees with finite differences", async (shape, data, names, step) => {
  const model = await train(data, { model: 'net', epochs: 4, scale: 'none', ...shape });
  const layers = await layerMargins(model, data);
  expect(layers.map(({ layer }) => layer)).toEqual(names);
  for (const { margins } of layers) expect(margins.map(Math.sign)).toEqual(model.margins(data).map(Math.sign));
  const ratios = data.x.slice(0, 9).map((row, at) => {
    const wanted = byDifferences((some) => model.outputs(some), row, model.classes.indexOf(data.y[at]), step);
    return layers[0].distances[at] / wanted;
  });
  // A step may cross a kink, so the median is taken.
  expect(ratios.sort()[4]).toBeCloseTo(1, 2);
});

test('what it cannot measure is refused by name', async () => {
  const model = stack(dense(3));
  expect(await refusalOf(() => layerMargins(model, rows, classes.slice(1)))).toContain('y has 229');
  expect(await refusalOf(() => layerMargins(model, rows, classes.with(4, 3)))).toContain('row 5');
  expect(await refusalOf(() => layerMargins(model, x, classes))).toContain('tensor');
  expect(await refusalOf(() => layerMargins(model, tf.zeros([230, 5]), classes))).toContain('[230,5]');
  expect(await refusalOf(() => layerMargins(model, tf.tensor(x.with(2, [0, 0, 0, Number.NaN])), classes))).toContain(
    'Row 3',
  );
  expect(await refusalOf(async () => layerMargins(await train({ x, y }, { model: 'svm' }), { x, y }))).toContain('svm');
});
