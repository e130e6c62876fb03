import { expect, test } from 'vitest';
import { finish } from '../../src/compute/steps.ts';
import { backfit } from '../../src/model/backfitting.ts';
import { blendOf, chance, tableOf } from '../auto/support.ts';

test.each([0.3, 1])("categories' effects of deviation %d are shrunk as a mixed model's are", (deviation) => {
  const [{ normal }, count, each, noise] = [chance(1), 2000, 4, 0.5];
  const truth = Array.from({ length: count }, () => deviation * normal());
  const below = Int32Array.from({ length: count * each }, (_, row) => 1 + (row % count));
  const values = Float64Array.from(below, (at) => truth[at - 1] + noise * normal());
  const weights = values.map(() => 1);
  const { effects } = finish(
    backfit([{ below, size: count + 1 }], { task: 'regression', values }, weights, Float64Array.of(0)),
  );
  const means = new Float64Array(count + 1);
  for (const [row, at] of below.entries()) means[at] += values[row] / each;
  const dot = (a, b) => a.reduce((total, value, at) => total + value * b[at], 0);
  const wanted = deviation ** 2 / (deviation ** 2 + noise ** 2 / each);
  expect(Math.abs(dot(effects[0][0], means) / dot(means, means) - wanted)).toBeLessThan(0.04);
});

test('it finds the log-odds that drew the labels, and nothing in a useless column', async () => {
  const logit = (a) => 2 * Math.abs(a) - 1;
  const data = tableOf(5000, 1, ({ uniform }) => {
    const a = 2 * uniform() - 1;
    return [{ a, b: uniform() }, uniform() < 1 / (1 + Math.exp(-logit(a)))];
  });
  const model = await blendOf(data, ['additive']);
  for (const a of [-0.8, -0.4, 0.3, 0.8]) {
    const [low, high] = model.scores([0.1, 0.9].map((b) => ({ a, b })));
    // The blend's offset is 0.1.
    expect(Math.abs(low - 0.1 - logit(a))).toBeLessThan(0.25);
    expect(Math.abs(high - low)).toBeLessThan(0.1);
  }
});
