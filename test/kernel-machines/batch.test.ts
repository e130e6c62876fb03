import fc from 'fast-check';
import { expect, test } from 'vitest';
import { train } from '../../src/index.ts';
import { formulationOf } from '../../src/kernel-machines/formulations/all.ts';
import { certify } from '../../src/kernel-machines/solver/certificate.ts';
import { blobs, pick, randomNumbers } from '../support/data.ts';
import { expectClose } from '../support/expectations.ts';
import { dot, plainKernel } from '../support/kernels.ts';

const SCALE = { scale: 'none', gamma: 0.5 } as const;

test("the routine's certificate is the one that TypeScript gives for the stored coefficients", async () => {
  const specs = fc.oneof(
    fc.record({ model: fc.constant('svm'), C: fc.constantFrom(0.1, 20), intercept: fc.constantFrom('free', 'none') }),
    fc.record({ model: fc.constant('odm'), lambda: fc.constantFrom(2, 200), intercept: fc.constant('none') }),
  );
  const property = fc.asyncProperty(specs, fc.integer({ min: 4, max: 300 }), fc.nat(), async (spec, rows, seed) => {
    const { x, y } = blobs(rows, 2, { seed });
    const model = await train({ x, y }, { ...spec, ...SCALE, tol: 0.01 });
    const kernel = plainKernel('rbf', SCALE);
    const [[coefficients], vectors] = [model.coefficients, model.supportVectors];
    const a = new Float64Array(rows);
    for (const [at, row] of model.supportIndices.entries()) a[row] = coefficients[at];
    const scores = Float64Array.from(x, (row) =>
      dot(
        coefficients,
        vectors.map((vector) => kernel(row, vector)),
      ),
    );
    const targets = Float64Array.from(y, (label) => (label === 'b' ? 1 : -1));
    const problem = formulationOf(model.spec).problem(model.spec, { targets, weights: new Float64Array(rows).fill(1) });
    const { objective, gap } = certify(problem, { a, u: new Float64Array(rows) }, scores, dot(a, scores));
    expect(model.fit.objective / objective).toBeCloseTo(1, 7);
    expect(model.fit.gap).toBeCloseTo(gap, 7);
    expect(gap).toBeLessThanOrEqual(0.01);
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test.each([
  { model: 'svm', width: 6 },
  { model: 'svm', width: 70 },
  { model: 'ldm', width: 6 },
])(
  "each pair of uneven, weighted classes has quadprog's optimum: $model on $width columns",
  async ({ model, width }) => {
    const random = randomNumbers(2);
    const all = blobs(200, 5, { width });
    const { x, y } = pick(
      all,
      [...all.y.keys()].filter((row) => row < 40 * (1 + (row % 5))),
    );
    const weights = y.map((label) => (label === 'c' ? 0.5 + random() : 1));
    const spec = { model, ...SCALE, C: 5, tol: 1e-7 };
    const whole = await train({ x, y, weights }, spec);
    let total = 0;
    for (const [at, first] of whole.classes.entries()) {
      for (const second of whole.classes.slice(at + 1)) {
        const rows = [...y.keys()].filter((row) => y[row] === first || y[row] === second);
        const pair = { ...pick({ x, y }, rows), weights: rows.map((row) => weights[row]) };
        total += (await train(pair, { ...spec, solver: 'qp' })).fit.objective;
      }
    }
    expect(whole.fit.objective / total).toBeCloseTo(1, 5);
  },
);

test('with many classes, scoring only the pairs that a held-out row needs gives the same probabilities', async () => {
  const random = randomNumbers(1);
  const labels = Array.from({ length: 520 }, (_, row) => row % 26);
  const x = labels.map((label) => [(label % 5) + 1.3 * random(), Math.floor(label / 5) + 1.3 * random()]);
  const spec = { model: 'svm', task: 'classification', probability: true, tol: 1e-10 } as const;
  // A linear model scores every pair, and this polynomial is the same kernel.
  const all = await train({ x, y: labels }, { ...spec, kernel: 'linear' });
  const some = await train({ x, y: labels }, { ...spec, kernel: 'poly', degree: 1, gamma: 1, coef0: 0 });
  expectClose(some.probabilities(x), all.probabilities(x), 2e-3);
});
