import { expect, test } from 'vitest';
import { toBfloat16 } from '../../src/base/bfloat16.ts';
import { codedShapes } from '../../src/data/preparation/coded.ts';
import { explain, loadModel, train, tune } from '../../src/index.ts';
import { internalsOf } from '../../src/model/internals.ts';
import { parseStored, toSafetensors } from '../../src/model/stored.ts';
import { coarsened, mergeForests } from '../../src/trees/forest.ts';
import { forestOutputs } from '../../src/trees/predict.ts';
import { restoreForests, storeForests } from '../../src/trees/store.ts';
import { blobs, mean, noise, randomNumbers, shareEqual, toCsv } from '../support/data.ts';
import { expectClose, refusalOf } from '../support/expectations.ts';
import { temporaryFolder } from '../support/folder.ts';
import { cliJson } from '../support/processes.ts';
import { forestOf, meanSquare, reloaded, shops } from './support.ts';

const TREES = { model: 'trees' } as const;
const folder = temporaryFolder();

test('a batch and its rows one by one get the very same scores, with gaps and unknown categories', async () => {
  const { x, value, classes } = shops(1500);
  const rows = [...shops(700, { seed: 2, count: 33 }).x, { size: null, age: -1e300, noise: 1e300, shop: null }];
  for (const y of [value, classes(3)]) {
    const model = await reloaded(await train({ x, y }, { ...TREES, rounds: 40 }));
    expect(model.scores(rows)).toEqual(rows.map((row) => model.scores([row])[0]));
    expect(await model.scoresAsync(rows)).toEqual(model.scores(rows));
  }
});

test('a gap that means something is learnt, and one that training never had goes with most rows', async () => {
  const random = randomNumbers(1);
  const x = Array.from({ length: 600 }, (_, row) => ({ a: row % 5 ? random() : null, b: random() }));
  const model = await train({ x, y: x.map(({ a, b }) => (a === null ? 10.5 : 0) + (b < 0.1 ? 3 : 0)) }, TREES);
  const rows = [
    { a: null, b: 0.5 },
    { a: 0.5, b: 0.5 },
    { a: -9, b: 0.05 },
    { a: 9, b: null },
  ];
  for (const [at, wanted] of [10.5, 0, 3, 0].entries())
    expect(Math.abs(model.predict(rows)[at] - wanted)).toBeLessThan(0.5);
  expect(model.fit.notices.join()).not.toContain('Imputed');
});

test('a category of a thousand values is learnt, and a useless one is not learnt by heart', async () => {
  const [data, fresh] = [1, 2].map((seed) => shops(12_000, { seed, count: 1000 }));
  const model = await train({ x: data.x, y: data.value }, { ...TREES, rounds: 60, leaves: 8, learningRate: 0.3 });
  // The noise alone is 1/12, and the shop adds 1/2.
  expect(meanSquare(model.margins({ x: fresh.x, y: fresh.value }))).toBeLessThan(0.3);

  const random = randomNumbers(3);
  const [y, freshY] = [0, 1].map(() => data.x.map(() => random() - 0.5));
  const blind = await train({ x: data.x, y }, { ...TREES, rounds: 30, leaves: 4 });
  expect(meanSquare(blind.margins({ x: fresh.x, y: freshY }))).toBeLessThan(1.02 * meanSquare(freshY));
});

test('of a date it learns the weekday, the hour and the season, and goes on with them into later years', async () => {
  const random = randomNumbers(1);
  const rowsOf = (year: number, years: number) => {
    const times = Array.from(
      { length: 1500 },
      () => new Date(Date.UTC(year, 0, 1, Math.floor(8760 * years * random()))),
    );
    const y = times.map(
      (time) =>
        0.5 + Number(time.getUTCDay() % 6 === 0) + Number(time.getUTCHours() > 17) + Number(time.getUTCMonth() > 8),
    );
    return { x: times.map((time) => ({ when: time.toISOString() })), y };
  };
  const model = await reloaded(await train(rowsOf(2019, 3), { ...TREES, task: 'regression', rounds: 80, leaves: 4 }));
  expect(meanSquare(model.margins(rowsOf(2024, 1)))).toBeLessThan(0.02);
});

test('held-out rows stop it early on noise, even where every row has copies or a group', async () => {
  const { x, y } = noise(200);
  const thrice = <Item>(list: Item[]) => [...list, ...list, ...list];
  const near = thrice(x).map((row, at) => row.map((value) => value + at));
  const roundsOn = async (data) => (await train(data, TREES)).spec.rounds;
  expect(await roundsOn({ x: thrice(x), y: thrice(y) })).toBeLessThan(80);
  expect(await roundsOn({ x: near, y: thrice(y), groups: thrice([...x.keys()]) })).toBeLessThan(80);
  // Without the groups, the near copies look like something to learn.
  expect(await roundsOn({ x: near, y: thrice(y) })).toBeGreaterThan(200);
});

test('a guessed group gets an offset, which a new group does not', async () => {
  const random = randomNumbers(1);
  const x = Array.from({ length: 900 }, (_, row) => ({ store_id: `s${row % 45}`, size: random() }));
  const value = x.map(({ size }, row) => 1000 * (size + ((row % 45) % 4) + 0.1 * random()));
  const model = await reloaded(await train({ x, y: value }, TREES));
  expect(model.featureNames).toEqual(['size']);
  expect(Math.sqrt(meanSquare(model.margins({ x, y: value })))).toBeLessThan(200);
  expect(Math.abs(model.predict([{ store_id: 'new', size: 0.5 }])[0] - mean(value))).toBeLessThan(300);

  const y = value.map((own) => 'abcde'[Math.floor(own / 1000)]);
  const classifier = await train({ x, y }, { ...TREES, rounds: 20, classWeight: { e: 0 } });
  expect(shareEqual(classifier.predict(x), y)).toBeGreaterThan(0.85);
  for (const { baseline, contributions, score } of (await explain(classifier, x.slice(0, 9))).rows)
    expect(baseline + contributions.size).toBeCloseTo(score, 9);
});

test('with times, the rounds are chosen on later rows', async () => {
  const random = randomNumbers(1);
  const x = Array.from({ length: 900 }, (_, row) => [row, random()]);
  // What holds in one stretch of time is turned round in the next.
  const y = x.map(([time]) => (Math.floor(time / 128.6) % 2 ? 1 : -1) + 0.01 * random());
  const [shuffled, inOrder] = await Promise.all(
    [{}, { times: x.map(([time]) => time) }].map((extra) => train({ x, y, ...extra }, TREES)),
  );
  expect(inOrder.spec.rounds).toBeLessThan(shuffled.spec.rounds / 5);
});

test("a model's spec trains it again, and its margins by round are those of shorter runs", async () => {
  const { x, two, value } = shops(400);
  for (const y of [two, value]) {
    const model = await train({ x, y }, TREES);
    expect((await train({ x, y }, model.spec)).scores(x)).toEqual(model.scores(x));
    const shorter = await train({ x, y }, { ...model.spec, rounds: 7 });
    expect(model.marginsByRound({ x, y }, { rounds: [model.spec.rounds, 7] })).toEqual(
      [model, shorter].map((each) => each.margins({ x, y })),
    );
    expect(await refusalOf(() => shorter.marginsByRound({ x, y }, { rounds: [8] }))).toContain('from 1 to 7');
  }
});

test('every leaf has five different rows, however often they are repeated', async () => {
  const { x, y } = blobs(60);
  const copies = [0, 1, 2, 3, 4, 5].flatMap(() => [...x.keys()]);
  const model = await train(
    { x: copies.map((row) => x[row]), y: copies.map((row) => y[row]) },
    { ...TREES, rounds: 30 },
  );
  const { covers, thresholds, splits } = forestOf(model);
  expect(splits.length).toBeGreaterThan(60);
  expect(Math.min(...covers)).toBeCloseTo(30, 3);
  expect(x.flat().filter((cell) => thresholds.includes(cell))).toEqual([]);
});

test('class weights move the labels but not the probabilities, and the scale of row weights changes nothing', async () => {
  const data = blobs(3000, 2, { spread: 4 });
  const spec = { ...TREES, rounds: 60, leaves: 4 };
  const [plain, weighted] = await Promise.all(
    [null, { b: 5 }].map((classWeight) => train(data, { ...spec, classWeight })),
  );
  const shareOfB = (model) => mean(model.predict(data.x).map((label) => Number(label === 'b')));
  expect(shareOfB(weighted)).toBeGreaterThan(shareOfB(plain) + 0.1);
  expect(mean(weighted.probabilities(data.x).map(([, p]) => p))).toBeCloseTo(0.5, 1);
  expectClose(
    (await train({ ...data, weights: data.y.map(() => 2 ** -60) }, spec)).scores(data.x),
    plain.scores(data.x),
    1e-9,
  );
});

test.each([1e-100, 1e100])('labels of the size %d are learnt as any others', async (size) => {
  const { x, value } = shops(300);
  const model = await reloaded(await train({ x, y: value.map((own) => size * (own + 1e4)) }, { ...TREES, rounds: 50 }));
  expect(meanSquare(model.predict(x).map((own, row) => own / size - 1e4 - value[row]))).toBeLessThan(0.2);
});

test('forty classes are told apart', async () => {
  const [data, fresh] = [1, 2].map((seed) => {
    const random = randomNumbers(seed);
    const x = Array.from({ length: 2000 }, () => [random(), random(), random()]);
    return { x, y: x.map(([a, b]) => `${Math.floor(8 * a)} ${Math.floor(5 * b)}`) };
  });
  expect(shareEqual((await train(data, { ...TREES, rounds: 60 })).predict(fresh.x), fresh.y)).toBeGreaterThan(0.95);
});

test('columns that tell nothing give a warning and the mean', async () => {
  const model = await reloaded(
    await train({ x: Array(40).fill([1, 2]), y: [...Array(40).keys()].map((row) => row + 0.5) }, TREES),
  );
  expect(model.fit.warnings.join()).toContain('constant answer');
  expectClose(model.predict(Array(30).fill([0, 0])), Array(30).fill(20), 1e-3);
});

test('a table that would not fit in the memory that is allowed is refused, with the need', async () => {
  expect(await refusalOf(() => train(blobs(20_000), TREES, { memory: 0.3 }))).toMatch(
    /at least 1 MB.*`memory`.*`leaves`/,
  );
});

test('tuning tries rounds on one run, and the command line takes the constraints', async () => {
  const data = blobs(300);
  const { best } = await tune(data, { ...TREES, rounds: [1, 40], leaves: 2 }, { folds: 3, threads: 1 });
  expect(best).toMatchObject({ rounds: 40 });
  const path = folder.write('blobs.csv', toCsv(data));
  const { spec } = await cliJson([
    'train',
    path,
    '--model',
    'trees',
    '--monotone',
    'f0=increasing,f1=decreasing',
    '--min-leaf',
    '9',
  ]);
  expect(spec).toMatchObject({ minLeaf: 9, monotone: { f0: 'increasing', f1: 'decreasing' } });
});

test('merged forests give the mixture of their outputs, and coarse ones fit in half the bits', async () => {
  const { x, value } = shops(3000);
  const models = await Promise.all(
    [255, 200, 170].map((bins) => train({ x, y: value }, { ...TREES, rounds: 60, leaves: 100, bins })),
  );
  const { viewsOf, preparation } = internalsOf(models[0]);
  const merged = mergeForests(models.map(forestOf), [0.5, 0.3, 0.2]);
  // One feature then has more thresholds than a byte can tell apart.
  expect(merged.questions.filter((question) => merged.features[question >> 2].column === 0).length).toBeGreaterThan(
    600,
  );
  const [a, b, c] = models.map((model) => model.predict(x));
  const outputsOf = (forest) => [...forestOutputs(forest, viewsOf(x).coded, x.length)];
  expectClose(
    outputsOf(merged),
    a.map((own, row) => 0.5 * own + 0.3 * b[row] + 0.2 * c[row]),
    1e-6,
  );

  const stored = storeForests([coarsened(merged)], 'trees');
  expect(stored.arrays['trees0.values'].map(toBfloat16)).toEqual(stored.arrays['trees0.values']);
  const [restored] = restoreForests(stored, 'trees', codedShapes(preparation), 1);
  expect(outputsOf(restored)).toEqual(outputsOf(coarsened(merged)));
  expectClose(outputsOf(restored), outputsOf(merged), 0.01);
});

test.each([
  ['splits', (splits) => splits.fill(200, 0, 1), 'do not form trees'],
  ['features', (features) => features.fill(9, 0, 1), 'does not have'],
  ['questions', (questions) => questions.fill(3, 0, 1), 'unknown kind'],
  ['values', (values) => values.fill(Number.NaN, 0, 1), 'not finite'],
  ['covers', (covers) => covers.fill(0), 'no rows'],
])('a file with damaged %s is refused', async (name, damage, message) => {
  const { x, value } = shops(200);
  const { head, arrays } = parseStored((await train({ x, y: value }, { ...TREES, rounds: 3 })).toBytes());
  damage(arrays[`forest0.${name}`]);
  expect(await refusalOf(() => loadModel(toSafetensors({ head, arrays })))).toContain(message);
});
