import fc from 'fast-check';
import { expect, test } from 'vitest';
import { metricValue, type Outcome } from '../../src/model/metrics.ts';

const outcome = (classCount: number, truth: number[], predicted: number[], scores: number[]): Outcome => ({
  classCount,
  truth: Int32Array.from(truth),
  predicted: Int32Array.from(predicted),
  scores: Float64Array.from(scores),
  positive: classCount === 2 ? 1 : undefined,
});
const everyMetric = (of: Outcome) =>
  ['accuracy', 'balanced-accuracy', 'f1', 'auc'].map((metric) => metricValue(metric, of));
const close = (values: number[]) => values.map((value) => expect.closeTo(value, 9));

const two = outcome(2, [0, 0, 0, 0, 0, 1, 1, 1], [0, 0, 0, 1, 1, 1, 0, 1], [-2, -1, -1, 0.5, 0.25, 0.5, -1, 2]);
const three = outcome(
  3,
  [0, 0, 0, 1, 1, 2, 2, 2],
  [0, 1, 0, 1, 0, 2, 0, 2],
  [6, 3, 1, 4, 5, 1, 5, 2, 3, 2, 6, 2, 5, 3, 2, 1, 2, 7, 4, 3, 3, 2, 2, 6],
);
const weights = Float64Array.of(1, 2, 0.5, 1, 3, 1, 2, 0.25);

test.each([
  ['two classes', two, [0.625, 0.6333333333, 0.5714285714, 0.7666666667]],
  ['two weighted classes', { ...two, weights }, [0.4418604651, 0.4256410256, 0.2941176471, 0.5487179487]],
  ['three classes', three, [0.625, 0.6111111111, 0.6238095238, 0.8888888889]],
])("%s: every metric is scikit-learn's", (_, of, expected) => {
  expect(everyMetric(of)).toEqual(close(expected));
});

test('an integer weight equals a repeated row', () => {
  const times = [2, 0, 1, 3, 1, 1, 2, 0];
  const rows = times.flatMap((count, row) => new Array<number>(count).fill(row));
  const repeated = outcome(
    3,
    rows.map((row) => three.truth[row]),
    rows.map((row) => three.predicted[row]),
    rows.flatMap((row) => Array.from(three.scores.subarray(3 * row, 3 * row + 3))),
  );
  expect(everyMetric({ ...three, weights: Float64Array.from(times) })).toEqual(close(everyMetric(repeated)));
});

test('auc is the share of pairs in the right order, a tie counting half', () => {
  const side = fc.array(fc.integer({ min: -3, max: 3 }), { minLength: 1 });
  fc.assert(
    fc.property(side, side, (negatives, positives) => {
      const duels = positives.flatMap((p) => negatives.map((n) => (Math.sign(p - n) + 1) / 2));
      const truth = [...positives.map(() => 1), ...negatives.map(() => 0)];
      const auc = metricValue('auc', outcome(2, truth, truth, [...positives, ...negatives]));
      expect(auc).toBeCloseTo(duels.reduce((a, b) => a + b) / duels.length, 12);
    }),
    { seed: 1 },
  );
});

test('a class absent from the truth is left out of the averages', () => {
  expect(everyMetric(outcome(3, [0, 2], [0, 2], [1, 0, 0, 0, 0, 1]))).toEqual([1, 1, 1, 1]);
});

test('a label that the model never saw is wrong', () => {
  expect(everyMetric(outcome(2, [0, 1, -1], [0, 1, 1], [-1, 2, 1]))).toEqual(close([2 / 3, 2 / 3, 2 / 3, 0.5]));
});

test('one class, or no weight, gives numbers', () => {
  expect(everyMetric(outcome(2, [0, 0], [0, 0], [-1, -2]))).toEqual([1, 1, 0, 0.5]);
  expect(everyMetric({ ...three, weights: new Float64Array(8) })).toEqual([0, 0, 0, 0.5]);
});

test('auc refuses a score that it cannot rank', () => {
  expect(() => metricValue('auc', outcome(2, [0, 1], [0, 1], [0, NaN]))).toThrow('scores[1]');
});

test('errors in percent pass over labels of 0, and a weight of 2 is a repeated row', () => {
  const outcome = { values: Float64Array.of(100, 0, -50, 10), scores: Float64Array.of(110, 7, -40, 16) };
  expect(metricValue('mape', outcome)).toBeCloseTo((0.1 + 0.2 + 0.6) / 3, 12);
  expect(metricValue('median-ape', outcome)).toBeCloseTo(0.2, 12);
  const weighted = { ...outcome, weights: Float64Array.of(2, 5, 1, 1) };
  expect(metricValue('mape', weighted)).toBeCloseTo((0.1 + 0.1 + 0.2 + 0.6) / 4, 12);
  expect(metricValue('median-ape', weighted)).toBeCloseTo(0.15, 12);
});
