import { expect, test } from 'vitest';
import { weigh } from '../../src/auto/weights.ts';
import { range } from '../../src/base/vectors.ts';
import { chance } from './support.ts';

const ROWS = 20_000;

/** Labels drawn from 0.7 of the first member and 0.2 of the second. The third points the wrong way. */
function drawn(outputs: number, isRegression: boolean) {
  const { normal, uniform } = chance(outputs);
  const [first, second] = [0, 1].map(() => new Float64Array(ROWS * outputs).map(() => 2 * normal()));
  const members = [first, second, first.map((value) => normal() - value)];
  const targets = new Float64Array(ROWS).map((_, row) => {
    const logits = Array.from(range(outputs), (k) => 0.7 * first[row * outputs + k] + 0.2 * second[row * outputs + k]);
    if (isRegression) return logits[0] + normal();
    // The greatest logit plus Gumbel noise is a draw from the softmax.
    const noisy = (outputs === 1 ? [0, ...logits] : logits).map((logit) => logit - Math.log(-Math.log(uniform())));
    return noisy.indexOf(Math.max(...noisy));
  });
  const truth = { targets, weights: new Float64Array(ROWS).fill(1), prior: new Float64Array(outputs), isRegression };
  return { members, truth };
}

test.each([
  [1, true],
  [1, false],
  [3, false],
])('of %i outputs (a regression: %s), it finds the weights that drew the labels', (outputs, isRegression) => {
  const { members, truth } = drawn(outputs, isRegression);
  const { weights } = weigh(members, truth, range(ROWS));
  for (const [at, wanted] of [0.7, 0.2, 0].entries()) expect(Math.abs(weights[at] - wanted)).toBeLessThan(0.04);
  expect(Math.min(...weights)).toBeGreaterThanOrEqual(0);
});

test('where the rows cannot tell two members apart, they weigh the same', () => {
  const { members, truth } = drawn(1, false);
  const { weights } = weigh([members[0], members[0]], truth, range(300));
  expect(weights[0]).toBeCloseTo(weights[1], 2);
});
