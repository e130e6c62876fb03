import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { crc32 } from '../../src/base/crc32.ts';
import { boosting } from '../../src/boosting/family.ts';
import { encodeClasses } from '../../src/data/classes.ts';
import { toDataset } from '../../src/data/input.ts';
import { PreparedRows } from '../../src/data/preparation/views.ts';
import { type BoostingSpec, loadModel, train, tune } from '../../src/index.ts';
import { internalsOf } from '../../src/model/internals.ts';
import { prepareTraining } from '../../src/model/training-set.ts';
import { readData } from '../../src/node/index.ts';
import { blobs, noise, sample, toCsr } from '../support/data.ts';
import { expectClose, refusalOf } from '../support/expectations.ts';
import { boostSlowly } from './brute-force.ts';

const reference = JSON.parse(readFileSync(new URL('reference.json', import.meta.url), 'utf8'));
const wdbc = await readData(sample('wdbc'));
const adaboost = { model: 'adaboost' } as const;
const xor = {
  x: [
    [0, 0],
    [1, 1],
    [0, 1],
    [1, 0],
  ],
  y: ['a', 'a', 'b', 'b'],
};

test('on small whole numbers, with their many ties and zeros, dense and sparse rows equal brute force', async () => {
  const x = fc.array(fc.integer({ min: -2, max: 3 }), { minLength: 3, maxLength: 3 });
  const row = fc.record({ x, label: fc.constantFrom(-1, 1), weight: fc.integer({ min: 1, max: 3 }) });
  const rows = fc
    .array(row, { minLength: 2, maxLength: 25, size: 'max' })
    .filter((all) => all.some(({ label }) => label !== all[0].label));
  const spec = fc.record({ model: fc.constantFrom('adaboost', 'arc-gv'), depth: fc.integer({ min: 1, max: 3 }) });
  const property = fc.asyncProperty(rows, spec, fc.array(x, { minLength: 5 }), async (examples, some, fresh) => {
    const full: BoostingSpec = { ...some, rounds: 12, scale: 'none' };
    const given = examples.map((example) => example.x);
    const asked = [...given, ...fresh];
    const wanted = asked.map(boostSlowly(examples, full));
    for (const form of [(dense: number[][]) => dense, (dense: number[][]) => toCsr(dense)]) {
      const data = {
        x: form(given),
        y: examples.map(({ label }) => label),
        weights: examples.map(({ weight }) => weight),
      };
      expectClose((await train(data, full)).scores(form(asked)), wanted, 1e-9);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test.each([false, true])(
  'arc-gv, with a signed ϱ %s, equals brute force well past a training error of 0',
  async (signed) => {
    const { x, y } = blobs(40);
    const spec = {
      model: 'arc-gv',
      rounds: 80,
      depth: 1,
      classWeight: null,
      probability: false,
      scale: 'none',
    } as const;
    const model = await train({ x, y }, { ...spec, signed });
    const examples = x.map((row, at) => ({ x: row, label: y[at] === 'b' ? 1 : -1, weight: 1 }));
    expect(Math.min(...model.marginsByRound({ x, y })[39])).toBeGreaterThan(0);
    expectClose(model.scores(x), x.map(boostSlowly(examples, spec, signed)), 1e-9);
  },
);

test.each([
  ['a stump of least error', reference.leastError],
  ['its own stump, for as long as Gini picks the same', reference.gini],
])("the steps and scores are scikit-learn's with %s", async (_, { steps, scores }) => {
  const model = await train(wdbc, { ...adaboost, rounds: steps.length });
  expectClose(
    model.voters[0].map(({ step }) => step),
    steps,
    1e-9,
  );
  expectClose(model.scores(wdbc).slice(0, 20), scores, 1e-9);
});

test("above its last level a tree splits as scikit-learn's does", async () => {
  const spec = { ...adaboost, rounds: 1, depth: 3, scale: 'none' } as const;
  const x = (await train(wdbc, spec)).prepare(wdbc).map((row) => row.slice(0, 10));
  const [[{ tree }]] = (await train({ x, y: wdbc.y }, spec)).voters;
  const [root, atMost, above] = reference.splits.map(([column, threshold]: number[]) => ({
    column,
    threshold: expect.closeTo(threshold, 4),
  }));
  expect(tree).toMatchObject({ ...root, atMost, above });
});

test('arc-gv approaches the greatest minimum margin: 1/3 for three stumps that each miss a row of their own', async () => {
  const x = [
    [0, 1, 1],
    [1, 0, 1],
    [1, 1, 0],
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
  ];
  const data = { x, y: [1, 1, 1, 0, 0, 0] };
  const model = await train(data, { model: 'arc-gv', rounds: 500 });
  expect(Math.min(...model.margins(data))).toBeCloseTo(1 / 3, 5);
  expect(model.stumpCount).toBe(2 * 3 + 2);
});

test.each([2, 3])('with %i classes, margins by round and tried specs are those of shorter fits', async (classes) => {
  const [data, fresh] = [blobs(60, classes), blobs(20, classes, { seed: 2 })];
  const rounds = [30, 1, 7, 7];
  const specs = rounds.map((count): BoostingSpec => ({ model: 'arc-gv', depth: 2, rounds: count }));
  const models = await Promise.all(specs.map((spec) => train(data, spec)));
  expect(models[0].marginsByRound(fresh, { rounds })).toEqual(models.map((model) => model.margins(fresh)));
  expect(models[0].marginsByRound(fresh)[6]).toEqual(models[2].margins(fresh));

  const set = prepareTraining(toDataset(data), 'minmax', encodeClasses(toDataset(data)));
  const trials = await boosting.tryOut(specs, set, new PreparedRows(set.preparation, toDataset(fresh)), {});
  const predictionss = await Promise.all(models.map((model) => internalsOf(model).predictions(fresh)));
  expect(trials).toEqual(predictionss.map(({ views, ...predictions }) => ({ predictions, converged: true })));
  expect(new Set(specs.map(boosting.sharingKey)).size).toBe(1);
});

test('where a new tree earns no step, arc-gv repeats an earlier one and goes on', async () => {
  const model = await train(wdbc, { model: 'arc-gv', depth: 3, rounds: 100 });
  expect(model.voters[0]).toHaveLength(100);
  expect((await loadModel(model.toBytes())).voters).toEqual(model.voters);
  const [halfway, last] = model.marginsByRound(wdbc, { rounds: [50, 100] }).map((margins) => Math.min(...margins));
  expect(last).toBeGreaterThan(halfway);
});

test('a useless stump gives a warning and scores of 0, and a perfect tree ends the fit at once', async () => {
  const [stumps, trees] = [await train(xor, adaboost), await train(xor, { ...adaboost, depth: 2 })];
  expect([stumps.scores(xor), (await loadModel(stumps.toBytes())).scores(xor)]).toEqual(Array(2).fill([0, 0, 0, 0]));
  expect(stumps.fit.warnings.join()).toMatch(/"a" against "b".*`depth`/);
  expect([trees.margins(xor), trees.voters[0].length]).toEqual([[1, 1, 1, 1], 1]);
  expect(trees.fit.notices.join()).toMatch(/ended early.*no error/);
});

test("constant columns give the classes' majority, with a warning", async () => {
  const model = await train({ x: [[1], [1], [1]], y: ['a', 'b', 'b'] }, adaboost);
  expect([model.predict([[5]]), model.fit.warnings.length]).toEqual([['b'], 1]);
});

test.each([
  [1, 1 + Number.EPSILON],
  [-1e308, 1e308],
  [0, Number.MIN_VALUE],
])('a threshold parts %d from %d', async (low, high) => {
  const data = { x: [[low], [high]], y: [0, 1] };
  expect((await train(data, { ...adaboost, scale: 'none' })).predict(data.x)).toEqual([0, 1]);
});

test('a value midway between two others goes the same way at every scale', async () => {
  const x = Array.from({ length: 30 }, (_, row) => [2 * row + 7]);
  const [data, between] = [{ x, y: x.map((_, row) => row % 2) }, x.map(([value]) => [value + 1])];
  for (const scale of ['none', 'minmax', 'standard'] as const) {
    const model = await train(data, { ...adaboost, scale });
    expect(model.scores(between)).toEqual(model.scores(x));
  }
});

test('scores stay within −1..1 after so many rounds that weights would underflow', async () => {
  const data = blobs(60);
  const model = await train(data, { ...adaboost, rounds: 20_000 });
  expect(model.voters[0]).toHaveLength(20_000);
  expect(model.margins(data).every((margin) => margin > 0 && margin <= 1)).toBe(true);
});

test('a million sparse columns cost only their entries', async () => {
  const { x, y } = blobs(200);
  const spec = { ...adaboost, depth: 2, scale: 'none' } as const;
  expect((await train({ x: toCsr(x, 1e6), y }, spec)).voters).toEqual((await train({ x, y }, spec)).voters);
});

test('tuning finds that a product of two signs needs more than stumps', async () => {
  const { x } = noise(200, 2);
  const { best, candidates } = await tune({ x, y: x.map(([a, b]) => a * b > 0) }, adaboost);
  expect(candidates).toBe(15);
  expect(best).not.toMatchObject({ depth: 1 });
});

test('bad options are refused by name', async () => {
  const refused = (extra: object, options = {}) =>
    refusalOf(() => train(noise(2000), { ...adaboost, ...extra }, options));
  expect(await refused({ rounds: 0 })).toMatch(/`rounds`: expected a whole number/);
  expect(await refused({ depth: 17 })).toMatch(/`depth`: .* 1 to 16/);
  expect(await refused({ C: 1 })).toMatch(/`C` is not an option of adaboost/);
  expect(await refused({ classWeight: { a: 0 } })).toMatch(/Fewer than two classes/);
  expect(await refused({}, { memory: 0.01 })).toMatch(/`memory`/);
  const model = await train(xor, adaboost);
  expect(await refusalOf(() => model.marginsByRound(xor, { rounds: [201] }))).toMatch(/1 to 200.*201/);
});

test.each([
  ['children', Int32Array, 1, 1, 'trees'],
  ['values', Float64Array, 3, 0.5, 'trees'],
  ['steps', Float64Array, 0, -1, 'step'],
  ['columns', Int32Array, 0, 2, 'index'],
])('a stored model whose %s were changed is refused', async (name, Values, at, value, fault) => {
  const stored = JSON.parse(JSON.stringify(await train(xor, { ...adaboost, depth: 2 })));
  const values = new Values(Uint8Array.from(Buffer.from(stored.arrays[name].base64, 'base64')).buffer);
  values[at] = value;
  stored.arrays[name].base64 = Buffer.from(values.buffer).toString('base64');
  expect(await refusalOf(() => loadModel(stored))).toContain('checksum');
  stored.checksums[name] = crc32(new Uint8Array(values.buffer));
  expect(await refusalOf(() => loadModel(stored))).toMatch(new RegExp(`damaged.*${fault}`));
});
