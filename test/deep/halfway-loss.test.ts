import * as tf from '@tensorflow/tfjs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { halfwayLoss, MarginCallback } from '../../src/deep/index.ts';
import { marginsFromScores, summarizeMargins } from '../../src/index.ts';
import { blobs, randomNumbers } from '../support/data.ts';
import { expectClose } from '../support/expectations.ts';

tf.env().set('PROD', true);

const oneHot = (truth, width) => truth.map((index) => Array.from({ length: width }, (_, k) => +(k === index)));

function measured(outputs, labels, options = {}) {
  const loss = halfwayLoss({ onWarning() {}, ...options });
  const { value, grad } = tf.valueAndGrad((given) => tf.mean(loss(tf.tensor(labels), given)))(tf.tensor(outputs));
  return { value: value.arraySync(), gradient: grad.arraySync() };
}

/** Equation 8, in double precision. */
function formula(outputs, labels, { classWeighting = true, oneSided = false }) {
  const width = outputs[0].length;
  let total = 0;
  for (let k = 0; k < width; k++) {
    const largest = Math.max(...outputs.map((row) => Math.abs(row[k])));
    for (const [i, row] of outputs.entries()) {
      const excess = ((labels[i][k] > 0 ? 1 : -1) * row[k]) / largest - 0.5;
      const weight = labels[i][k] > 0 || !classWeighting || width === 1 ? 1 : 1 / (width - 1);
      if (!oneSided || excess < 0) total += weight * excess ** 2;
    }
  }
  return total / outputs.length;
}

function batch(rows, width, seed = 1) {
  const random = randomNumbers(seed);
  const outputs = Array.from({ length: rows }, () => Array.from({ length: width }, () => 4 * random() - 2));
  const truth = outputs.map(() => Math.floor(random() * Math.max(2, width)));
  return { outputs, labels: oneHot(truth, width) };
}

const variants = [{}, { classWeighting: false }, { oneSided: true }];

test.each(variants.flatMap((options) => [1, 2, 5].map((width) => ({ options, width }))))(
  'with $options and $width outputs, the value is the formula and the gradient its finite difference',
  ({ options, width }) => {
    const { outputs, labels } = batch(9, width);
    const { value, gradient } = measured(outputs, labels, options);
    const moved = (i, k, step) => formula(outputs.with(i, outputs[i].with(k, outputs[i][k] + step)), labels, options);
    expect(value).toBeCloseTo(formula(outputs, labels, options), 5);
    expectClose(
      gradient,
      outputs.map((row, i) => row.map((_, k) => (moved(i, k, 1e-6) - moved(i, k, -1e-6)) / 2e-6)),
      1e-5,
    );
  },
);

test('for one output it is the normalised margin variance plus the squared distance of the mean from a half', () => {
  const { outputs, labels } = batch(30, 1);
  const { nmv, mean, min, max } = summarizeMargins(marginsFromScores(labels.flat(), outputs.flat()));
  expect(measured(outputs, labels).value).toBeCloseTo(nmv + (mean / Math.max(-min, max) - 0.5) ** 2, 5);
});

test('the gradient is at right angles to each output, even where rows tie for the maximum', () => {
  const row = fc.tuple(fc.array(fc.integer({ min: -3, max: 3 }), { minLength: 3, maxLength: 3 }), fc.nat(2));
  const property = fc.property(fc.array(row, { minLength: 1 }), fc.constantFrom(...variants), (rows, options) => {
    const [outputs, truth] = [0, 1].map((part) => rows.map((each) => each[part]));
    const { gradient } = measured(outputs, oneHot(truth, 3), options);
    expectClose(tf.sum(tf.mul(outputs, gradient), 0).arraySync(), [0, 0, 0], 1e-5);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test('labels of 0 and 1 equal labels of −1 and 1', () => {
  const { outputs, labels } = batch(6, 3);
  expect(measured(outputs, tf.sub(tf.mul(labels, 2), 1).arraySync())).toEqual(measured(outputs, labels));
});

test.each([0, 1e-40])('outputs that are all %d are pushed towards their labels', (value) => {
  const labels = oneHot([0, 1], 2);
  const found = measured(tf.fill([2, 2], value).arraySync(), labels);
  expect(found.value).toBeCloseTo(0.5);
  expectClose(found.gradient, [-0.5, 0.5, 0.5, -0.5], 1e-6);
});

test('a batch of one has a finite loss and no gradient', () => {
  const { value, gradient } = measured([[2, 3]], [[1, 0]]);
  expect(value).toBeCloseTo(0.25 + 2.25);
  expectClose(gradient, [0, 0], 1e-7);
});

test('labels of another shape are refused', () => {
  expect(() => halfwayLoss()(tf.zeros([4, 1]), tf.zeros([4, 3]))).toThrow(/one-hot/);
});

function example(activation, outputs = 3) {
  const { x, y } = blobs(60, Math.max(2, outputs), { spread: 0.9 });
  const truth = y.map((label) => label.charCodeAt(0) - 97);
  const kernelInitializer = tf.initializers.glorotUniform({ seed: 1 });
  const model = tf.sequential({
    layers: [
      tf.layers.dense({ inputShape: [4], units: 12, activation: 'relu', kernelInitializer }),
      tf.layers.dense({ units: outputs, activation, kernelInitializer }),
    ],
  });
  const warnings = [];
  model.compile({ optimizer: tf.train.adam(0.03), loss: halfwayLoss({ onWarning: (text) => warnings.push(text) }) });
  return { model, warnings, truth, x: tf.tensor(x), y: tf.tensor(oneHot(truth, outputs)) };
}

test.each([1, 3])('model.fit with %i outputs learns, logs its margins and leaks nothing', async (outputs) => {
  const { model, warnings, truth, x, y } = example('linear', outputs);
  const epochs = [];
  const callback = new MarginCallback(x, y, { onMargins: (epoch) => epochs.push(epoch) });
  const { history } = await model.fit(x, y, { epochs: 30, shuffle: false, verbose: 0, callbacks: [callback] });
  const scores = model.predict(x).arraySync();
  const expected = summarizeMargins(
    outputs === 1 ? marginsFromScores(y.dataSync(), scores.flat()) : marginsFromScores(truth, scores),
  );
  expect(callback.summaries.at(-1)).toEqual(expected);
  expect([history.marginErrorRate[29], history.nmv[29]]).toEqual([0, expected.nmv]);
  expect(history.nmv[29]).toBeLessThan(history.nmv[0]);
  expect(epochs).toEqual([...Array(30).keys()]);
  const tensors = tf.memory().numTensors;
  await model.fit(x, y, { epochs: 2, verbose: 0, callbacks: [callback] });
  expect(tf.memory().numTensors).toBe(tensors);
  expect(warnings).toEqual([]);
});

test('a softmax in the last layer gets one warning', async () => {
  const { model, warnings, x, y } = example('softmax');
  await model.fit(x, y, { epochs: 3, verbose: 0 });
  expect(warnings).toEqual([expect.stringMatching(/softmax.*Remove/)]);
});

test.each([1, 4])('smoothed and ±1 labels for %i outputs give the loss of one-hot ones', (width) => {
  const random = randomNumbers(3);
  const outputs = Array.from({ length: 8 }, () => Array.from({ length: width }, () => random() - 0.5));
  const labels = oneHot([0, 1, 2, 3, 0, 1, 0, 3], width);
  for (const recode of [(y) => 0.9 * y + 0.1 / Math.max(2, width), (y) => 2 * y - 1]) {
    expect(
      measured(
        outputs,
        labels.map((row) => row.map(recode)),
      ),
    ).toEqual(measured(outputs, labels));
  }
});

test('several callbacks each have their own history', async () => {
  const { model, x, y } = example('linear');
  const callbacks = [
    new MarginCallback(x, y),
    new MarginCallback(x.neg(), y),
    new MarginCallback(x.mul(2), y, { name: 'val' }),
  ];
  const { history } = await model.fit(x, y, { epochs: 2, verbose: 0, callbacks });
  expect([history.nmv, history.nmv_2, history.val_nmv]).toEqual(
    callbacks.map(({ summaries }) => summaries.map(({ nmv }) => nmv)),
  );
});
