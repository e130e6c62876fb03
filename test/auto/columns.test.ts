import { expect, test } from 'vitest';
import { evaluate, train } from '../../src/index.ts';
import { shareEqual } from '../support/data.ts';
import { expectClose, refusalOf } from '../support/expectations.ts';
import { chance, tableOf } from './support.ts';

async function resultOf(rows: number, make, spec = {}) {
  const [model, held] = [await train(tableOf(rows, 1, make), spec), tableOf(1000, 2, make)];
  const value =
    model.task === 'regression' ? (await evaluate(model, held)).metrics.r2 : shareEqual(model.predict(held.x), held.y);
  return { model, value };
}

const ring = (extra) => (random, row) => {
  const [a, b] = [random.normal(), random.normal()];
  return [{ a, b, ...extra(chance(row + 1e6 * a), row) }, a * a + b * b > 1.4];
};

test.each([
  ['free text', ({ sentence }) => ({ note: sentence() })],
  ['a few comments', ({ sentence, uniform }) => ({ note: uniform() < 0.1 ? sentence() : '' })],
  ['a category of 300 values', ({ below }) => ({ town: `T${below(300)}` })],
  ['a date', ({ below }) => ({ day: new Date(1.6e12 + below(900) * 864e5).toISOString().slice(0, 10) })],
])('a useless column of %s costs under a point', async (_, extra) => {
  const [plain, cluttered] = [
    await resultOf(
      1000,
      ring(() => ({})),
    ),
    await resultOf(1000, ring(extra)),
  ];
  expect(plain.value).toBeGreaterThan(0.97);
  expect(plain.value - cluttered.value).toBeLessThan(0.01);
});

test('words and numbers act together', async () => {
  const { value } = await resultOf(800, ({ normal, sentence, below }) => {
    const [size, isBroken] = [normal(), below(3) === 0];
    return [{ size, note: `${sentence()} ${isBroken ? 'broken' : 'fine'}` }, Math.abs(size) > 0.5 !== isBroken];
  });
  expect(value).toBeGreaterThan(0.9);
});

test('2,100 towns stand beside a number', async () => {
  const make = ({ normal, below }) => {
    const temp = normal();
    return [{ town: `T${below(2100)}`, temp }, Math.abs(temp) > 0.7];
  };
  expect((await resultOf(10_000, make, { effort: 'quick' })).value).toBeGreaterThan(0.98);
});

test('products of four rows keep their prices, and the file names none', async () => {
  const { normal } = chance(3);
  const prices = Array.from({ length: 300 }, () => 30 + 10 * normal());
  const { model, value } = await resultOf(1200, (random, row) => {
    const x = random.normal();
    return [{ product: `sku-${row % 300}`, x }, prices[row % 300] + 2 * x + random.normal()];
  });
  expect(value).toBeGreaterThan(0.97);
  expect(JSON.stringify(model)).not.toContain('sku-');
});

const cells = [0, 1, 2, 3].flatMap((plan) =>
  ['f', 'm'].flatMap((sex) => [false, true].map((label) => ({ plan, sex, label }))),
);
const counts = {
  x: cells.map(({ plan, sex }) => ({ plan: 'uvwx'[plan], sex })),
  y: cells.map(({ label }) => label),
  weights: cells.map(({ plan, label }) => (label ? 45 - 12 * plan : 5 + 12 * plan)),
};

test('a table of counts gives the model of its rows written out', async () => {
  const written = (values) => values.flatMap((value, row) => new Array(counts.weights[row]).fill(value));
  const [weighted, repeated] = [await train(counts), await train({ x: written(counts.x), y: written(counts.y) })];
  expect(weighted.probabilities(counts.x)[0][1]).toBeGreaterThan(0.82);
  expectClose(weighted.probabilities(counts.x), repeated.probabilities(counts.x), 0.02);
});

test('counts in the millions are learnt too, and other weights are relative', async () => {
  const times = async (factor) =>
    (await train({ ...counts, weights: counts.weights.map((weight) => factor * weight) })).probabilities(counts.x);
  expect((await times(1e5))[0][1]).toBeCloseTo(0.9, 1);
  expectClose(await times(1 / 64), await times(1 / 1024), 1e-9);
});

test.each([1, 2, 3])('with a monotone column, the answer never falls along it (seed %i)', async (seed) => {
  const data = tableOf(400, seed, ({ normal, below }) => {
    const [size, age] = [normal(), normal()];
    return [{ size, age, town: `t${below(6)}` }, size + Math.sin(4 * size) - size / (2 + age * age) + normal()];
  });
  const falls = (model) =>
    data.x.slice(0, 20).some((row) => {
      const values = model.predict(Array.from({ length: 60 }, (_, step) => ({ ...row, size: step / 10 - 3 })));
      return values.some((value, step) => value < values[step - 1]);
    });
  expect(falls(await train(data))).toBe(true);
  const model = await train(data, { monotone: { size: 'increasing' } });
  expect([model.spec.model, falls(model)]).toEqual(['auto', false]);
});

test('it says what the blend is, and refuses an unknown effort', async () => {
  const data = tableOf(
    200,
    1,
    ring(() => ({})),
  );
  for (const effort of ['quick', 'normal', 'best']) {
    const { members } = (await train(data, { effort })).spec.chosen;
    expect(members.reduce((total, { weight }) => total + weight, 0)).toBeCloseTo(1, 9);
  }
  expect(await refusalOf(() => train(data, { effort: 'great' }))).toContain('quick, normal, best');
});
