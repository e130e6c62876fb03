import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { compare, loadModel, marginsFromScores, train, tune } from '../../src/index.ts';
import { marginCdfFigure, marginHistogramFigure } from '../../src/report/public.ts';
import { blobs, curve, mean, pick, sample, shareEqual } from '../support/data.ts';
import { expectClose, refusalOf } from '../support/expectations.ts';
import { temporaryFolder } from '../support/folder.ts';
import { cli, cliJson } from '../support/processes.ts';
import { lacks } from '../support/programs.ts';

const folder = temporaryFolder();
const data = blobs(90, 3);
const few = { repeats: 3, folds: 2 };
const distance = (a, b) => Math.hypot(...a.map((value, j) => value - b[j]));
const nearest = ({ x, y }) => ({
  predict: (rows) =>
    rows.map(
      (row) => y[x.map((other) => distance(row, other)).reduce((best, d, at, all) => (d < all[best] ? at : best), 0)],
    ),
});
const valuesOf = ({ datasets: [{ results }] }) => Object.values(results).map(({ values }) => values);

test('named grids give what each gives alone, and take the shared options that they leave open', async () => {
  const models = { straight: { model: 'svm', kernel: 'linear' }, curved: { model: 'svm', gamma: [0.1, 1], C: 4 } };
  const alone = [
    { kernel: 'linear', C: 1 },
    { gamma: [0.1, 1], C: 4 },
  ].map((grid) => compare(data, { models: ['svm'], ...grid }, few));
  expect(valuesOf(await compare(data, { models, C: 1 }, few))).toEqual((await Promise.all(alone)).flatMap(valuesOf));
});

test.each([
  ['classes', data, (actual, predicted) => shareEqual(actual, predicted), 'accuracy'],
  [
    'a regression',
    curve(60),
    (actual, predicted) => mean(actual.map((value, row) => Math.abs(value - predicted[row]))),
    'mae',
  ],
])("for %s, running a learner on the result's splits gives its values", async (_, rows, measure, metric) => {
  const result = await compare(rows, { models: { nearest } }, { ...few, metric });
  const own = result.datasets[0].splits.map((split) => {
    const tested = pick(rows, split.test);
    return measure(tested.y, nearest(pick(rows, split.train)).predict(tested.x));
  });
  expectClose(valuesOf(result), [own], 1e-12);
});

test('a model that is wrapped as a learner has the AUC that it has as a grid', async () => {
  const spec = { model: 'adaboost', rounds: 10, depth: 1, scale: 'none' };
  const models = { spec, wrapped: (rows) => train(rows, spec) };
  const [asGrid, asLearner] = valuesOf(await compare(blobs(80), { models }, { ...few, metric: 'auc' }));
  expectClose(asLearner, asGrid, 1e-12);
});

test("a learner's margins are its true class's score less the best other", async () => {
  const scores = (x) => x.map((row) => row.slice(0, 3));
  const [{ results, splits }] = (
    await compare(data, { models: { mine: (rows) => ({ ...nearest(rows), scores }) } }, few)
  ).datasets;
  const [{ x, y }, { margins, unit }] = [pick(data, splits[0].test), results.mine.firstSplit.test];
  expect(margins.summary.mean * unit).toBeCloseTo(mean(marginsFromScores(y, scores(x))), 12);
});

test.each([
  [{ mine: () => ({}) }, /"mine" must return an object with a predict/],
  [{ mine: () => ({ predict: () => [0] }) }, /gave 1 predictions, not 45/],
  [{ mine: () => ({ predict: (x) => x.map(() => 'cat') }) }, /predicted "cat", which is not among/],
  [
    { mine: (rows) => ({ ...nearest(rows), scores: (x) => x.map(() => [0, 1, Number.NaN]) }) },
    /NaN where a finite number/,
  ],
  [
    { mine: { model: 'svm', rounds: 3 }, other: { model: 'adaboost' } },
    /contender "mine": `rounds` is not an option of svm/,
  ],
  [{ mine: 'svm' }, /"mine" to be a grid/],
  [{}, /`models`: expected/],
])('the contenders %o are refused', async (models, message) => {
  expect(await refusalOf(() => compare(data, { models }, few))).toMatch(message);
});

test('a function that is the accuracy chooses and tests as the accuracy does', async () => {
  const [own, builtIn] = [{ metric: shareEqual }, { metric: 'accuracy', chooseBy: 'metric' }];
  const grid = { C: [0.01, 1], gamma: 0.3 };
  const [ours, theirs] = [await tune(data, grid, own), await tune(data, grid, builtIn)];
  expect([ours.trials, ours.baseline, ours.estimate.metric]).toEqual([theirs.trials, theirs.baseline, 'custom']);
  const testOf = async (options) =>
    (await compare(data, { C: 1, gamma: 3 }, { ...few, ...options })).datasets[0].results.ldm.versusFirst;
  expect(await testOf(own)).toEqual(await testOf(builtIn));
  expect(await refusalOf(() => tune(data, grid, { metric: () => Number.NaN }))).toMatch(/`metric`.*NaN/);
});

test.each([100, -100])("the estimate is in a function's own units, here the accuracy plus %d", async (shift) => {
  const grid = { C: [0.01, 1], gamma: 0.3 };
  const plain = await tune(data, grid, { metric: shareEqual });
  const shifted = await tune(data, grid, { metric: (...labels) => shareEqual(...labels) + shift });
  expect(shifted.estimate.value - shift).toBeCloseTo(plain.estimate.value, 9);
});

test("a custom kernel's parameters are tuned and stored as γ is, and it may meet a built-in kernel", async () => {
  const kernel = (a, b, { width, power }) => Math.exp(-(distance(a, b) ** power) / width);
  const common = { model: 'svm', C: 1, tol: 1e-8 };
  const custom = { ...common, kernel: 'custom', kernelParameters: { width: [100, 2, 0.01], power: 2 } };
  const [ours, theirs] = [
    await tune(data, custom, { kernel }),
    await tune(data, { ...common, gamma: [0.01, 0.5, 100] }),
  ];
  expect(ours.best.kernelParameters).toEqual({ width: 1 / theirs.best.gamma, power: 2 });
  expectClose((await loadModel(JSON.stringify(ours.model), { kernel })).scores(data), theirs.model.scores(data), 1e-3);
  const models = { custom: { ...custom, kernelParameters: { width: 2, power: 2 } }, rbf: { ...common, gamma: 0.5 } };
  const [first, second] = valuesOf(await compare(data, { models }, { ...few, kernel }));
  expect(first).toEqual(second);
});

test('compare reads contenders from a file, and writes their table and figure again over its own', async () => {
  const models = { 'δ & 100%': { model: 'svm', kernel: 'linear', C: 1 }, rbf: { model: 'svm', C: 1, gamma: 1 } };
  const run = (content) =>
    cliJson([
      'compare',
      sample('iris'),
      '--models',
      folder.write('models.json', content),
      '--repeats',
      '2',
      '--out',
      folder.path('out'),
    ]);
  const { datasets } = await run(`\ufeff${JSON.stringify(models)}`);
  expect((await run(JSON.stringify({ models }))).datasets).toEqual(datasets);
  expect(readdirSync(folder.path('out')).join(' ')).toBe(
    'comparison.json means.csv means.pdf means.svg report.html report.md report.tex splits.csv',
  );
  expect(readFileSync(folder.path('out/means.csv'), 'utf8')).toContain(
    `iris.csv,rbf,accuracy,${datasets[0].results.rbf.mean},`,
  );
  expect((await cli(['compare', sample('iris'), '--models', folder.write('cut.json', '{"a": {')])).stderr).toMatch(
    /cut.json is not JSON/,
  );
});

test.skipIf(lacks('pdflatex'))('report.tex compiles, with its figure', () => {
  const log = execFileSync('pdflatex', ['-halt-on-error', 'report.tex'], { cwd: folder.path('out'), encoding: 'utf8' });
  expect(log).toContain('<./means.pdf>');
});

test('the margin figures stand alone, and keep a name as text', async () => {
  const margins = { '<b>SVM': [-1, 0.5, 1, 2], LDM: Float64Array.of(0.2, 0.4) };
  for (const svg of [marginHistogramFigure(margins), marginCdfFigure(margins)]) {
    expect(svg).toMatch(/^<svg xmlns.*&lt;b&gt;SVM.*LDM/s);
    expect(svg).not.toContain('var(');
  }
  expect(await refusalOf(() => marginCdfFigure([1, 2]))).toMatch(/lists of margins by name/);
});
