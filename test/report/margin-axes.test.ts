import fc from 'fast-check';
import { expect, test } from 'vitest';
import { describeMargins } from '../../src/margin/describe.ts';
import { bars, commonAxes } from '../../src/report/margin-axes.ts';

/** Multiples of an irrational number, so that no margin but 0 lies on an edge, where rounding would decide. */
const margins = fc
  .tuple(fc.array(fc.integer({ min: -50, max: 99 }), { minLength: 1, size: 'medium' }), fc.constantFrom(0.001, 0.1, 7))
  .map(([steps, scale]) => steps.map((step) => step * scale * Math.SQRT2));

test('bars on common axes equal a direct count of the margins, whatever their scales', () => {
  fc.assert(
    fc.property(fc.array(margins, { minLength: 1, maxLength: 3 }), (models) => {
      const profiles = models.map((values) => describeMargins(values, new Uint8Array(values.length)));
      const axes = commonAxes(profiles);
      const [first, last] = [axes.domain[0] + axes.binWidth / 2, axes.domain[1] - axes.binWidth / 2];
      models.forEach((values, i) => {
        const drawn = bars(profiles[i], axes);
        const placed = values.map((margin) => Math.max(first, Math.min(last, margin)));
        expect(drawn.reduce((total, { share }) => total + share, 0)).toBeCloseTo(1, 12);
        for (const { low, high, share } of drawn)
          expect(share).toBe(placed.filter((margin) => low < margin && margin <= high).length / values.length);
        expect(axes.isCut || values.every((margin) => first < margin && margin < last)).toBe(true);
      });
    }),
    { seed: 1 },
  );
});

test.each([-36, 1e6])('one margin of %d leaves the others the whole axis', (far) => {
  const values = [far, ...Array.from({ length: 150 }, (_, at) => -0.5 + (at * Math.SQRT2) / 80)];
  const profile = describeMargins(values, new Uint8Array(values.length));
  const axes = commonAxes([profile]);
  expect(axes.domain[1] - axes.domain[0]).toBeLessThan(5);
  expect(bars(profile, axes).length).toBeGreaterThan(15);
  expect(bars(profile, axes).reduce((total, { share }) => total + share, 0)).toBeCloseTo(1, 12);
});
