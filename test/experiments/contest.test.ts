import { expect, test } from 'vitest';
import { encodeClasses } from '../../src/data/classes.ts';
import { toDataset } from '../../src/data/input.ts';
import { damaged } from '../../src/experiments/contest/damage.ts';
import { tuned, untuned } from '../../src/experiments/contest/entrants.ts';
import { contestKind } from '../../src/experiments/contest/task.ts';
import { versus } from '../../src/experiments/contest/versus.ts';
import { PAPER_SETS, paperCell } from '../../src/experiments/ldm-vs-svm/paper.ts';
import { findSeparators } from '../../src/experiments/ldm-vs-svm/separators.ts';
import { compare, train } from '../../src/index.ts';
import { choose, classCounts, ruleOf } from '../../src/selection/cross-validation.ts';
import { marginScores } from '../../src/selection/held-out-margins.ts';
import { drawSplit } from '../../src/selection/split-task.ts';
import { blobs, mean, shareEqual } from '../support/data.ts';

function taskData(rows) {
  const data = toDataset(rows);
  return { data, ...encodeClasses(data) };
}

test.each(['svm', 'ldm', 'odm'] as const)('the entrants of %s are what train and compare give', async (model) => {
  const whole = taskData(blobs(90, 2, { spread: 2.5 }));
  const entrants = [untuned(model, 'rbf'), tuned(model, 'rbf')];
  const protocol = { metric: 'accuracy', rules: ['smoothed'], tol: 1e-3, folds: 5, repeat: 0, seed: 3 } as const;
  const [plain, searched] = await contestKind.run({ kind: 'contest', dataset: 0, entrants, ...protocol }, whole, {});
  const { train: seen, test: unseen, seed } = drawSplit(whole, 0.5, 3, 0);
  const trained = await train(seen.data, { model }, { seed });
  expect(plain.tests[0].accuracy).toBe(shareEqual(trained.predict(unseen.data), unseen.data.y));
  const { datasets } = await compare(whole.data, { models: [model] }, { repeats: 1, seed: 3, threads: 1 });
  expect(searched.tests[0].accuracy).toBe(datasets[0].results[model].mean);
});

test('flipping changes just that share of the labels, and thinning only the minority', () => {
  const whole = taskData(blobs(300, 3));
  const noisy = damaged(whole, 2, { flipped: 0.2 }, 1);
  expect(shareEqual(noisy.data.y, whole.data.y)).toBeCloseTo(0.8, 12);
  expect(noisy.data.y).toEqual(Array.from(noisy.classIndex, (at) => whole.classes[at]));
  expect(classCounts(damaged(whole, 2, { imbalance: 4 }, 1))).toEqual([100, 100, 25]);
  expect(classCounts(damaged(whole, 2, { imbalance: 1000 }, 1))).toEqual([100, 100, 5]);
});

test('a win needs a significant lead, and the corrected test asks for more', async () => {
  const theirs = [0, 1, 2].map(() => new Array(30).fill(0.8));
  const wobble = (lead) => theirs[0].map((value, at) => value + lead + 0.01 * (-1) ** at);
  const match = await versus([wobble(0.05), wobble(0), wobble(-0.01)], theirs);
  expect([match.paired, match.corrected]).toEqual([
    { win: 1, tie: 1, loss: 1 },
    { win: 1, tie: 2, loss: 0 },
  ]);
  expect(match.difference).toBeCloseTo(0.04 / 3, 12);
});

test('margin scores ignore scale, count weights as repeats, and nearly give Φ(mean / deviation)', () => {
  const scores = marginScores(Float64Array.of(0, 2), undefined, 100);
  expect(Math.abs(scores.normal - 0.8413)).toBeLessThan(0.01);
  expect(scores.smoothed).toBeCloseTo(0.75, 3);
  expect(marginScores(Float64Array.of(0, 2000), undefined, 100)).toEqual(scores);
  expect(marginScores(Float64Array.of(-1, 3), Float64Array.of(1, 2), 9).smoothed).toBeCloseTo(
    marginScores(Float64Array.of(-1, 3, 3), undefined, 9).smoothed,
    12,
  );
  expect(marginScores(Float64Array.of(0, 0), undefined, 9)).toEqual({ smoothed: 0.5, normal: 0.5 });
});

test('each rule chooses by its own figures, and never a failure', () => {
  const scores = [
    { failure: 'no' },
    ...[
      [0.9, 0.7, 0.7],
      [0.9, 0.8, 0.7],
      [0.8, 0.9, 0.7],
      [0.8, 0.7, 0.9],
    ].map(([value, smoothed, normal]) => ({ value, smoothed, normal })),
  ];
  expect(['metric', 'tie-break', 'smoothed', 'normal'].map((rule) => choose(scores, rule))).toEqual([1, 2, 3, 4]);
});

test("the paper's table has the means and the wins that it reports", () => {
  const summary = (kernel) => {
    const cells = PAPER_SETS.map((name) => paperCell(name, kernel));
    const means = ['svm', 'ldm'].map((model) => mean(cells.map((cell) => cell[model].mean)));
    return [...means, cells.filter(({ ldmWins }) => ldmWins).length];
  };
  const near = (value) => expect.closeTo(value, 3);
  expect(summary('linear')).toEqual([near(0.8126), near(0.8229), 12]);
  expect(summary('RBF')).toEqual([near(0.8436), near(0.8535), 10]);
});

test('no line through the points beats a separator at its own aim', async () => {
  const { x, y, separators } = (await findSeparators(1, 5)).noisy;
  const best = { min: -Infinity, mean: -Infinity };
  for (let step = 0; step < 20_000; step++) {
    const along = x.map(
      ([u, v], at) => y[at] * (u * Math.cos(step * 1e-4 * Math.PI) + v * Math.sin(step * 1e-4 * Math.PI)),
    );
    const [low, high] = [-1, 1].map((side) => Math.min(...along.filter((_, at) => y[at] === side)));
    best.min = Math.max(best.min, (low + high) / 2);
    best.mean = Math.max(best.mean, mean(along));
  }
  expect(separators.minimum.min).toBeCloseTo(best.min, 3);
  expect(separators.mean.mean).toBeCloseTo(best.mean, 5);
  expect(separators.distribution.variance).toBeLessThan(
    Math.min(separators.minimum.variance, separators.mean.variance),
  );
});

test('past 500 rows the margins only break ties', () => {
  expect([ruleOf('margins', 500), ruleOf('margins', 501), ruleOf('metric', 9)]).toEqual([
    'smoothed',
    'tie-break',
    'metric',
  ]);
});
