import { expect, test } from 'vitest';
import { stratifiedFolds } from '../../src/data/splits/stratified.ts';
import { type Grid, type Metric, type Progress, type Spec, train, tune } from '../../src/index.ts';
import { inputFor, OWN_GAMMA, optionsFor } from '../conformance/subjects.ts';
import { blobs, mean, pick, type Rows, shareEqual } from '../support/data.ts';
import { expectClose, expectSteadyProgress, refusalOf } from '../support/expectations.ts';

const hard = (rows: number, classes = 2) => blobs(rows, classes, { spread: 2.5 });

async function foldsOf(data: Rows, spec: Spec, folds: number, seed: number) {
  const index = Int32Array.from(data.y, (label) => label.charCodeAt(0) - 97);
  const results = [];
  for (const split of stratifiedFolds(index, folds, seed)) {
    const model = await train(pick(data, split.train), spec, { seed });
    const { x, y } = pick(data, split.test);
    results.push({ y, labels: model.predict(x), scores: model.scores(x) as number[] });
  }
  return results;
}

const grids: [string, Grid][] = [
  ['rbf svm', { model: 'svm', C: [0.1, 1, 30], gamma: [0.2, 3] }],
  ['rbf ldm', { C: [0.5, 8], gamma: [0.2, 3], varianceWeight: [0, 0.5], meanWeight: [0, 1] }],
  ['linear, both models', { model: ['svm', 'ldm'], kernel: 'linear', C: [0.1, 10], scale: ['none', 'standard'] }],
  ["the paper's λ", { kernel: 'poly', C: [1, 4], gamma: 1, lambda1: [1, 30], lambda2: 5, classWeight: { a: 3 } }],
];

test.each(grids.flatMap(([name, grid]) => [2, 3].map((classes) => ({ name, grid, classes }))))(
  '$name, $classes classes: every trial equals a plain loop over train',
  async ({ grid, classes }) => {
    const data = hard(60, classes);
    const { trials, best, model, validation } = await tune(
      data,
      { ...grid, tol: 1e-9 },
      { folds: 3, seed: 7, chooseBy: 'metric' },
    );
    const wanted = [];
    for (const { spec } of trials) {
      wanted.push(mean((await foldsOf(data, spec, 3, 7)).map(({ y, labels }) => shareEqual(y, labels))));
    }
    expectClose(
      trials.map(({ accuracy }) => accuracy),
      wanted,
      1e-12,
    );
    const top = Math.max(...wanted);
    expect(validation.accuracy).toBeCloseTo(top, 12);
    expect(best).toEqual(trials[wanted.findIndex((value) => value > top - 1e-12)].spec);
    expect(model.scores(data.x)).toEqual((await train(data, best, { seed: 7 })).scores(data.x));
  },
);

test('where accuracies tie, the default choice goes by the held-out margins', async () => {
  const data = blobs(60, 2, { spread: 0.6 });
  const grid = { model: 'svm', C: 10, gamma: [15, 1] } as const;
  const [byMargins, byMetric] = [await tune(data, grid), await tune(data, grid, { chooseBy: 'metric' })];
  expect(byMargins.trials.map(({ accuracy }) => accuracy)).toEqual([1, 1]);
  expect([byMargins.best.gamma, byMetric.best.gamma]).toEqual([1, 15]);
});

test.each([2, 3])('with %i classes, a calibrated model is validated as it will predict', async (classes) => {
  const data = hard(60, classes);
  const grid = { model: 'svm', C: [0.02, 0.05], gamma: 1, probability: true, classWeight: { a: 5 } } as const;
  const { best, validation } = await tune(data, grid, { folds: 3, seed: 7 });
  const folds = await foldsOf(data, best, 3, 7);
  expect(validation.accuracy).toBeCloseTo(mean(folds.map(({ y, labels }) => shareEqual(y, labels))), 12);
});

test('each metric is the mean of its definition over the folds', async () => {
  const data = pick(
    hard(120),
    [...Array(120).keys()].filter((row) => row % 4 !== 1),
  );
  const spec = { model: 'svm', C: 1, gamma: 1, tol: 1e-9 } as const;
  const byFold = (await foldsOf(data, spec, 5, 0)).map(({ y, labels, scores }) => {
    const count = (truth: string, said: string) => y.filter((own, i) => own === truth && labels[i] === said).length;
    const [tn, fp, fn, tp] = [count('a', 'a'), count('a', 'b'), count('b', 'a'), count('b', 'b')];
    const [low, high] = ['a', 'b'].map((label) => scores.filter((_, i) => y[i] === label));
    return {
      accuracy: (tp + tn) / y.length,
      'balanced-accuracy': (tp / (tp + fn) + tn / (tn + fp)) / 2,
      f1: (2 * tp) / (2 * tp + fp + fn),
      auc: mean(high.flatMap((b) => low.map((a) => +(b > a)))),
    };
  });
  for (const metric of Object.keys(byFold[0]) as Metric[]) {
    const { validation } = await tune(data, spec, { metric });
    expect(validation.metric).toBe(metric);
    expect(validation.value).toBeCloseTo(mean(byFold.map((fold) => fold[metric])), 12);
  }
});

test('one thread and two give the same result, and progress never falls', async () => {
  const data = hard(400);
  const run = async (threads: number) => {
    const seen: Progress[] = [];
    const result = await tune(data, {}, { threads, onProgress: (progress) => seen.push(progress) });
    expectSteadyProgress(seen, ['tuning', 'training']);
    return JSON.stringify(result);
  };
  expect(await run(2)).toBe(await run(1));
});

test.each(['precomputed', 'custom'] as const)('a %s kernel is tuned as the built-in one is', async (kernel) => {
  const { x, y } = hard(45, 3);
  const grid = { model: 'svm', C: [0.1, 1, 10], scale: 'none', tol: 1e-9 } as const;
  const own = await tune({ x: inputFor({ kernel }, x, x), y }, { ...grid, kernel }, optionsFor({ kernel }));
  const builtIn = await tune({ x, y }, { ...grid, gamma: OWN_GAMMA });
  expect(own.trials.map(({ value }) => value)).toEqual(builtIn.trials.map(({ value }) => value));
});

test('a grid tries each distinct spec once, and searches the options that it leaves open', async () => {
  const data = hard(20);
  const given = await tune(data, { model: 'svm', kernel: ['linear', 'rbf'], C: [1, 1, 2], gamma: [1, 2, 3] });
  expect(given.candidates).toBe(2 + 2 * 3);
  const { trials } = await tune(data, { model: 'svm', C: 3 });
  expect(new Set(trials.map(({ spec }) => spec.C))).toEqual(new Set([3]));
  expect(new Set(trials.map(({ spec }) => spec.gamma)).size).toBeGreaterThan(1);
});

test('a candidate that cannot be trained is left out with a warning, unless it is the only one', async () => {
  const grid = { model: 'svm', kernel: 'linear' } as const;
  const { best, trials, warnings } = await tune(hard(80), { ...grid, C: ['inf', 1] });
  expect([best.C, trials[0].value]).toEqual([1, null]);
  expect(warnings.join()).toContain('left out');
  expect(await refusalOf(() => tune(hard(80), { ...grid, C: 'inf' }))).toContain('separated');
});

test.each<Metric>(['accuracy', 'balanced-accuracy', 'f1', 'auc'])('tiny classes can be tuned by %s', async (metric) => {
  const { x, y } = blobs(20, 2, { spread: 0.2 });
  const lone = { x: [...x, [0, 0, 1, 0]], y: [...y, 'c'] };
  // The classes lie far apart, so only the lone row, which its fold cannot have learnt, may be missed.
  for (const [data, least] of [
    [blobs(4, 2, { spread: 0.2 }), 1],
    [lone, 0.9],
  ] as const) {
    const { validation, model } = await tune(data, { model: 'svm', gamma: 1 }, { metric });
    expect(validation.value).toBeGreaterThanOrEqual(least);
    expect(validation.value).toBeLessThanOrEqual(1);
    expect(model.classes).toEqual([...new Set(data.y)]);
  }
});

test('a rare class is scored in every fold, so that a perfect model scores 1', async () => {
  const data = pick(
    blobs(60, 2, { spread: 0.3 }),
    [...Array(60).keys()].filter((row) => row % 2 === 0 || row < 6),
  );
  for (const metric of ['balanced-accuracy', 'f1', 'auc'] as const) {
    const { validation } = await tune(data, { model: 'svm', kernel: 'linear', C: 100, scale: 'minmax' }, { metric });
    expect(validation.value, metric).toBe(1);
  }
});

test.each([
  [blobs(3), {}, {}, /at least 2 rows of each class.*"b" has 1/],
  [blobs(20), { C: [] }, {}, /`C`: .*empty/],
  [blobs(20), { C: [1, -1] }, {}, /`C`: .*-1/],
  [blobs(20), { cost: [1] }, {}, /`cost` is not an option/],
  [blobs(20), {}, { chooseBy: 'luck' }, /chooseBy.*"luck"/],
  [blobs(20), {}, { chooseBy: 'margins', metric: 'f1' }, /not f1/],
  [blobs(20), {}, { folds: 1 }, /folds/],
  [blobs(20), {}, { metric: 'recall' }, /`metric`: .*"recall"/],
])('bad request %# is refused with its cause', async (data, grid, options, message) => {
  expect(await refusalOf(() => tune(data, grid as object, options as object))).toMatch(message);
});
