import fc from 'fast-check';
import { expect, test } from 'vitest';
import { summarizeMargins, summarizeMarginsByClass } from '../../src/margin/index.ts';
import { anyFinite, marginLists, sample, seeded } from './examples.ts';

const close = (summary: object) =>
  Object.fromEntries(Object.entries(summary).map(([key, value]) => [key, expect.closeTo(value, 9)]));

test('the summary equals NumPy and SciPy, and a margin of 0 is an error', () => {
  expect(summarizeMargins(sample)).toEqual(
    close({
      count: 10,
      errorRate: 0.2,
      min: -0.75,
      max: 4.5,
      mean: 1.275,
      variance: 1.945625,
      nmv: 0.09608024691358025,
      skewness: 0.9118443029506541,
      median: 1,
    }),
  );
});

test('a large offset costs the variance no digits', () => {
  const { mean, variance, skewness } = summarizeMargins([4, 7, 13, 16].map((value) => 1e15 + value));
  expect([mean, variance, skewness]).toEqual([1e15 + 10, 22.5, 0]);
});

test.each([0, 0.1, -3, 1e300])('margins that all equal %d have no spread', (value) => {
  expect(summarizeMargins(new Array(7).fill(value))).toMatchObject({ mean: value, variance: 0, nmv: 0, skewness: 0 });
});

test.each([1e-200, 1e-3, 7, 1e200])('scaling by %d changes neither NMV nor skewness', (scale) => {
  const { nmv, skewness } = summarizeMargins(sample);
  expect(summarizeMargins(sample.map((margin) => margin * scale))).toMatchObject(close({ nmv, skewness }));
});

test('the variance is half the mean squared difference of all pairs', () => {
  fc.assert(
    fc.property(marginLists, (margins) => {
      const squares = margins.flatMap((a) => margins.map((b) => (a - b) ** 2));
      expect(summarizeMargins(margins).variance).toBeCloseTo(squares.reduce((a, b) => a + b) / squares.length / 2, 9);
    }),
    seeded,
  );
});

test('an integer weight equals a repeated row, at any scale of the weights', () => {
  const rows = fc
    .array(fc.tuple(fc.integer({ min: -9, max: 9 }), fc.nat(3)), { minLength: 1 })
    .filter((pairs) => pairs.some(([, times]) => times > 0));
  fc.assert(
    fc.property(rows, fc.constantFrom(1, 0.1, 1e307), (pairs, scale) => {
      const repeated = summarizeMargins(pairs.flatMap(([margin, times]) => new Array(times).fill(margin)));
      const weighted = summarizeMargins(
        pairs.map(([margin]) => margin),
        { weights: pairs.map(([, times]) => times * scale) },
      );
      expect(weighted).toEqual(close({ ...repeated, count: pairs.length }));
    }),
    seeded,
  );
});

test('no finite margins give NaN', () => {
  fc.assert(
    fc.property(anyFinite, (margins) => {
      const summary = summarizeMargins(margins);
      expect(Object.values(summary).filter(Number.isNaN)).toEqual([]);
      expect(summary.mean >= summary.min && summary.mean <= summary.max).toBe(true);
    }),
    seeded,
  );
});

test('each class is summarised alone, and numbers sort by value', () => {
  expect(summarizeMarginsByClass([1, -1, 3, 5], [10, 9, 10, 100])).toEqual([
    { label: 9, ...summarizeMargins([-1]) },
    { label: 10, ...summarizeMargins([1, 3]) },
    { label: 100, ...summarizeMargins([5]) },
  ]);
});
