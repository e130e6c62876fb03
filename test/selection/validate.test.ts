import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { compare, kFolds, selectRows, train, trainTestSplit, tune, validate } from '../../src/index.ts';
import { qualityOf } from '../../src/model/quality.ts';
import { parse, seeded } from '../data/helpers.ts';
import { blobs, curve, noise, pick, randomNumbers, toCsv } from '../support/data.ts';
import { expectClose, refusalOf } from '../support/expectations.ts';
import { temporaryFolder } from '../support/folder.ts';
import { cliJson } from '../support/processes.ts';

const folder = temporaryFolder();
/** It learns any rows by heart. */
const SHARP = { model: 'svm', C: 100, gamma: 50 };
const thrice = Array.from({ length: 300 }, (_, row) => row % 100);
const copies = pick(noise(100), thrice);
const random = randomNumbers(2);
const visits = {
  ...copies,
  x: copies.x.map((row) => row.map((value) => value * (1 + 0.001 * random()))),
  groups: thrice,
};

describe.each([
  ['copies', copies],
  ['groups', visits],
])('noise in %s scores as noise', (_, data) => {
  test('in validate, tune and compare', async () => {
    expect((await validate(data, SHARP)).metrics.accuracy).toBeLessThan(0.65);
    expect((await tune(data, SHARP)).estimate.value).toBeLessThan(0.65);
    const { datasets } = await compare(data, { models: ['svm'], C: 100, gamma: 50 }, { repeats: 3 });
    expect(datasets[0].results.svm.mean).toBeLessThan(0.65);
  });

  test("in calibration and in a net's validation rows", async () => {
    const model = await train(data, { ...SHARP, probability: true });
    expect(
      Math.max(...model.probabilities(noise(100).x.map((row) => row.map((value) => 0.9 * value))).flat()),
    ).toBeLessThan(0.9);
    const net = await train(
      data,
      { model: 'net', epochs: 150, learningRate: 0.01, validationFraction: 0.5 },
      { engine: 'cpu' },
    );
    expect(net.fit.net.validationError).toBeGreaterThan(0.3);
  });
});

test('without its groups the same noise would leak', async () => {
  expect((await validate({ ...visits, groups: undefined }, SHARP)).metrics.accuracy).toBeGreaterThan(0.9);
});

test('rows that are equal because the columns have few values are no copies', async () => {
  const x = Array.from({ length: 160 }, (_, row) => [row & 1, (row >> 1) & 1, (row >> 2) & 1]);
  expect((await validate({ x, y: x.map(([a, b, c]) => a ^ b ^ c) }, SHARP)).metrics.accuracy).toBe(1);
});

test('a column named like an id, whose values repeat, is the group in a file and in records, unless it is kept', async () => {
  const text = toCsv(visits)
    .trimEnd()
    .split('\n')
    .map((line, at) => `${at === 0 ? 'customer_id' : `C${thrice[at - 1]}`},${line}`)
    .join('\n');
  const x = visits.x.map((row, at) => ({ customerId: thrice[at], ...row }));
  for (const data of [await parse(text), { x, y: visits.y }])
    expect((await validate(data, SHARP)).metrics.accuracy).toBeLessThan(0.65);
  expect([(await parse(text, { keep: 'customer_id' })).groups, (await parse(text, { time: 'f0' })).groups]).toEqual([
    undefined,
    undefined,
  ]);
});

test('no split parts a group or trains on the future', () => {
  const rows = fc.array(fc.tuple(fc.nat(1), fc.nat(25), fc.nat(40)), { minLength: 60, maxLength: 90 });
  const property = fc.property(rows, fc.boolean(), fc.boolean(), fc.nat(), (given, hasGroups, hasTimes, seed) => {
    const [y, groups, times] = [0, 1, 2].map((at) => given.map((row) => row[at]));
    const data = { x: y.map((_, row) => [row]), y, ...(hasGroups && { groups }), ...(hasTimes && { times }) };
    const folds = kFolds(data, { folds: 3, seed });
    for (const { train: before, test: after } of [...folds, trainTestSplit(data, { seed })]) {
      expect(Math.min(before.length, after.length)).toBeGreaterThan(0);
      if (hasGroups) expect(after.filter((row) => before.some((other) => groups[other] === groups[row]))).toEqual([]);
      if (hasTimes)
        expect(Math.max(...before.map((row) => times[row]))).toBeLessThan(Math.min(...after.map((row) => times[row])));
    }
    const tested = folds.flatMap((fold) => fold.test);
    expect(new Set(tested).size).toBe(hasTimes ? tested.length : y.length);
  });
  fc.assert(property, seeded);
});

test('each held-out prediction is that of a model trained on the other rows, also with folds of your own', async () => {
  const data = blobs(60, 3);
  const folds = kFolds(data, { folds: 3 });
  const result = await validate(data, { model: 'ldm' }, { folds: 3 });
  for (const { train: rows, test: held } of folds) {
    const model = await train(selectRows(data, rows), { model: 'ldm' });
    expectClose(
      held.map((row) => result.scores[row]),
      model.scores(selectRows(data, held)),
      1e-12,
    );
  }
  for (const own of [folds, folds.map((fold) => fold.test)])
    expect(await validate(data, { model: 'ldm' }, { folds: own })).toEqual(result);
  expect((await tune(data, SHARP, { folds })).validation.value).toBeCloseTo(
    (await validate(data, SHARP, { folds })).metrics.accuracy,
    12,
  );
});

test.each([
  [{ folds: [[0], [60]] }, /fold 2 has 60, which is not a row/],
  [{ folds: [[0], { train: [1, 2], test: [2] }] }, /both trains and tests on row 2/],
  [{ folds: 1 }, /`folds`/],
])('%j is refused', async (options, message) => {
  expect(await refusalOf(() => validate(blobs(60), {}, options))).toMatch(message);
});

test('a detector is refused, and so is one group', async () => {
  expect(await refusalOf(() => validate(blobs(60), { task: 'anomaly' }))).toMatch(/anomal/);
  expect(await refusalOf(() => validate({ ...curve(60), groups: Array(60).fill('a') }))).toMatch(/two groups/);
});

test('the metrics are those worked out by hand', () => {
  const chances = [0.1, 0.4, 0.35, 0.8];
  const quality = qualityOf({
    classCount: 2,
    positive: 1,
    truth: Int32Array.of(0, 0, 1, 1),
    predicted: Int32Array.of(0, 0, 0, 1),
    scores: Float64Array.from(chances),
    probabilities: Float64Array.from(chances.flatMap((chance) => [1 - chance, chance])),
  });
  expectClose(
    Object.values(quality),
    [0.75, 0.75, 2 / 3, 1, 0.5, 0.75, 5 / 6, -Math.log(0.9 * 0.6 * 0.35 * 0.8) / 4, (0.01 + 0.16 + 0.4225 + 0.04) / 4],
    1e-12,
  );
});

test('the command writes a line for every row, and the earliest have no prediction', async () => {
  const out = folder.path('held-out.csv');
  const flags = ['validate', folder.write('curve.csv', toCsv(curve(60))), '--time', 'f0', '--out', out];
  await cliJson(flags);
  const { metrics, values } = await cliJson(flags);
  const [header, ...lines] = readFileSync(out, 'utf8').trimEnd().split('\n');
  expect([header, lines.length, Object.keys(metrics)]).toEqual([
    'predicted_value,actual,fold',
    60,
    ['r2', 'rmse', 'mae', 'mape', 'medianApe', 'isAmount'],
  ]);
  expect(values.filter((value) => value === null)).toHaveLength(10);
});
