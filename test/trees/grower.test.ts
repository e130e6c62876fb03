import { describe, expect, test } from 'vitest';
import { codeMatrix } from '../../src/data/preparation/coded.ts';
import { train } from '../../src/index.ts';
import { forestOutputs } from '../../src/trees/predict.ts';
import { blobs, mean, randomNumbers, toCsr, toRecords } from '../support/data.ts';
import { expectClose, refusalOf } from '../support/expectations.ts';
import { boostByBruteForce } from './brute-force.ts';
import { forestOf, meanSquare, shops } from './support.ts';

/** Whole numbers, so few that each has a bin of its own. */
function wholeRows(seed: number, { gaps = 0, zeros = 0, width = 6 } = {}) {
  const random = randomNumbers(seed);
  const cell = () =>
    random() < gaps ? Number.NaN : random() < zeros ? 0 : Math.floor((zeros ? 3 : 12) * random()) - (zeros ? 0.5 : 3);
  const all = Array.from({ length: 250 }, () => Array.from({ length: width }, cell));
  const x = [...new Map(all.map((row) => [row.join(), row])).values()];
  const value = x.map((row) =>
    row.reduce((sum, own, j) => sum + Math.sin((j + 1) * (Number.isNaN(own) ? 7 : own)), random()),
  );
  const input = zeros
    ? toCsr(x)
    : gaps
      ? toRecords(x.map((row) => row.map((own) => (Number.isNaN(own) ? null : own))))
      : x;
  return { x, value, input, weights: x.map(() => 0.5 + random()) };
}

const SETTINGS = { rounds: 4, leaves: 7, minLeaf: 8, l2: 1.5, learningRate: 0.5 };
const SPEC = { model: 'trees', ...SETTINGS } as const;

describe.each([
  ['dense rows', wholeRows(1)],
  ['rows with gaps', wholeRows(2, { gaps: 0.2 })],
  ['sparse rows', wholeRows(3, { zeros: 0.8, width: 40 })],
  ['more columns than a group', wholeRows(4, { width: 19 })],
])('a brute-force grower gives the same trees on %s', (_, { x, value, input, weights }) => {
  const relative = weights.map((weight) => weight / mean(weights));
  const meanOf = (values: number[]) => mean(values.map((own, row) => relative[row] * own));

  test('for a quantity', async () => {
    const model = await train({ x: input, y: value, weights }, SPEC);
    const derivatives = ([score], row) => [relative[row] * (score - value[row]), relative[row]];
    expectClose(model.scores(input), boostByBruteForce(x, [meanOf(value)], derivatives, SETTINGS).flat(), 1e-3);
  });

  test('for two classes', async () => {
    const y = value.map((own) => Number(own > mean(value)));
    const model = await train({ x: input, y, weights }, SPEC);
    const derivatives = ([score], row) => {
      const p = 1 / (1 + Math.exp(-score));
      return [relative[row] * (p - y[row]), relative[row] * p * (1 - p)];
    };
    const start = Math.log(meanOf(y) / (1 - meanOf(y)));
    expectClose(model.scores(input), boostByBruteForce(x, [start], derivatives, SETTINGS).flat(), 1e-3);
  });

  test('for three classes', async () => {
    const y = value.map((own) => Math.abs(Math.floor(own)) % 3);
    const model = await train({ x: input, y, weights }, SPEC);
    const softmax = (scores: number[]) =>
      scores.map((own) => 1 / scores.reduce((sum, other) => sum + Math.exp(other - own), 0));
    const derivatives = (scores, row, k) => {
      const p = softmax(scores)[k];
      return [relative[row] * (p - Number(y[row] === k)), 1.5 * relative[row] * p * (1 - p)];
    };
    const start = [0, 1, 2].map((k) => Math.log(meanOf(y.map((own) => Number(own === k)))));
    expectClose(model.probabilities(input), boostByBruteForce(x, start, derivatives, SETTINGS).map(softmax), 1e-3);
  });
});

test.each([2, 3])("with %i classes the margin terms' gradients are their finite differences", async (classes) => {
  // A leaf's value is Newton's step on its rows. The earlier trees make the margins differ.
  const [a, b, l2] = [0.7, 0.4, 400];
  const { x, y } = blobs(300, classes);
  const spec = { model: 'trees', leaves: 4, learningRate: 1, l2, varianceWeight: a, meanWeight: b } as const;
  const [before, after] = await Promise.all([5, 6].map((rounds) => train({ x, y }, { ...spec, rounds })));
  const truth = y.map((label) => before.classes.indexOf(label));
  const columns = codeMatrix({ data: Float64Array.from(x.flat()), shape: [300, 4] });
  const [scores, next] = [before, after].map((model) => forestOutputs(forestOf(model), columns, 300));
  const width = scores.length / 300;
  const logitsOf = (all: Float64Array, row: number) =>
    width === 1 ? [0, all[row]] : [...all.subarray(row * width, (row + 1) * width)];
  const marginOf = (logits: number[], own: number) => logits[own] - Math.max(...logits.filter((_, k) => k !== own));
  const lossOf = (all: Float64Array) => {
    const logits = truth.map((_, row) => logitsOf(all, row));
    const margins = logits.map((own, row) => marginOf(own, truth[row]));
    const centre = mean(margins);
    const logLoss = (own: number[], row: number) =>
      Math.log(own.reduce((sum, z) => sum + Math.exp(z - own[truth[row]]), 0));
    return logits.reduce(
      (sum, own, row) => sum + logLoss(own, row) + 2 * a * (margins[row] - centre) ** 2 - b * margins[row],
      0,
    );
  };
  const stepOf = (row: number, k = 0) => next[row * width + k] - scores[row * width + k];
  const byLeaf = new Map<string, number[]>();
  for (const row of truth.keys())
    byLeaf.set(stepOf(row).toFixed(7), [...(byLeaf.get(stepOf(row).toFixed(7)) ?? []), row]);
  expect(byLeaf.size).toBeGreaterThan(2);
  for (const rows of byLeaf.values()) {
    for (let k = 0; k < width; k++) {
      const moved = (by: number) =>
        scores.map((score, at) => (at % width === k && rows.includes(Math.floor(at / width)) ? score + by : score));
      const gradient = (lossOf(moved(1e-7)) - lossOf(moved(-1e-7))) / 2e-7;
      const curvature = rows.reduce((sum, row) => {
        const logits = logitsOf(scores, row);
        const own = width === 1 ? 1 : k;
        const p = 1 / logits.reduce((odds, z) => odds + Math.exp(z - logits[own]), 0);
        const isInMargin =
          own === truth[row] || logits[own] === logits[truth[row]] - marginOf(logits, truth[row]) || width === 1;
        return sum + (width === 1 ? 1 : 1.5) * (p * (1 - p) + 4 * a * Number(isInMargin));
      }, 0);
      expect(stepOf(rows[0], k)).toBeCloseTo(-gradient / (curvature + l2), 4);
    }
  }
});

test('the variance term narrows the margins, and the mean term raises them', async () => {
  const data = blobs(400);
  const marginsWith = async (terms: object) =>
    (await train(data, { model: 'trees', rounds: 60, ...terms })).margins(data);
  const [plain, narrow, high] = await Promise.all([{}, { varianceWeight: 0.2 }, { meanWeight: 0.1 }].map(marginsWith));
  const spread = (margins: number[]) => meanSquare(margins) / mean(margins) ** 2 - 1;
  expect(spread(narrow)).toBeLessThan(0.8 * spread(plain));
  expect(mean(high)).toBeGreaterThan(1.2 * mean(plain));
});

test.each([1, 2, 3, 4])(
  'a monotone answer never turns back, whatever the other columns hold: seed %i',
  async (seed) => {
    const { x, value, two } = shops(600, { seed });
    const spec = {
      model: 'trees',
      rounds: 60,
      leaves: 8 * seed,
      rowShare: 0.7,
      columnShare: seed > 2 ? 0.7 : 1,
    } as const;
    const turnsBack = (model, column: string, sign: number) =>
      shops(25, { seed: 9 }).x.some((row) => {
        const scores = model.scores(Array.from({ length: 120 }, (_, at) => ({ ...row, [column]: at - 10 })));
        return scores.some((score, at) => sign * (score - scores[at - 1]) < 0);
      });
    const y = seed % 2 ? value : two;
    const model = await train({ x, y }, { ...spec, monotone: { size: 'increasing', age: 'decreasing' } });
    expect([turnsBack(model, 'size', 1), turnsBack(model, 'age', -1)]).toEqual([false, false]);
    // It does move, and without the constraint it would turn.
    expect([turnsBack(model, 'size', -1), turnsBack(model, 'age', 1)]).toEqual([true, true]);
    expect(turnsBack(await train({ x, y }, spec), 'size', 1)).toBe(true);
  },
);

test('an entry of sparse rows can be monotone, by its number', async () => {
  const { input, value, x } = wholeRows(3, { zeros: 0.8, width: 40 });
  const model = await train({ x: input, y: value }, { model: 'trees', rounds: 80, monotone: { 1: 'increasing' } });
  const steps = x.map((row) => model.predict([-0.5, 0, 0.5, 1.5].map((first) => [first, ...row.slice(1)])));
  for (const values of steps) expect(values).toEqual(values.toSorted((a, b) => a - b));
  expect(mean(steps.map((values) => values[3] - values[0]))).toBeGreaterThan(0.3);
});

test('a constraint that cannot be kept is refused', async () => {
  const { x, value, classes } = shops(100);
  const refusal = (y, monotone) => refusalOf(() => train({ x, y }, { model: 'trees', monotone }));
  expect(await refusal(classes(3), { size: 'increasing' })).toContain('a quantity or two classes');
  expect(await refusal(value, { shop: 'increasing' })).toContain('column "shop" does not hold numbers');
  expect(await refusal(value, { height: 'increasing' })).toContain('"height" is not one of');
  expect(await refusal(value, { size: 'up' })).toContain('increasing or decreasing');
});

test('rows past one block, shared among threads, give the same model as on one', async () => {
  const [rows, random] = [80_000, randomNumbers(1)];
  const data = Float32Array.from({ length: 12 * rows }, random);
  const y = Array.from({ length: rows }, (_, row) => data[12 * row] * data[12 * row + 1] + (row === 7 ? 50 : 0));
  const x = { data, shape: [rows, 12] };
  const spec = { model: 'trees', rounds: 60, learningRate: 0.2, rowShare: 0.9, columnShare: 0.9 } as const;
  const [one, three] = [await train({ x, y }, spec, { threads: 1 }), await train({ x, y }, spec, { threads: 3 })];
  expect(Buffer.from(three.toBytes()).equals(one.toBytes())).toBe(true);
  expect(mean(one.margins({ x, y }).map(Math.abs))).toBeLessThan(0.01);
});
