import fc from 'fast-check';
import { solveQP } from 'quadprog';
import { expect, test } from 'vitest';
import { summarizeMargins, train } from '../../src/index.ts';
import { blobs, mean } from '../support/data.ts';
import { expectClose, refusalOf } from '../support/expectations.ts';
import { dot } from '../support/kernels.ts';

/** Shen and Li's Σρ − ½ρᵀAρ, for margins ρ whose trees' weights add up to D. */
function objectiveOf(margins: number[]) {
  const [rows, centre] = [margins.length, mean(margins)];
  return rows * (centre - ((rows / (rows - 1)) * mean(margins.map((margin) => (margin - centre) ** 2))) / 2);
}

/** The margins of every stump there is, with either sign. */
const allStumps = ({ x, y }) =>
  x[0].flatMap((_, column) =>
    [...new Set(x.map((row) => row[column]))].flatMap((threshold) =>
      [1, -1].map((sign) => x.map((row, at) => (row[column] <= threshold ? sign : -sign) * y[at])),
    ),
  );

/** The whole problem at once, by quadprog, whose arrays count from 1. A tiny ridge makes it strictly convex. */
function exactMargins(stumps: number[][], D: number) {
  const rows = stumps[0].length;
  const fromOne = (values) => [undefined, ...values];
  const product = (a, b) => (rows / (rows - 1)) * (dot(a, b) - rows * mean(a) * mean(b));
  const quadratic = stumps.map((a, i) => fromOne(stumps.map((b, j) => product(a, b) + (i === j ? 1e-3 / D : 0))));
  const constraints = stumps.map((_, i) => fromOne([1, ...stumps.map((_, j) => Number(i === j))]));
  const linear = stumps.map((stump) => rows * mean(stump));
  const bounds = [D, ...stumps.map(() => 0)];
  const weights = solveQP(...[quadratic, linear, constraints, bounds].map(fromOne), 1).solution.slice(1);
  return stumps[0].map((_, row) =>
    dot(
      weights,
      stumps.map((stump) => stump[row]),
    ),
  );
}

test('column generation ends at the optimum that quadprog finds over all the stumps', async () => {
  const x = fc.array(fc.integer({ min: 0, max: 4 }), { minLength: 3, maxLength: 3 });
  const rows = fc
    .array(fc.record({ x, y: fc.constantFrom(-1, 1) }), { minLength: 4, maxLength: 30, size: 'max' })
    .filter((all) => all.some(({ y }) => y !== all[0].y));
  const property = fc.asyncProperty(rows, fc.constantFrom(0.5, 3, 20), async (examples, D) => {
    const data = { x: examples.map((row) => row.x), y: examples.map((row) => row.y) };
    const model = await train(data, { model: 'mdboost', D, scale: 'none' });
    const found = model.margins(data).map((margin) => D * margin);
    expect(model.fit.converged).toBe(true);
    expect(Math.abs(objectiveOf(found) - objectiveOf(exactMargins(allStumps(data), D)))).toBeLessThan(1e-3 * D);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test('a greater D gives up mean margin for less variance', async () => {
  const data = blobs(120);
  const found = [];
  for (const D of [1, 4, 16]) found.push(summarizeMargins((await train(data, { model: 'mdboost', D })).margins(data)));
  for (const figure of ['mean', 'variance']) {
    expect(found[1][figure]).toBeLessThan(found[0][figure]);
    expect(found[2][figure]).toBeLessThan(found[1][figure]);
  }
});

test('only the last round has margins, since every round weighs the trees again', async () => {
  const data = blobs(60);
  const model = await train(data, { model: 'mdboost' });
  expect(await refusalOf(() => model.marginsByRound(data, { rounds: [1] }))).toContain('MDBoost');
  expectClose(model.marginsByRound(data, { rounds: [model.spec.rounds] }), model.margins(data), 1e-12);
});
