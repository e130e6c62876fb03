import { expect, test } from 'vitest';
import { evaluate, explain, loadModel, train } from '../../src/index.ts';
import { mean, shareEqual } from '../support/data.ts';
import { chance, tableOf } from './support.ts';

const { normal } = chance(5);
const levels = Array.from({ length: 40 }, () => 500 + 100 * normal());
const sales = (random) => {
  const [store, promo, temp] = [random.below(40), random.below(2), random.normal()];
  return [{ store_id: `shop-${store}`, promo, temp }, levels[store] + 30 * promo + 10 * temp + 10 * random.normal()];
};

test('known stores get their own level, new ones the mean, and each has its estimate', async () => {
  const [model, held] = [await loadModel((await train(tableOf(800, 1, sales))).toBytes()), tableOf(400, 2, sales)];
  const { r2 } = (await evaluate(model, held)).metrics;
  expect(r2).toBeGreaterThan(0.97);
  expect(model.fit.estimate.value).toBeLessThan(0.15);
  expect(model.fit.estimate.knownGroups).toBeCloseTo(r2, 1);
  for (const store of [{ store_id: 'elsewhere' }, {}]) {
    const rows = held.x.map(({ promo, temp }) => ({ ...store, promo, temp }));
    expect(Math.abs(mean(model.predict(rows)) - mean(levels) - 15)).toBeLessThan(15);
  }
  const [{ score, baseline, contributions, values }] = (await explain(model, held.x.slice(0, 1))).rows;
  expect(baseline + contributions.promo + contributions.temp + contributions.store_id).toBeCloseTo(score, 3);
  expect(values.store_id).toBe(held.x[0].store_id);
  expect(JSON.stringify(model)).not.toContain('shop-');
});

test.each([2, 3])('groups have offsets for %i classes too', async (classes) => {
  const make = (random) => {
    const store = random.below(40);
    return [{ store_id: `shop-${store}`, temp: random.normal() }, `k${random.uniform() < 0.9 ? store % classes : 0}`];
  };
  const [model, held] = [await train(tableOf(800, 1, make)), tableOf(400, 2, make)];
  expect(shareEqual(model.predict(held.x), held.y)).toBeGreaterThan(0.88);
  expect(model.fit.estimate.value).toBeLessThan(0.65);
});

test('a group that the user names gets no offsets', async () => {
  const model = await train({ ...tableOf(400, 1, sales), group: 'store_id' });
  const [one, other] = model.predict(['shop-1', 'shop-2'].map((store_id) => ({ store_id, promo: 1, temp: 0 })));
  expect([one, model.fit.estimate.knownGroups]).toEqual([other, undefined]);
});
