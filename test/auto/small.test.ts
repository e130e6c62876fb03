import { statSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { packed, packedOutputs, restorePacked, storePacked, unpacked } from '../../src/auto/members/packed-weights.ts';
import { fitQuestions } from '../../src/auto/trainers/words.ts';
import { finish } from '../../src/compute/steps.ts';
import { compress, evaluate, loadModel, predict, train, uncertain } from '../../src/index.ts';
import { narrowed, typeOf, widened } from '../../src/model/narrow-arrays.ts';
import { blobs, mean, toCsr } from '../support/data.ts';
import { expectClose, refusalOf } from '../support/expectations.ts';
import { temporaryFolder } from '../support/folder.ts';
import { cliJson } from '../support/processes.ts';
import { blendOf, chance, mixedTable, tableOf } from './support.ts';

const folder = temporaryFolder();

const wordFrom = ({ below }) =>
  Array.from({ length: 4 + below(4) }, () => String.fromCharCode(97 + below(26))).join('');
const words = chance(9);
const CUES = Array.from({ length: 20 }, () => Array.from({ length: 12 }, () => wordFrom(words)));
/** Twenty teams, each with words of its own. */
const requests = (rows: number, seed: number) =>
  tableOf(rows, seed, ({ sentence, among, below }, row) => {
    const [own, other] = [CUES[row % 20], CUES[below(20)]];
    return [{ text: `${among(own)} ${sentence()} ${among(own)} ${below(3) ? '' : among(other)}` }, `team ${row % 20}`];
  });
const [known, fresh] = [requests(1200, 1), requests(1000, 2)];
const strangers = tableOf(200, 3, (random) => [{ text: `${wordFrom(random)} the ${wordFrom(random)}` }, '']).x;
const model = await loadModel((await train(known)).toBytes());
const shareOf = (items, holds) => mean(items.map((item, at) => Number(holds(item, at))));

test('problems in lanes reach the optimum that ODM does with the same loss, on any threads', async () => {
  const { x, y } = blobs(150, 19, { width: 12 });
  const rows = x.map((row) => row.map((value) => value / Math.hypot(...row)));
  const [classes, weights] = [[...new Set(y)], Float64Array.from(y, (_, row) => (row % 2 ? 0.5 : 1.5))];
  const questions = { matrix: toCsr(rows), weights, count: 19, isYes: (at, row) => y[row] === classes[at] };
  const [one, two] = [
    await fitQuestions(questions, [], { threads: 1 }, () => {}),
    await fitQuestions(questions, [], { threads: 2 }, () => {}),
  ];
  expect([one.converged, two]).toEqual([true, one]);
  for (const at of [0, 15, 18]) {
    const data = { x: rows, y: y.map((label) => label === classes[at]), weights };
    const exact = await train(data, {
      model: 'odm',
      kernel: 'linear',
      scale: 'none',
      mu: 0,
      theta: 0,
      lambda: 300,
      tol: 1e-9,
    });
    const w = [...one.decision.weights.subarray(12 * at, 12 * at + 12), one.decision.intercepts[at]];
    const losses = rows.map((row, i) => {
      const score = [...row, 1].reduce((total, value, k) => total + value * w[k], 0);
      return weights[i] * Math.max(0, 1 - (data.y[i] ? score : -score)) ** 2;
    });
    const excess = (Math.hypot(...w) ** 2 / 2 + 150 * mean(losses)) / exact.fit.objective - 1;
    expect([excess > -1e-6, excess < 0.02]).toEqual([true, true]);
  }
});

test('packed weights stay within half a step, and predict as they do unpacked', () => {
  const weight = fc.oneof({ arbitrary: fc.constant(0), weight: 9 }, fc.integer({ min: -999, max: 999 }));
  const tables = fc
    .integer({ min: 1, max: 70 })
    .chain((outputs) => fc.array(weight, { minLength: 3 * outputs, maxLength: 3 * outputs }));
  const holds = (table: number[]) => {
    const outputs = table.length / 3;
    const own = restorePacked(
      storePacked(packed(Float32Array.from(table), new Float64Array(outputs).fill(1))),
      3,
      outputs,
    );
    const { weights } = unpacked(own);
    for (const [at, value] of table.entries()) {
      const feature = Math.floor(at / outputs);
      const step = Math.max(...table.slice(feature * outputs, (feature + 1) * outputs).map(Math.abs)) / 7;
      expect(Math.abs(weights[(at % outputs) * 3 + feature] - value)).toBeLessThanOrEqual(0.53 * step);
    }
    const wanted = Array.from({ length: outputs }, (_, k) => 1 + 2 * weights[3 * k] - weights[3 * k + 2]);
    expectClose([...finish(packedOutputs(own, toCsr([[2, 0, -1]])))], wanted, 1e-9);
  };
  fc.assert(fc.property(tables, holds), { seed: 1 });
});

test.each([
  [[0, 255], 'U8'],
  [[-128, 127], 'I8'],
  [[256, -32768], 'I16'],
  [[-0, 1.5, 2 ** 100, Number.NEGATIVE_INFINITY], 'BF16'],
  [[32769, 0.5], 'F32'],
  [[0.1], 'F64'],
])('%j is stored as %s, and comes back exactly', (values, type) => {
  const array = Float64Array.from({ length: 64 }, (_, at) => values[at % values.length]);
  expect([typeOf(narrowed(array)), widened(narrowed(array), 'F64')]).toEqual([type, array]);
});

test('a text model takes a few bytes a weight, and a budget costs it little', async () => {
  expect(model.toBytes().length).toBeLessThan(2 * model.classes.length * model.featureNames.length);
  for (const json of [false, true]) {
    const { model: small, before, after } = await compress(model, fresh, { maxBytes: 25_000, json });
    const stored = json ? JSON.stringify(small) : small.toBytes();
    expect([after.bytes, after.bytes <= 25_000, after.bytes > 22_000]).toEqual([stored.length, true, true]);
    expect(after.accuracy).toBeGreaterThan(before.accuracy - 0.02);
    const copy = await loadModel(stored);
    expect((await evaluate(copy, fresh)).metrics.accuracy).toBe(after.accuracy);
    const [own, others] = [
      await predict(copy, fresh.x, { abstain: 0.05 }),
      await predict(copy, strangers, { abstain: 0.05 }),
    ];
    expect(Math.abs(shareOf(own.labels, (label) => label === null) - 0.05)).toBeLessThan(0.04);
    expect(shareOf(others.labels, (label) => label === null)).toBeGreaterThan(0.9);
  }
  expect(await refusalOf(() => compress(model, fresh, { maxBytes: 500 }))).toMatch(
    /cannot be made smaller than \d+ bytes/,
  );
  expect((await compress(model, fresh, { maxBytes: 1e7 })).model).toBe(model);
});

test.each([
  [['trees'], 0],
  [['kernel'], 3],
  [['linear'], 2],
  [['trees', 'kernel', 'additive', 'linear'], 0],
])('a blend of %j, with %i classes and text, keeps its answers in less room', async (kinds, classes) => {
  const whole = await blendOf(mixedTable(600, classes, { hasText: true }), kinds);
  const [maxBytes, rows] = [
    Math.floor(0.6 * whole.toBytes().length),
    mixedTable(300, classes, { seed: 2, hasText: true }),
  ];
  const { model: small, agreement } = await compress(whole, rows, { maxBytes });
  expect([small.toBytes().length <= maxBytes, agreement > 0.9]).toEqual([true, true]);
  expect((await loadModel(small.toBytes())).scores(rows.x)).toEqual(small.scores(rows.x));
});

test('strangers and empty texts get no class and an empty set, and ordinary rows keep their promise', async () => {
  const own = await predict(model, fresh.x, { abstain: 0.1, coverage: 0.9 });
  // The final model had more rows than the held-out ones did, so it is a little surer.
  expect(Math.abs(shareOf(own.labels, (label) => label === null) - 0.085)).toBeLessThan(0.035);
  expect(Math.abs(shareOf(own.sets, (set, row) => set.includes(fresh.y[row])) - 0.9)).toBeLessThan(0.04);
  const others = await predict(model, [{ text: '' }, ...strangers], { abstain: 0.05, coverage: 0.9 });
  expect([others.labels[0], others.sets[0]]).toEqual([null, []]);
  expect(shareOf(others.labels, (label, row) => label === null && others.sets[row].length === 0)).toBeGreaterThan(0.95);
  const plain = await train(blobs(60, 3), { model: 'svm' });
  expect(await refusalOf(() => predict(plain, blobs(3).x, { abstain: 0.05 }))).toMatch(/`keepMargins/);
});

test.each([{ model: 'svm' }, { model: 'trees' }])(
  '%j: uncertain lists the smallest margins, without near copies',
  async (spec) => {
    const [trained, { x }] = [await train(blobs(120, 3), spec), blobs(80, 3, { seed: 2 })];
    const leads = trained.scores(x).map((scores) => Math.max(...scores));
    const twice = [...x, ...x.map((row) => row.map((value) => value + 1e-4))];
    const { rows } = await uncertain(trained, twice, { count: 10 });
    expect(new Set(rows.map(({ row }) => (row - 1) % 80)).size).toBe(10);
    expectClose(
      rows.map(({ margin }) => margin),
      leads.toSorted((a, b) => a - b).slice(0, 10),
      1e-2,
    );
  },
);

test('the commands pass over rows that have a label, and keep a JSON file within its budget', async () => {
  const csv = (labelOf) =>
    ['text,label', ...fresh.x.slice(0, 200).map(({ text }, row) => `${text},${labelOf(row)}`)].join('\n');
  const [path, small] = [folder.write('model.json', JSON.stringify(model)), folder.path('small.json')];
  const [some, all] = [
    folder.write(
      'some.csv',
      csv((row) => (row < 150 ? fresh.y[row] : '')),
    ),
    folder.write(
      'all.csv',
      csv((row) => fresh.y[row]),
    ),
  ];
  const [{ rows }, { after }, { labels }] = await Promise.all([
    cliJson(['uncertain', path, some, '--count', '20']),
    cliJson(['compress', path, all, '--max-bytes', '30000', '--out', small]),
    cliJson(['predict', path, all, '--abstain', '0.5']),
  ]);
  expect([rows.length, rows.every(({ row }) => row > 150), labels.includes(null)]).toEqual([20, true, true]);
  expect([statSync(small).size, after.bytes <= 30_000]).toEqual([after.bytes, true]);
});
