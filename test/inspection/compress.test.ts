import { expect, test } from 'vitest';
import { compress, loadModel, train } from '../../src/index.ts';
import { blobs, shareEqual, toCsr } from '../support/data.ts';
import { expectClose, refusalOf } from '../support/expectations.ts';

test.each([
  { classes: 2, form: (x: number[][]) => x },
  { classes: 3, form: (x: number[][]) => toCsr(x, 40) },
])('$classes classes: a smaller model keeps its answers, and says what it lost', async ({ classes, form }) => {
  const [training, { x: rows, y }] = [blobs(300, classes), blobs(200, classes, { seed: 2 })];
  const x = form(rows);
  const original = await train({ ...training, x: form(training.x) }, { model: 'ldm', probability: true });
  const stored = JSON.stringify(original);
  const { model, before, after, agreement } = await compress(original, { x, y }, { basis: 40 });
  const [was, now] = [original.predict(x), model.predict(x)];
  const [bytesBefore, bytesAfter] = [original, model].map((each) => each.toBytes().length);
  expect(before).toEqual({
    supportVectors: original.supportVectors?.length,
    bytes: bytesBefore,
    accuracy: shareEqual(was, y),
  });
  expect(after).toEqual({ supportVectors: 40, bytes: bytesAfter, accuracy: shareEqual(now, y) });
  expect(model.supportVectors).toHaveLength(40);
  expect(agreement).toBe(shareEqual(was, now));
  expect(agreement).toBeGreaterThan(0.95);
  expect((await loadModel(model.toBytes())).probabilities(x)).toEqual(model.probabilities(x));
  expect(JSON.stringify(original)).toBe(stored);
});

test('a basis that spans the feature space loses nothing', async () => {
  const data = blobs(100);
  const original = await train(data, { kernel: 'poly', degree: 2, coef0: 1 });
  const { model } = await compress(original, data, { basis: 40 });
  expectClose(model.scores(data.x), original.scores(data.x), 1e-2);
});

test.each([10, 500])('no training row is among up to %i points', async (basis) => {
  const data = blobs(60);
  const original = await train(data, { model: 'ldm', scale: 'none' });
  const { model, agreement } = await compress(original, data, { basis });
  expect(model.supportVectors).toHaveLength(Math.min(basis, 60));
  const distances = model.supportVectors.flatMap((point) =>
    data.x.map((row) => Math.hypot(...row.map((value, k) => value - point[k]))),
  );
  expect(Math.min(...distances)).toBeGreaterThan(1e-3);
  expect(agreement).toBeGreaterThan(0.9);
});

test('a linear model, a bad size and unlabelled rows are refused', async () => {
  const data = blobs(20);
  const [linear, rbf] = [await train(data, { kernel: 'linear' }), await train(data, { model: 'ldm' })];
  expect(await refusalOf(() => compress(linear, data, { basis: 5 }))).toContain('linear');
  expect(await refusalOf(() => compress(rbf, data, { basis: 0 }))).toContain('basis');
  expect(await refusalOf(() => compress(rbf, { x: data.x }, { basis: 5 }))).toContain('no labels');
});
