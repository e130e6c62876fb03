import { expect, test } from 'vitest';
import { meanAndStd, pairedTTest, signedRankTest } from '../../src/selection/statistics.ts';

const series = (length: number, term: (i: number) => number) => Array.from({ length }, (_, i) => term(i));

test('the standard deviation divides by n − 1, and is 0 for one value', () => {
  expect(meanAndStd([1, 3, 5])).toEqual({ mean: 3, std: expect.closeTo(2, 12) });
  expect(meanAndStd([0.7])).toEqual({ mean: 0.7, std: 0 });
});

test.each([
  { a: [1, 2], b: [0, 4.5], t: -0.42857142857142855, p: 0.7422378831816868 },
  {
    a: [0.81, 0.84, 0.79, 0.88, 0.83, 0.85],
    b: [0.8, 0.8, 0.8, 0.83, 0.81, 0.82],
    t: 2.645751311064588,
    p: 0.04565912378141182,
  },
  {
    a: series(30, (i) => 0.9 + 0.01 * Math.sin(i)),
    b: series(30, (i) => 0.88 + 0.01 * Math.cos(i)),
    t: 11.25085166642927,
    p: 4.26588784562275e-12,
  },
  { a: series(1000, Math.sin), b: series(1000, (i) => Math.cos(i) - 0.06), t: 1.865150326270876, p: 0.0624533344027 },
])("$a.length pairs give SciPy's t and p", async ({ a, b, t, p }) => {
  const result = await pairedTTest(a, b);
  expect(result.t).toBeCloseTo(t, 9);
  expect(result.p / p).toBeCloseTo(1, 5);
});

test('samples without evidence give p = 1', async () => {
  expect(await pairedTTest([0.3, 0.5], [0.3, 0.5])).toEqual({ difference: 0, t: 0, p: 1 });
  expect(await pairedTTest([0.3, 0.3], [0.1 + 0.2, 0.1 + 0.2])).toEqual({ difference: 0, t: 0, p: 1 });
  expect(await pairedTTest([1, 2], [2, 1])).toEqual({ difference: 0, t: 0, p: 1 });
  expect(await pairedTTest([1], [0.5])).toEqual({ difference: 0.5, t: null, p: 1 });
});

test('a constant difference gives p = 0 and no infinite t', async () => {
  expect(await pairedTTest([0.9, 0.8, 0.3], [0.8, 0.7, 0.2])).toEqual({
    difference: expect.closeTo(0.1, 12),
    t: null,
    p: 0,
  });
});

test('samples of different lengths, or with NaN, are refused', async () => {
  await expect(pairedTTest([1, 2], [1])).rejects.toThrow('b: expected 2 entries');
  await expect(pairedTTest([1, NaN], [1, 2])).rejects.toThrow('a[1]');
});

test('differences that cancel but for rounding give a difference of exactly 0', async () => {
  expect(await pairedTTest([0.1, 0.2, 0.3], [0.3, 0, 0.3])).toEqual({ difference: 0, t: 0, p: 1 });
});

test('the corrected test adds the ratio of test to training rows to 1/n', async () => {
  const { p } = await pairedTTest([0.81, 0.84, 0.79, 0.86, 0.83, 0.85], [0.8, 0.81, 0.8, 0.82, 0.81, 0.8], 1);
  expect(p).toBeCloseTo(0.36321746764912305, 7);
});

test.each([
  { differences: [1.83, 0.5, 1.62, 2.48, 1.68, -1.88, 1.55, -3.06, 1.3, 0.7, 2.1, -0.2], p: 0.20361328125 },
  { differences: [1, 1, 2, -2, 3, 0, 4, 4, -1, 5], p: 0.06640625 },
  { differences: [-1, -2, -3, -4, -5, -6], p: 2 / 64 },
  { differences: [0, 0], p: 1 },
])("the signed-rank test of $differences gives SciPy's exact p", ({ differences, p }) => {
  expect(signedRankTest(differences)).toBeCloseTo(p, 12);
});
