import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { loadModel, predict, suspects, train } from '../../src/index.ts';
import { tableOf } from '../auto/support.ts';
import { coverageByFifth, iceCream, mean, prices } from '../support/amounts.ts';

const QUICK = { effort: 'quick' };
const widthOf = ([low, high]) => high - low;
const expectAbout90 = (shares: number[]) => expect(shares.filter((share) => share < 0.85 || share > 0.95)).toEqual([]);

const noisy = (noise) => (rows: number, seed: number) =>
  tableOf(rows, seed, (random) => {
    const row = { a: random.normal(), b: random.uniform(), site: random.among(['calm', 'rough']) };
    return [row, 10 * row.a + noise(row, random)];
  });

async function intervalsFor(make, spec: object = QUICK) {
  const [model, { x, y }] = [await train(make(5000, 1), spec, { keepMargins: true }), make(5000, 2)];
  return { x, y, model, ...(await predict(model, x, { coverage: 0.9 })) };
}

test.each([
  ['prices', (rows, seed) => prices(rows, seed, 0.8).table, QUICK],
  ['prices that trees fit as they are', (rows, seed) => prices(rows, seed).table, { model: 'trees', rounds: 100 }],
  ['noise that grows with a signed answer', noisy(({ a }, { normal }) => Math.exp(a / 2) * normal()), QUICK],
])('intervals hold 90%% in every fifth of %s', async (_, make, spec) => {
  const { y, values, intervals } = await intervalsFor(make, spec);
  expectAbout90(coverageByFifth(y, intervals, values));
});

test('and in every fifth of sales but those that are all 0', async () => {
  const { y, values, intervals } = await intervalsFor(iceCream);
  const shares = coverageByFifth(y, intervals, values);
  expect(Math.min(...shares)).toBeGreaterThan(0.85);
  expectAbout90(shares.slice(-2));
});

test('their width follows columns that do not move the answer', async () => {
  const deviationOf = ({ b, site }) => (0.5 + 2 * b) * (site === 'rough' ? 3 : 1);
  const { x, y, intervals } = await intervalsFor(noisy((row, { normal }) => deviationOf(row) * normal()));
  expectAbout90(coverageByFifth(y, intervals, x.map(deviationOf)));
  // A normal variable's 90% lie within 3.29 deviations.
  expect(
    mean(intervals.map((each, row) => Math.abs(Math.log(widthOf(each) / deviationOf(x[row]) / 3.29)))),
  ).toBeLessThan(0.25);
});

test('they lean as the errors do, and a greater coverage holds a smaller', async () => {
  const { x, model, values, intervals } = await intervalsFor(noisy((_, { uniform }) => -5 * Math.log(1 - uniform())));
  expect(mean(intervals.map(([low, high], row) => (high - values[row]) / (values[row] - low)))).toBeGreaterThan(1.3);
  let inner = values.slice(0, 100).map((value) => [value, value]);
  for (let percent = 5; percent < 100; percent++) {
    const { intervals: outer } = await predict(model, x.slice(0, 100), { coverage: percent / 100 });
    expect(outer.filter(([low, high], row) => low > inner[row][0] || high < inner[row][1])).toEqual([]);
    inner = outer;
  }
});

test('a known store gets a narrow interval, and a new one a wide one', async () => {
  const stores = (seed: number, first: number) =>
    tableOf(1500, seed, ({ normal, below }) => {
      const [store, a] = [first + below(60), normal()];
      return [{ store_id: `S${store}`, a }, 10 * a + 30 * Math.sin(store ** 2) + 2 * normal()];
    });
  const model = await loadModel((await train(stores(1, 0), QUICK)).toBytes());
  for (const [first, most] of [
    [0, 15],
    [100, 90],
  ]) {
    const { x, y } = stores(2, first);
    const { values, intervals } = await predict(model, x, { coverage: 0.9 });
    expect(mean(coverageByFifth(y, intervals, values))).toBeGreaterThan(0.82);
    expect(mean(intervals.map(widthOf))).toBeLessThan(most);
  }
});

test('under a long tail few right labels are suspect, and a cheap row at twenty times its price is', async () => {
  const { table, expected } = prices(800, 5, 0.5);
  const cheapest = expected.indexOf(expected.toSorted((a, b) => a - b)[80]);
  const found = await suspects({ ...table, y: table.y.with(cheapest, 20 * expected[cheapest]) }, QUICK);
  expect(found.suspects.length).toBeLessThan(0.02 * 800);
  expect(found.suspects[0].row).toBe(cheapest + 1);
});

test('a model of version 2 keeps its one width: the margin of the rank that conformal prediction takes', async () => {
  const bytes = readFileSync('test/fixtures/releases/0.2.0/models/auto-regression.safetensors');
  const start = 8 + bytes.readUint32LE(0);
  const [from, to] = JSON.parse(bytes.subarray(8, start).toString()).heldOutMargins.data_offsets;
  const margins = new Float64Array(new Uint8Array(bytes.subarray(start + from, start + to)).buffer);
  const model = await loadModel((await loadModel(bytes)).toBytes());
  const row = Object.fromEntries(model.schema.filter(({ role }) => role === 'feature').map(({ name }) => [name, null]));
  for (const coverage of [0.001, 0.5, 0.8, 0.9, 0.937]) {
    const { values, intervals } = await predict(
      model,
      model.schema.length > 0 ? [row] : [model.featureNames.map(() => 0)],
      { coverage },
    );
    const margin = margins[Math.min(margins.length, Math.floor((margins.length + 1) * (1 - coverage) + 1e-9)) - 1];
    expect(intervals).toEqual([[values[0] + margin, values[0] - margin]]);
  }
});
