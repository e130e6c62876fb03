import fc from 'fast-check';
import { expect, test } from 'vitest';
import { transformations } from '../../src/experiments/delta-sweep/transformations.ts';
import { choiceBy, choicesOf } from '../../src/experiments/sweep/choices.ts';
import { claimsOf } from '../../src/experiments/sweep/claims.ts';
import { summarizeCurves } from '../../src/experiments/sweep/summary.ts';
import { spearman } from '../../src/selection/rank-correlation.ts';

/** At δ = 1, 2, 4, … 64, with the least test error at 8. */
function curveOf(columns) {
  const points = [0.3, 0.2, 0.15, 0.1, 0.12, 0.25, 0.5].map((testError, at) => ({
    delta: 2 ** at,
    testError,
    ...Object.fromEntries(Object.entries(columns).map(([name, values]) => [name, values[at]])),
  }));
  return { points, choices: choicesOf(points) };
}

const [rising, hill, valley] = [
  [1, 2, 3, 4, 5, 6, 7],
  [1, 2, 3, 4, 3, 2, 1],
  [7, 5, 3, 1, 2, 6, 8],
];
const asInThePaper = curveOf({ geometricMargin: rising, mean: rising, variance: rising, nmv: valley });
const contrary = curveOf({ geometricMargin: hill, mean: hill, variance: valley, nmv: rising });
const verdicts = (curves) => claimsOf(curves).map(({ verdict }) => verdict);

test('each verdict follows the curves', () => {
  expect(verdicts([asInThePaper])).toEqual(Array(6).fill('held'));
  expect(verdicts([contrary])).toEqual(Array(6).fill('did not hold'));
  expect(verdicts([asInThePaper, contrary])).toEqual(Array(6).fill('held in part'));
  expect(verdicts([...Array(4).fill(asInThePaper), contrary])).toEqual(Array(6).fill('held'));
  const points = contrary.points.slice(0, 2);
  expect(verdicts([{ points, choices: choicesOf(points) }])).toEqual(Array(6).fill('not tested'));
});

test("an NMV that dips and then collapses holds only locally, and the solver's noise is a tie", () => {
  const curve = curveOf({
    geometricMargin: rising,
    mean: rising,
    variance: rising,
    nmv: [5, 4, 3, 4, 2, 1e-18, 1e-22],
  });
  expect(verdicts([curve]).slice(4)).toEqual(['did not hold', 'held']);
  expect(choiceBy(curve, { margins: 'training', statistic: 'nmv' })).toMatchObject({ delta: 32, cost: 0.15 });
});

test('the advice names the statistics whose choices cost little on average', () => {
  const { advice, blind } = summarizeCurves([asInThePaper]);
  expect(advice).toContain(': training NMV (0.0).');
  expect(blind.random).toBeCloseTo(1.62 / 7 - 0.1, 12);
  expect(summarizeCurves([asInThePaper, contrary]).advice).toMatch(/^No statistic/);
});

test("Spearman's ρ equals SciPy's where there are ties, and does not exist for a constant", () => {
  expect(spearman([3, 1, 4, 1, 5, 9, 2, 6, 5, 3], [2, 7, 1, 8, 2, 8, 1, 8, 2, 8])).toBeCloseTo(0.13471506281091267, 12);
  expect(spearman([1, 2, 3], [4, 4, 4])).toBeNull();
});

test('without ties, ρ = 1 − 6Σd² / (n³ − n)', () => {
  const order = [0, 1, 2, 3, 4, 5, 6];
  fc.assert(
    fc.property(fc.shuffledSubarray(order, { minLength: 7 }), (other) => {
      const squares = other.reduce((total, rank, at) => total + (rank - at) ** 2, 0);
      expect(spearman(order, other.map(Math.exp))).toBeCloseTo(1 - (6 * squares) / 336, 12);
    }),
    { seed: 1 },
  );
});

test('in Figure 2 the stretch doubles the mean and keeps the NMV, and the squash lowers the variance', () => {
  const [original, stretched, squashed] = transformations(0);
  expect(stretched.mean).toBeCloseTo(2 * original.mean, 12);
  expect(stretched.nmv).toBeCloseTo(original.nmv, 12);
  expect(squashed.mean).toBeGreaterThan(original.mean);
  expect(squashed.variance).toBeLessThan(original.variance);
  expect(squashed.nmv).toBeLessThan(original.nmv / 2);
});
