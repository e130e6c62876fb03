import * as ort from 'onnxruntime-web';
import { describe, expect, test } from 'vitest';
import {
  compress,
  evaluate,
  explain,
  exportModel,
  loadModel,
  predict,
  train,
  tune,
  validate,
} from '../../src/index.ts';
import { dailySales, iceCream, mean, prices } from '../support/amounts.ts';
import { expectClose } from '../support/expectations.ts';

ort.env.wasm.numThreads = 1;
const [{ table: known }, { table: fresh, expected }] = [prices(500, 1), prices(500, 2)];
const LINEAR = { model: 'svm', kernel: 'linear' };

async function onnxValues(model, numbers: number[][], texts?: string[]) {
  const session = await ort.InferenceSession.create((await exportModel(model, 'onnx')).bytes);
  const { type } = session.inputMetadata[session.inputNames.indexOf('x')];
  const { values } = await session.run({
    x: new ort.Tensor(type, numbers.flat(), [numbers.length, numbers[0].length]),
    ...(texts && { text: new ort.Tensor('string', texts, [texts.length, 1]) }),
  });
  await session.release();
  return [...values.data];
}

async function expectExplained(model, rows) {
  const values = model.predict(rows);
  const explained = (await explain(model, rows)).rows;
  expectClose(
    explained.map(({ score }) => score),
    values,
    1e-9,
  );
  const sums = explained.map(({ baseline, contributions }) =>
    Object.values(contributions).reduce((a, b) => a + b, baseline),
  );
  expectClose(
    sums.map((sum, row) => sum / values[row]),
    values.map(() => 1),
    1e-4,
  );
  return explained;
}

describe.each([
  {},
  { model: 'trees', transform: 'log' },
  { ...LINEAR, transform: 'log' },
  { model: 'odm', transform: 'auto' },
])('%j', (spec) => {
  const trained = train(known, spec, { keepMargins: true });

  test("answers near each row's mean, and not its median", async () => {
    const model = await trained;
    expect(model.spec.chosen?.transform ?? model.spec.transform).toBe('log');
    const ratios = model.predict(fresh.x).map((value, row) => Math.log(value / expected[row]));
    expect(Math.abs(mean(ratios))).toBeLessThan(0.15);
    expect(mean(ratios.map(Math.abs))).toBeLessThan(0.3);
  });

  test('answers alike at once, on threads, from its file and in ONNX', async () => {
    const model = await trained;
    const [values, loaded] = [model.predict(fresh.x), await loadModel(model.toBytes())];
    expectClose(await model.predictAsync(fresh.x), values, 1e-9);
    expect(await predict(loaded, fresh.x, { coverage: 0.9 })).toEqual(await predict(model, fresh.x, { coverage: 0.9 }));
    expectClose(
      model.margins(fresh),
      fresh.y.map((label, row) => label - values[row]),
      1e-9,
    );
    const found = await onnxValues(
      model,
      fresh.x.map(({ size, age }) => [size, age]),
      fresh.x.map(({ kind }) => kind),
    );
    expectClose(
      found.map((value, row) => value / values[row]),
      values.map(() => 1),
      1e-4,
    );
  });

  test("is explained in the label's units", async () => {
    const [large, small] = await expectExplained(
      await trained,
      [1.5, -1.5].map((size) => ({ size, age: 0, kind: 'fine' })),
    );
    expect([large.contributions.size > 500, small.contributions.size < -50]).toEqual([true, true]);
  });

  test('gives an odd row a finite answer of 0 or more', async () => {
    for (const value of (await trained).predict([1e6, -1e6].map((size) => ({ size, age: 0, kind: 'fine' }))))
      expect(value >= 0 && value < 100 * Math.max(...known.y)).toBe(true);
  });
});

test('under much noise the answers are still means, which are 65% above the medians', async () => {
  const [{ table }, { table: other, expected: means }] = [prices(3000, 3, 1), prices(200, 4, 1)];
  const model = await train(table, { ...LINEAR, transform: 'log' });
  expect(Math.abs(mean(model.predict(other.x).map((value, row) => Math.log(value / means[row]))))).toBeLessThan(0.15);
});

test.each([{}, { transform: 'none' }, { ...LINEAR, transform: 'log' }])(
  '%j stays at 0 or more where the labels do',
  async (spec) => {
    const model = await train(iceCream(300, 1), spec, { keepMargins: true });
    const { values, intervals } = await predict(model, iceCream(300, 2).x, { coverage: 0.99 });
    expect(Math.min(...values, ...intervals.flat())).toBe(0);
  },
);

test('negative labels get negative answers, and no logarithm', async () => {
  const table = { x: known.x, y: known.y.map((label) => label - 500) };
  for (const spec of [{ effort: 'quick' }, { ...LINEAR, transform: 'auto' }]) {
    expect(Math.min(...(await train(table, spec)).predict(fresh.x))).toBeLessThan(0);
    await expect(train(table, { ...spec, transform: 'log' })).rejects.toThrow(
      /needs labels of 0 or more, but \d+ are negative/,
    );
  }
});

test('where causes add up, held-out rows choose the label itself', async () => {
  const x = known.x.map(({ size, age }) => ({ area: Math.exp(size), age }));
  const y = x.map(({ area, age }, row) => 50 + 40 * area + 10 * age + Math.sin(row));
  expect((await train({ x, y }, { ...LINEAR, scale: 'standard', transform: 'auto' })).spec.transform).toBe('none');
});

test('it is for a regression alone, and for no format that cannot undo it', async () => {
  await expect(
    train({ x: known.x, y: known.y.map((label) => label > 300) }, { task: 'classification', transform: 'log' }),
  ).rejects.toThrow('`transform` has no effect');
  const model = await train({ x: known.x.map(({ size }) => [size]), y: known.y }, { ...LINEAR, transform: 'log' });
  await expect(exportModel(model, 'libsvm')).rejects.toThrow('cannot undo the logarithm');
});

test("tuning, validating, compressing and each round's margins are in the label's units", async () => {
  const tuned = await tune(known, { ...LINEAR, C: 1, transform: ['none', 'log'] }, { metric: 'median-ape' });
  expect(tuned.model.spec.transform).toBe('log');
  const { medianApe } = (await validate(known, { ...LINEAR, transform: 'log' })).metrics;
  // The median of |exp(0.4 z + 0.08) − 1| is 0.27.
  for (const found of [medianApe, tuned.estimate.value, (await evaluate(tuned.model, fresh)).metrics.medianApe])
    expect(Math.abs(found - 0.27)).toBeLessThan(0.06);
  expect(
    (await compress(await train(known, { model: 'odm', transform: 'log' }), fresh, { basis: 60 })).agreement,
  ).toBeGreaterThan(0.95);
  const trees = await train(known, { model: 'trees', rounds: 20, transform: 'log' });
  expectClose(trees.marginsByRound(fresh).at(-1), trees.margins(fresh), 1e-6);
});

test.each([
  ['a line', (day) => 100 + 2 * day],
  ['growth', (day) => 300 * 1.01 ** day],
])('a trend that is %s is stored, explained and exported', async (_, level) => {
  const { past, future } = dailySales(300, 50, level, { key: 'day' });
  const model = await train(past, { effort: 'quick' });
  const rows = [...future.x, { day: null, promo: 0 }, { day: 1e9, promo: 1 }];
  const values = model.predict(rows);
  expect((await loadModel(JSON.stringify(model))).predict(rows)).toEqual(values);
  const found = await onnxValues(
    model,
    rows.map(({ day, promo }) => [day ?? Number.NaN, promo]),
  );
  expectClose(
    found.map((value, row) => value / values[row]),
    values.map(() => 1),
    1e-5,
  );
  const [{ contributions }] = await expectExplained(model, future.x.slice(-1));
  expect(contributions.day / (level(349) - level(150))).toBeCloseTo(1, 0.7);
});
