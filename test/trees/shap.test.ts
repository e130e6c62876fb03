import { expect, test } from 'vitest';
import { explain, train } from '../../src/index.ts';
import { internalsOf } from '../../src/model/internals.ts';
import { readData } from '../../src/node/index.ts';
import { readerOf } from '../../src/trees/features.ts';
import { movesRow } from '../../src/trees/forest.ts';
import { blobs, mean, sample, toCsr } from '../support/data.ts';
import { expectClose } from '../support/expectations.ts';
import { forestOf, reloaded, shops } from './support.ts';

/** The forest's first output for a row of which only some columns are known. */
function expectedOutput(forest, cells: Float64Array, isKnown: (column: number) => boolean): number {
  const { starts, splits, questions, thresholds, features, values, covers } = forest;
  let sum = 0;
  for (let tree = 0; tree + 1 < starts.length; tree++) {
    const [own, first] = [[...splits.subarray(starts[tree], starts[tree + 1])], starts[tree] + tree];
    const sizes = [...covers.subarray(first, first + own.length + 1)];
    const moved = own.map(() => 0);
    for (let at = own.length - 1; at >= 0; at--) {
      sizes[own[at] & 255] += sizes[at + 1];
      moved[at] = sizes[at + 1] / sizes[own[at] & 255];
    }
    const reach = [1];
    for (const [at, split] of own.entries()) {
      const question = questions[split >> 8];
      const share = isKnown(features[question >> 2].column)
        ? Number(movesRow(question, thresholds[split >> 8], cells[question >> 2]))
        : moved[at];
      reach[at + 1] = share * reach[split & 255];
      reach[split & 255] *= 1 - share;
    }
    sum += reach.reduce((total, share, leaf) => total + share * values[first + leaf], 0);
  }
  return forest.base[0] + forest.unit * sum;
}

test("the contributions are Shapley's values, summed over every set of columns", async () => {
  const { x, value } = shops(800);
  const model = await reloaded(await train({ x, y: value }, { model: 'trees', rounds: 15, leaves: 40 }));
  const rows = [...x.slice(0, 5), { size: null, age: null, noise: 2, shop: 'new' }];
  const { rows: explained, exact } = await explain(model, rows);
  const [forest, { coded }] = [forestOf(model), internalsOf(model).viewsOf(rows)];
  const cells = new Float64Array(forest.features.length);
  expect(exact).toBe(true);
  for (const [row, { contributions, baseline }] of explained.entries()) {
    readerOf(forest.features)(coded, row, 1, cells, 1);
    const worth = Array.from({ length: 16 }, (_, set) =>
      expectedOutput(forest, cells, (column) => ((set >> column) & 1) === 1),
    );
    const weightOf = (set: number) => [1 / 4, 1 / 12, 1 / 12, 1 / 4][set.toString(2).replaceAll('0', '').length];
    const wanted = [1, 2, 4, 8].map((bit) =>
      worth.reduce((sum, own, set) => (set & bit ? sum : sum + weightOf(set) * (worth[set | bit] - own)), 0),
    );
    expectClose([baseline, ...Object.values(contributions)], [worth[0], ...wanted], 1e-9);
  }
});

test('the baseline is the mean score of the weighted training rows', async () => {
  const data = blobs(300);
  const weights = data.y.map((_, row) => 1 + (row % 3));
  const model = await train({ ...data, weights }, { model: 'trees' });
  const scores = model.scores(data.x);
  expect((await explain(model, data.x.slice(0, 1))).rows[0].baseline).toBeCloseTo(
    mean(scores.map((score, row) => score * weights[row])) / 2,
    5,
  );
});

test.each([
  ['many classes', async () => ({ ...shops(400), y: shops(400).classes(4) })],
  [
    'sparse rows',
    async () => ({
      x: toCsr(blobs(200, 2, { width: 30 }).x.map((row) => row.map((v) => Math.max(0, v - 0.6)))),
      y: blobs(200).y,
    }),
  ],
  ['free text', () => readData(sample('messages'))],
])('on %s they add up to the score', async (name, dataOf) => {
  const { x, y } = await dataOf();
  const { rows } = await explain(await train({ x, y }, { model: 'trees', rounds: 20 }), x);
  const sum = (parts: object) => Object.values(parts).reduce((total, part) => total + part, 0);
  expectClose(
    rows.map(({ baseline, contributions }) => baseline + sum(contributions)),
    rows.map(({ score }) => score),
    1e-9,
  );
  expect(Math.abs(rows[0].score - rows[0].baseline)).toBeGreaterThan(0.01);
  if (name !== 'free text') return;
  for (const { words, contributions } of rows) expect(sum(Object.values(words)[0])).toBeCloseTo(sum(contributions), 9);
  expect(new Set(rows.flatMap(({ words }) => Object.keys(Object.values(words)[0]))).size).toBeGreaterThan(10);
});
