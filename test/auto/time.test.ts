import { expect, test } from 'vitest';
import { evaluate, loadModel, predict, train, validate } from '../../src/index.ts';
import { coverageByFifth, dailySales, mean } from '../support/amounts.ts';
import { chance, tableOf } from './support.ts';

const QUICK = { effort: 'quick' };
const season = (day: number) => Math.sin((2 * Math.PI * day) / 365.25);
const rmseOf = async (model, rows) => (await evaluate(model, rows)).metrics.rmse;

// The noise alone gives an RMSE of 5.
test.each([
  ['a rise, by a count of days', 'day', 300, (day) => 100 + 2 * day, 6.5],
  ['a rise, by dates', 'date', 730, (day) => 100 + day / 2, 6.5],
  ['a fall below 0', 'date', 400, (day) => 100 - day / 2, 6.5],
  ['a rise with seasons and weeks', 'date', 900, (day) => 200 + day / 3 + 40 * season(day) + 15 * (day % 7 > 4), 9],
])('%s is carried on', async (_, key, days, level, most) => {
  const { past, future } = dailySales(days, 100, level, { key });
  const model = await train(past);
  expect([model.spec.chosen.trend, model.fit.estimate.isForLaterRows]).toEqual([true, true]);
  expect(await rmseOf(model, future)).toBeLessThan(most);
  const { values, intervals } = await predict(model, future.x, { coverage: 0.9 });
  expect(mean(coverageByFifth(future.y, intervals, values))).toBeGreaterThan(0.8);
});

test.each(['date', 'day'])('a trend along a %s that is named as the time holds for rows in any order', async (key) => {
  const { past, future } = dailySales(400, 50, (day) => 100 + day / 2, { key });
  const order = past.y.map((_, row) => (row * 7) % 400);
  const model = await train({ x: order.map((row) => past.x[row]), y: order.map((row) => past.y[row]), time: key });
  expect([model.spec.chosen.trend, (await rmseOf(model, future)) < 6.5]).toEqual([true, true]);
});

test('growth by a share a day is carried on', async () => {
  const { x, y } = tableOf(500, 1, ({ normal, below }, day) => {
    const promo = below(2);
    return [{ day, promo }, 100 * 1.006 ** day * (1 + 0.2 * promo) * Math.exp(0.05 * normal())];
  });
  const model = await train({ x: x.slice(0, 400), y: y.slice(0, 400) });
  expect(model.spec.chosen).toMatchObject({ transform: 'log', trend: true });
  // The noise alone gives 4%.
  expect((await evaluate(model, { x: x.slice(400), y: y.slice(400) })).metrics.mape).toBeLessThan(0.05);
});

test.each([365, 450, 550, 640, 800])('seasons over %i days are no trend', async (days) => {
  for (const start of [0, 90, 180, 270]) {
    const { past } = dailySales(days, 0, (day) => 200 + 50 * season(day + start));
    expect((await train(past, QUICK)).spec.chosen.trend, `from day ${start}`).toBe(false);
  }
});

test('a lasting change of level is kept, and a passing one is not', async () => {
  const lasting = dailySales(600, 50, (day) => (day < 500 ? 100 : 160), { key: 'day' });
  expect(await rmseOf(await train(lasting.past), lasting.future)).toBeLessThan(10);
  const spells = Array.from({ length: 200 }, chance(4).normal).with(99, 3);
  const passing = dailySales(1000, 1000, (day) => 100 + 20 * spells[Math.floor(day / 10)], { key: 'day' });
  expect(await rmseOf(await train(passing.past), passing.future)).toBeLessThan(24);
});

test('the estimate is for later rows, where a series that wanders is hard to foresee', async () => {
  const { normal } = chance(7);
  const steps = Array.from({ length: 600 }, () => 6 * normal());
  const { past } = dailySales(600, 0, (day) => 500 + steps.slice(0, day).reduce((a, b) => a + b, 0), { key: 'day' });
  const [later, random] = [await train(past, QUICK), await train({ ...past, time: false }, QUICK)];
  expect(later.fit.notices).toEqual([expect.stringMatching(/in order of column "day".*`time: false`/)]);
  expect([random.fit.notices, random.fit.estimate.isForLaterRows]).toEqual([[], undefined]);
  expect(random.fit.estimate.value).toBeGreaterThan(0.9);
  expect(later.fit.estimate.value).toBeLessThan(0.7);
});

const { past, future } = dailySales(200, 50, (day) => 100 + 2 * day);
const reordered = (order: number[]) => ({ x: order.map((row) => past.x[row]), y: order.map((row) => past.y[row]) });
const rows = [...past.y.keys()];
const renamed = (name: string, cell) => ({
  ...past,
  x: past.x.map(({ date, promo }, day) => ({ [name]: cell(date, day), promo })),
});

test.each([
  ['the newest first', reordered(rows.toReversed()), true],
  [
    'a gap and a placeholder',
    renamed('date', (date, day) => ({ 50: null, 90: '9999-12-31' })[day] ?? (day === 50 ? null : date)),
    true,
  ],
  ['several rows a week', renamed('Week No', (_, day) => Math.floor(day / 7)), true],
  ['a named time in any order', { ...reordered(rows.map((row) => (37 * row) % 200)), time: 'date' }, true],
  ['no order', reordered(rows.map((row) => (37 * row) % 200)), false],
  [
    'one series after another',
    reordered([...rows.filter((row) => row % 2), ...rows.filter((row) => row % 2 === 0)]),
    false,
  ],
  ['a sorted length of time', renamed('delivery_time', (_, day) => day / 3), false],
  ['dates of birth', renamed('birthDate', (date) => date), false],
  ['a named group', { ...past, x: past.x.map((row, day) => ({ ...row, shop: day % 20 })), group: 'shop' }, false],
])('a table with %s is in order of time: %#', async (_, table, isInOrder) => {
  const { fit, spec } = await train(table, QUICK);
  expect([fit.estimate.isForLaterRows ?? false, spec.chosen.trend]).toEqual([isInOrder, isInOrder]);
});

test('validate keeps its own folds, and a trend keeps a monotone time', async () => {
  expect((await validate(past, { model: 'trees', rounds: 5 })).fold).not.toContain(null);
  const { past: counted } = dailySales(200, 0, (day) => 100 + 2 * day, { key: 'day' });
  const model = await train(counted, { ...QUICK, monotone: { day: 'decreasing' } });
  const [early, late] = model.predict([0, 300].map((day) => ({ day, promo: 0 })));
  expect(late).toBeLessThanOrEqual(early);
});

test('the time may be the only column', async () => {
  const { x, y } = tableOf(120, 1, ({ normal }, day) => [{ day }, 50 + day + normal()]);
  expect((await train({ x, y })).predict([{ day: 150 }])[0]).toBeCloseTo(200, -0.5);
  expect((await train({ x, y: y.map((label, day) => label - day) })).predict([{ day: 150 }])[0]).toBeCloseTo(50, -0.5);
});

test('classes are validated on later rows too, unless they were gathered one after another', async () => {
  const mixed = await train(
    { x: past.x, y: past.x.map(({ promo }, day) => (promo + Number(day % 10 === 0)) % 2 === 1) },
    QUICK,
  );
  expect(mixed.fit.estimate.isForLaterRows).toBe(true);
  const sorted = await train({ x: past.x, y: rows.map((row) => (row < 100 ? 'first' : 'second')) }, QUICK);
  expect([sorted.fit.estimate.isForLaterRows, sorted.fit.estimate.value > 0.9]).toEqual([undefined, true]);
});

test('a linear model carries a date on, also in tuning and from its file, and another kernel does not', async () => {
  const linear = await loadModel((await train(past, { model: 'svm', kernel: 'linear', C: 100 })).toBytes());
  expect(await rmseOf(linear, future)).toBeLessThan(15);
  expect((await validate({ ...past, time: 'date' }, { model: 'odm', kernel: 'linear' })).metrics.r2).toBeGreaterThan(
    0.95,
  );
  expect((await train(past, { model: 'odm' })).prepare(future.x)[49][0]).toBe(1);
});
