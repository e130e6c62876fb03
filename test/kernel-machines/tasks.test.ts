import { describe, expect, test } from 'vitest';
import { compare, train, tune } from '../../src/index.ts';
import { readData } from '../../src/node/index.ts';
import { blobs, curve, mean, randomNumbers, toCsr } from '../support/data.ts';
import { expectClose, refusalOf } from '../support/expectations.ts';
import { temporaryFolder } from '../support/folder.ts';

const folder = temporaryFolder();
const labelled = (y) => ({ x: y.map((label, row) => [label, row % 3]), y });
const series = (length, label) => Array.from({ length }, (_, row) => label(row));

test.each([
  ['21 numbers with fractions', series(63, (row) => (row % 21) / 2), 'regression'],
  ['3 numbers with fractions', series(60, (row) => (row % 3) / 2), 'regression'],
  ['10 whole numbers', series(60, (row) => row % 10), 'classification'],
  ['prices', series(200, (row) => 1000 * Math.round(row ** 1.5 / 20)), 'regression'],
  ['60 numbered classes of one size', series(180, (row) => row % 60), 'classification'],
])('%s are for %s', async (_, y, task) => {
  const model = await train(labelled(y), { model: 'svm' });
  expect([model.task, model.spec.task, model.fit.notices]).toEqual([task, task, []]);
});

test('whole numbers of which nothing tells stay classes, with a notice, until an option or a metric says otherwise', async () => {
  const random = randomNumbers(1);
  const data = { x: series(300, () => [random()]), y: series(300, () => Math.floor(14 * random())) };
  const model = await train(data, { model: 'ldm' });
  expect([model.task, model.fit.notices.join()]).toEqual([
    'classification',
    expect.stringContaining("`task: 'regression'`"),
  ]);
  expect((await train(data, { epsilon: 0.2 })).task).toBe('regression');
  expect((await tune(data, { C: 1, gamma: 1 }, { metric: 'mae' })).model.task).toBe('regression');
});

test.each([
  [{ task: 'regression', probability: true }, /`probability` has no effect.*regression/],
  [{ task: 'regression', C: 'inf' }, /`C`: expected a positive number/],
  [{ task: 'regression', model: 'adaboost' }, /`task`: expected classification/],
  [{ task: 'anomaly', model: 'ldm' }, /is for svm and odm, not ldm/],
  [{ task: 'classification', nu: 0.5, C: 2 }, /`C` has no effect with `nu`/],
  [{ contamination: 0.1, model: 'odm' }, /`contamination` has no effect/],
  [{ nu: 0.9 }, /0 against 1: `nu` can be at most 0.5,/],
])('%j is refused', async (spec, message) => {
  expect(await refusalOf(() => train(labelled(series(40, (row) => +(row % 4 === 0))), spec))).toMatch(message);
});

test('an error has a code, a place and the options that it names', async () => {
  await expect(train(blobs(10), { gamma: -1 })).rejects.toMatchObject({ code: 'bad-option', options: ['gamma'] });
  const file = folder.write('words.csv', 'a,label\n1,2\n2,tall\n3,4\n');
  const refused = train(await readData(file), { task: 'regression' });
  await expect(refused).rejects.toMatchObject({ code: 'bad-data', place: { file: 'words.csv', line: 3 } });
});

describe.each(['svm', 'ldm', 'odm'])('%s regression', (model) => {
  const [data, unseen] = [curve(200), curve(100, { seed: 2 })];

  test("its values follow the label's unit and origin, and its margins are residuals", async () => {
    const trained = await train(data, { model, tol: 1e-9 });
    const moved = await train({ ...data, y: data.y.map((value) => 1e9 - 1e4 * value) }, { model, tol: 1e-9 });
    const values = trained.predict(unseen.x);
    expectClose(
      moved.predict(unseen.x).map((value) => (1e9 - value) / 1e4),
      values,
      0.01,
    );
    expectClose(
      trained.margins(unseen),
      unseen.y.map((value, row) => value - values[row]),
      0,
    );
    expect(mean(trained.margins(unseen).map(Math.abs))).toBeLessThan(5);
  });

  test('a constant label is predicted', async () => {
    const trained = await train({ ...data, y: data.y.map(() => 7.5) }, { model, task: 'regression' });
    expect([trained.fit.converged, ...trained.predict(unseen.x.slice(0, 1))]).toEqual([true, 7.5]);
  });
});

test('an error is made least, and a lead in it is a win', async () => {
  const data = curve(150);
  const { trials, validation, baseline } = await tune(
    data,
    { model: 'svm', gamma: 1, C: [1e-3, 10] },
    { metric: 'rmse' },
  );
  expect(validation.value).toBe(trials[1].value);
  expect([trials[1].value < 5, trials[0].value > 25, baseline.value > 25]).toEqual([true, true, true]);
  const grid = { models: ['svm', 'odm'], gamma: 1, C: 1e-3, lambda: 1000 };
  const { versusFirst } = (await compare(data, grid, { metric: 'mae', repeats: 5 })).datasets[0].results.odm;
  expect([versusFirst.outcome, versusFirst.difference < 0]).toEqual(['win', true]);
});

describe('anomalies', () => {
  const normal = (rows, seed) => {
    const random = randomNumbers(seed);
    return series(rows, () => series(5, () => random() + random() + random()));
  };

  test.each([
    [{}, 0.05],
    [{ contamination: 0.2 }, 0.2],
    [{ model: 'svm' }, 0.05],
    [{ nu: 0.1 }, 0.1],
    [{ nu: 0.5, contamination: 0.1 }, 0.1],
  ])('%j flags %d of new, normal rows, and any far row', async (spec, share) => {
    const flagged = [];
    for (const seed of [1, 2, 3, 4, 5, 6]) {
      const model = await train({ x: normal(300, seed) }, { task: 'anomaly', ...spec });
      flagged.push(mean(model.predict(normal(2000, -seed)).map((label) => +(label === 'anomaly'))));
      expect(model.predict([series(5, () => 9), series(5, () => 1.5)])).toEqual(['anomaly', 'normal']);
    }
    expect(Math.abs(mean(flagged) - share)).toBeLessThan(0.015 + share / 10);
  });

  test.each([
    ['x,y', {}, ['x', 'y']],
    ['a,Target', {}, ['a']],
    ['a,b', { label: 'a' }, ['b']],
  ])('of the columns %s, read with %j, %j are features', async (header, options, names) => {
    const data = await readData(
      folder.write('rows.csv', [header, ...normal(40, 1).map((row) => row.slice(3))].join('\n')),
      options,
    );
    const model = await train(data, { task: 'anomaly' });
    expect([model.featureNames, model.predict(data).length]).toEqual([names, 40]);
  });

  test('they cannot be tuned', async () => {
    expect(await refusalOf(() => tune(blobs(40), { task: 'anomaly' }))).toContain('no labels');
  });
});

test('a linear one-vs-rest model stores one row of weights a class, each that of its own two-class problem', async () => {
  const [classes, width] = [20, 3000];
  const y = series(200, (row) => row % classes);
  const x = toCsr(y.map((label, row) => series(width, (j) => +(j === label || j === 100 + row))));
  const spec = { model: 'svm', kernel: 'linear', tol: 1e-10 };
  const model = await train({ x, y }, { ...spec, multiclass: 'one-vs-rest' });
  expect(model.toBytes().length).toBeLessThan(8 * width * (classes + 2));
  const [alone] = (await train({ x, y: y.map((label) => label === 3) }, spec)).linearWeights;
  expect(model.linearWeights[3].classes).toEqual(['rest', 3]);
  expectClose(model.linearWeights[3].weights, alone.weights, 1e-4);
});
