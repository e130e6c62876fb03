import fc from 'fast-check';
import { expect, test } from 'vitest';
import { describeMargins } from '../../src/margin/describe.ts';
import { kthMargin, marginCdf, marginHistogram, marginQuantile } from '../../src/margin/index.ts';
import { anyFinite, marginLists, sample, seeded } from './examples.ts';

const total = (counts: number[]) => counts.reduce((a, b) => a + b, 0);
const shareAtMost = (margins: number[], limit: number) => margins.filter((m) => m <= limit).length / margins.length;
const describeAll = (margins: ArrayLike<number>) => describeMargins(margins, new Uint8Array(margins.length));

test('the k-th margin counts from 1, by value, and leaves its input alone', () => {
  const margins = Float64Array.of(10, -1, 9);
  expect([1, 2, 3].map((k) => kthMargin(margins, k))).toEqual([-1, 9, 10]);
  expect(Array.from(margins)).toEqual([10, -1, 9]);
});

test.each([
  [0, -0.75],
  [0.05, -0.4125],
  [0.25, 0.475],
  [0.9, 2.79],
  [1, 4.5],
])("the %d quantile is NumPy's", (p, expected) => {
  expect(marginQuantile(sample, p)).toBeCloseTo(expected, 12);
});

test("the histogram is NumPy's", () => {
  expect(marginHistogram(sample, { bins: 4 })).toEqual({
    edges: [-0.75, 0.5625, 1.875, 3.1875, 4.5],
    counts: [3, 4, 2, 1],
    below: 0,
    above: 0,
  });
  expect(marginHistogram([1, 1], { bins: 2 })).toMatchObject({ edges: [0.5, 1, 1.5], counts: [0, 2] });
});

test('margins outside the range are counted apart', () => {
  expect(marginHistogram(sample, { bins: 2, range: [0, 2] })).toMatchObject({ counts: [2, 5], below: 1, above: 2 });
});

test('both histograms count every finite margin once', () => {
  fc.assert(
    fc.property(anyFinite, (margins) => {
      const { edges, counts } = marginHistogram(margins);
      expect(edges.every(Number.isFinite)).toBe(true);
      expect(total(counts)).toBe(margins.length);
      expect(total(describeAll(margins).histogram.counts)).toBe(margins.length);
    }),
    seeded,
  );
});

test('a thinned cumulative curve has exact points and is never far below the full one', () => {
  fc.assert(
    fc.property(marginLists, fc.integer({ min: 2, max: 70 }), (margins, maxPoints) => {
      const cdf = marginCdf(margins, { maxPoints });
      expect(cdf.margins.length).toBeLessThanOrEqual(maxPoints);
      expect(cdf.fractions).toEqual(cdf.margins.map((limit) => shareAtMost(margins, limit)));
      for (const margin of margins) {
        const stair = cdf.fractions[cdf.margins.findLastIndex((corner) => corner <= margin)];
        expect(shareAtMost(margins, margin) - stair).toBeLessThan(1 / (maxPoints - 1));
      }
    }),
    seeded,
  );
});

test('by default the curve has every distinct margin', () => {
  expect(marginCdf([1, -1, 1, 2])).toEqual({ margins: [-1, 1, 2], fractions: [0.25, 0.75, 1] });
});

test("a description's bins below 0 hold exactly the errors", () => {
  fc.assert(
    fc.property(marginLists, (margins) => {
      const { counts, firstBin } = describeAll(margins).histogram;
      expect(total(counts.filter((_, i) => firstBin + i < 0))).toBe(margins.filter((margin) => margin <= 0).length);
    }),
    seeded,
  );
});

test.each([1.5, 3, 10])("an SVM's margins at 1 ± tolerance share a bin when the greatest is %d", (greatest) => {
  expect(describeAll([0.999, 1, 1.001, greatest]).histogram.counts[0]).toBe(3);
});

test('a million margins give a small description that survives JSON', () => {
  const margins = new Float64Array(1e6).map((_, i) => 1 + 2 * Math.sin(i));
  const labels = new Uint8Array(1e6).map((_, i) => i % 2);
  const description = describeMargins(margins, labels);
  const json = JSON.stringify(description);
  expect(json.length).toBeLessThan(20_000);
  expect(JSON.parse(json)).toEqual(description);
  // The arcsine law: 1 + 2 sin θ is negative on a third of the circle.
  expect(description.summary.errorRate).toBeCloseTo(1 / 3, 4);
  expect(description.byClass[1].quantiles.p75).toBeCloseTo(1 + Math.SQRT2, 3);
}, 30_000);
