import { expect, test } from 'vitest';
import { compare, compress, loadModel, train, tune } from '../../src/index.ts';
import { positiveClass } from '../../src/model/positive-class.ts';
import { readData } from '../../src/node/index.ts';
import { holmAdjusted, leadTest, resample } from '../../src/selection/lead-test.ts';
import { blobs, mean, randomNumbers, sample, shareEqual } from '../support/data.ts';
import { refusalOf } from '../support/expectations.ts';

const seeds = (count: number) => [...Array(count).keys()];
const noiseOf = (rows: number, seed: number) => blobs(rows, 2, { spread: 1e6, width: 6, seed });
const alone = { threads: 1 };

test("where every split tests every row, the test is Student's on the rows with twice their variance", async () => {
  // Ours alone is right on 12 of 50 rows and theirs on 2: the mean is 0.2, and the variance 12/49.
  const scored = (isRight: (row: number) => boolean) => {
    const predicted = Int32Array.from(seeds(50), (row) => +!isRight(row));
    return resample(
      'accuracy',
      { classCount: 2, truth: new Int32Array(50), predicted, scores: new Float64Array(50) },
      Int32Array.from(seeds(50)),
      50,
    );
  };
  const [ours, theirs] = [scored((row) => row < 48), scored((row) => row >= 12)];
  // SciPy: 2 * t.sf(0.2 / sqrt(2 * 12 / 49 / 50), 49)
  expect(await leadTest([ours, ours], [theirs, theirs])).toEqual({
    difference: expect.closeTo(0.2, 12),
    p: expect.closeTo(0.048790562, 7),
  });
});

test("Holm's adjustment", () => {
  expect(holmAdjusted([0.04, 0.01, 0.03, 0.6]).map((p) => +p.toFixed(9))).toEqual([0.09, 0.04, 0.09, 0.6]);
});

test('compare seldom names a winner on noise, and does name a clear one', async () => {
  const grid = { models: ['svm', 'adaboost'], C: 1, gamma: 1, depth: 1, rounds: 10 };
  let winners = 0;
  for (const seed of seeds(40))
    winners +=
      1 - (await compare(noiseOf(60, seed), grid, { ...alone, folds: 2, repeats: 15 })).winTieLoss.adaboost.tie;
  expect(winners).toBeLessThanOrEqual(3);
  const { winTieLoss } = await compare(
    blobs(400, 2, { spread: 2 }),
    { ...grid, rounds: 1 },
    { ...alone, folds: 2, repeats: 15 },
  );
  expect(winTieLoss.adaboost.loss).toBe(1);
});

test.each(['even', 'drawn at random'])(
  "tune's estimate is near chance on noise whose classes are %s, where the winner's score is not",
  async (kind) => {
    const results = [];
    for (const seed of seeds(100)) {
      const { x, y } = noiseOf(40, seed);
      const random = randomNumbers(1000 + seed);
      results.push(
        await tune(
          { x, y: kind === 'even' ? y : y.map(() => random() < 0.5) },
          { model: 'svm', C: [1, 16, 256] },
          alone,
        ),
      );
    }
    expect(Math.abs(mean(results.map(({ estimate }) => estimate.value)) - 0.5)).toBeLessThan(0.025);
    expect(mean(results.map(({ validation }) => validation.value))).toBeGreaterThan(0.55);
  },
);

test("tune's estimate is near the accuracy on new rows", async () => {
  const fresh = blobs(2000, 2, { spread: 2.5, seed: 99 });
  const errors = [];
  for (const seed of seeds(15)) {
    const { estimate, model } = await tune(blobs(200, 2, { spread: 2.5, seed }), { model: 'svm', C: [1, 16] }, alone);
    errors.push(estimate.value - shareEqual(model.predict(fresh.x), fresh.y));
  }
  expect(Math.abs(mean(errors))).toBeLessThan(0.02);
});

test.each([
  [[0, 1], [1, 9], 1],
  [[-1, 1], [1, 9], 1],
  [[1, 2], [9, 1], 1],
  [['No', 'Yes'], [1, 9], 1],
  [[false, true], [1, 9], 1],
  [['fraud', 'ok'], [1, 9], 0],
  [['a', 'b', 'c'], [1, 9, 9], undefined],
])('of %j with %j rows, the positive class is number %s', (classes, totals, index) => {
  expect(positiveClass(classes, totals)).toBe(index);
});

const data = blobs(20);
const kernel = (a, b) => a[0] * b[0];

test.each([
  ['"groups"', () => tune(data, {}, { groups: data.y })],
  ['`group`', () => tune({ ...data, group: data.y })],
  ['"repeat"', () => compare(data, {}, { repeat: 2 })],
  ['"C"', () => train(data, {}, { C: 2 })],
  ['"lable"', () => readData(sample('iris'), { lable: 1 })],
  ['"kernal"', async () => loadModel((await train(data, { model: 'ldm' })).toBytes(), { kernal: kernel })],
  ['"bases"', async () => compress(await train(data, { model: 'ldm' }), data, { basis: 2, bases: 3 })],
  ['"threshold"', async () => (await train(data, { model: 'ldm' })).predict(data.x, { threshold: 0.3 })],
  ['`gamma` has no effect', () => tune(data, { kernel: 'custom', gamma: [1, 10] }, { kernel })],
  ['`gamma` has no effect', () => compare(data, { kernel: 'linear', gamma: 1 })],
  ['`degree` has no effect', () => train(data, { degree: 2 })],
  ['`landmarks` has no effect', () => train(data, { landmarks: 5 })],
  ["is for `model: 'net'`", () => tune(data, {}, { engine: 'cpu' })],
  ['positive has no effect', () => tune(data, {}, { positive: 'a' })],
])('an option that would do nothing is refused: %s', async (message, action) => {
  expect(await refusalOf(action)).toContain(message);
});

test('an option is taken if it acts on some of a grid', async () => {
  expect((await tune(data, { model: 'svm', kernel: ['linear', 'rbf'], gamma: [1, 2], C: 1 })).candidates).toBe(3);
});
