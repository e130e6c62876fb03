import { expect, test } from 'vitest';
import { range } from '../../src/base/vectors.ts';
import { compress, exportModel, loadModel, train } from '../../src/index.ts';
import { readData } from '../../src/node/index.ts';
import { blobs, caseFile, curve, mean, noise, pick, randomNumbers, shareEqual, toCsr } from '../support/data.ts';
import { expectClose, refusalOf } from '../support/expectations.ts';

test('unscaled rows far from the origin are learnt as well as those near it', async () => {
  const random = randomNumbers(4);
  const x = Array.from({ length: 300 }, () => Array.from({ length: 8 }, () => random() - 0.5));
  const y = x.map(([a, b]) => a * b > 0);
  const [near, far] = await Promise.all(
    [0, 1e9].map((shift) => train({ x: x.map((row) => row.map((value) => value + shift)), y }, { scale: 'none' })),
  );
  expect(near.fit.estimate.value).toBeGreaterThan(0.85);
  expect(far.fit.estimate.value).toBeCloseTo(near.fit.estimate.value, 1);
});

test('the metric finds the two columns that matter among thirty', async () => {
  const random = randomNumbers(5);
  const rows = (count) => {
    const x = Array.from({ length: count }, () => Array.from({ length: 30 }, () => random() - 0.5));
    return { x, y: x.map(([a, b]) => a * b > 0) };
  };
  const [training, held] = [rows(600), rows(300)];
  expect(shareEqual((await train(training)).predict(held.x), held.y)).toBeGreaterThan(0.85);
  expect(shareEqual((await train(training, { model: 'ldm' })).predict(held.x), held.y)).toBeLessThan(0.8);
});

test('four rows are enough for exclusive or', async () => {
  const data = {
    x: [
      [0, 0],
      [0, 1],
      [1, 0],
      [1, 1],
    ],
    y: [0, 1, 1, 0],
  };
  expect((await train(data)).predict(data.x)).toEqual(data.y);
});

test.each([
  ['codes', {}, 0.96],
  ['unit-weights', { weightColumn: 'w' }, 0.95],
])('%s', async (name, options, least) => {
  const model = await train(await readData(caseFile(`${name}.csv`), options));
  const held = await readData(caseFile(`${name}.test.csv`), { like: model });
  expect(shareEqual(model.predict(held), held.y)).toBeGreaterThanOrEqual(least);
});

test('its estimate is not fooled by copies, and its probabilities stay modest on noise', async () => {
  const model = await train(
    pick(
      noise(100),
      Array.from(range(300), (row) => row % 100),
    ),
  );
  expect(model.fit.estimate.value).toBeLessThan(0.65);
  expect(
    mean(model.probabilities(blobs(100, 2, { spread: 1e6, seed: 9 }).x).map((row) => Math.max(...row))),
  ).toBeLessThan(0.7);
});

test('class weights move the labels and leave the probabilities', async () => {
  const data = blobs(150, 3, { spread: 3 });
  const [plain, weighted] = [await train(data), await train(data, { classWeight: { a: 10 } })];
  const count = (model) => model.predict(data.x).filter((label) => label === 'a').length;
  expect(count(weighted)).toBeGreaterThan(count(plain));
  expectClose(weighted.probabilities(data.x), plain.probabilities(data.x), 1e-9);
});

test('a regression comes back from its file, and its spec trains it again', async () => {
  const data = curve(120);
  const model = await train(data);
  expect([model.task, model.fit.estimate.metric]).toEqual(['regression', 'r2']);
  expect(model.fit.estimate.value).toBeGreaterThan(0.5);
  for (const again of [await loadModel(model.toBytes()), await train(data, model.spec)])
    expect(again.predict(data.x)).toEqual(model.predict(data.x));
});

test('words get a linear model, and an embedding keeps its scale', async () => {
  const words = await train({ x: ['a red hat', 'a red cap', 'the blue sea', 'the blue sky'], y: [0, 0, 1, 1] });
  expect([words.spec.chosen.members[0].kind, (await loadModel(words.toBytes())).predict(['red', 'blue'])]).toEqual([
    'linear',
    [0, 1],
  ]);
  expect((await train(noise(40, 96))).spec.scale).toBe('none');
});

test('what it cannot do names what can', async () => {
  const data = blobs(30);
  const model = await train(data);
  expect(await refusalOf(() => exportModel(model, 'libsvm'))).toContain("`model: 'ldm'`");
  expect(await refusalOf(() => compress(model, data, { basis: 5 }))).toContain('`maxBytes`');
});

test('a sparse column that one row alone has gets no weight', async () => {
  const x = Array.from({ length: 40 }, (_, row) =>
    Array.from({ length: 2100 }, (_, at) => Number(at === row % 2 || at === 9 + row)),
  );
  const [{ weights }] = (await train({ x: toCsr(x), y: x.map(([first]) => first) })).linearWeights;
  expect([...weights.keys()].filter((at) => weights[at] !== 0)).toEqual([0, 1]);
});
