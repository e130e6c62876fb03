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
      const { domain, binWidth } = commonAxes(profiles);
      models.forEach((values, i) => {
        const drawn = bars(profiles[i], binWidth);
        expect(drawn.reduce((total, { share }) => total + share, 0)).toBeCloseTo(1, 12);
        for (const { low, high, share } of drawn) {
          expect(share).toBe(values.filter((margin) => low < margin && margin <= high).length / values.length);
          expect(low > domain[0] && high < domain[1]).toBe(true);
        }
      });
    }),
    { seed: 1 },
  );
});
