import fc from 'fast-check';
import { Matrix, solve } from 'ml-matrix';
import { expect, test } from 'vitest';
import { train } from '../../src/index.ts';
import { readData } from '../../src/node/index.ts';
import { blobs, sample } from '../support/data.ts';
import { expectClose, refusalOf } from '../support/expectations.ts';
import { plainKernel } from '../support/kernels.ts';

const signsOf = (model, y) => y.map((label) => (label === model.classes[1] ? 1 : -1));

/** The scores of w = −∇loss(w), which are the model's own only at the optimum. */
function stationaryScores(model, data) {
  const { kernel, lambda, mu, theta, intercept } = model.spec;
  const [rows, signs, k] = [model.prepare(data), signsOf(model, data.y), plainKernel(kernel, model.spec)];
  const c = lambda / (rows.length * (1 - theta) ** 2);
  const pulls = model.margins(data).map((margin, i) => {
    return c * signs[i] * (Math.max(0, 1 - theta - margin) - mu * Math.max(0, margin - 1 - theta));
  });
  return rows.map((a) => rows.reduce((total, b, j) => total + pulls[j] * (k(a, b) + +(intercept === 'penalized')), 0));
}

test("on random small problems the primal's gradient vanishes at the solution of either solver", async () => {
  const specs = fc.record({
    kernel: fc.constantFrom('linear', 'rbf', 'exponential', 'poly'),
    lambda: fc.constantFrom(0.5, 20, 300),
    mu: fc.constantFrom(0, 0.3, 1, 3),
    theta: fc.constantFrom(0, 0.2, 0.7),
    intercept: fc.constantFrom('penalized', 'none'),
    solver: fc.constantFrom('dcd', 'qp'),
  });
  const property = fc.asyncProperty(specs, fc.integer({ min: 2, max: 50 }), fc.nat(), async (spec, rows, seed) => {
    const data = blobs(rows, 2, { seed });
    const model = await train(data, {
      model: 'odm',
      ...spec,
      ...(spec.kernel === 'poly' && { gamma: 0.5 }),
      tol: 1e-13,
    });
    expectClose(stationaryScores(model, data), model.scores(data), 0.01);
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

test.each(['linear', 'rbf'] as const)(
  'with θ = 0 and μ = 1, a %s ODM is ridge regression on the labels',
  async (kernel) => {
    const data = blobs(60);
    const model = await train(data, {
      model: 'odm',
      kernel,
      lambda: 90,
      theta: 0,
      mu: 1,
      intercept: 'none',
      tol: 1e-12,
    });
    const [rows, k] = [model.prepare(data), plainKernel(kernel, model.spec)];
    const gram = new Matrix(rows.map((a) => rows.map((b) => k(a, b))));
    const coefficients = solve(Matrix.eye(60, 60, 60 / 90).add(gram), Matrix.columnVector(signsOf(model, data.y)));
    expectClose(model.scores(data), gram.mmul(coefficients).to1DArray(), 1e-5);
  },
);

test('rows inside the band are not support vectors', async () => {
  const data = blobs(200);
  const model = await train(data, { model: 'odm', theta: 0.4, tol: 1e-10 });
  const outside = model.margins(data).flatMap((margin, row) => (Math.abs(margin - 1) > 0.4 ? row : []));
  expect(outside.length).toBeLessThan(180);
  expect(model.supportIndices).toEqual(outside);
});

test.each(['linear', 'rbf'] as const)(
  'on 2,600 rows the gap of a %s ODM bounds the distance to the optimum',
  async (kernel) => {
    const data = blobs(2600);
    const [quick, careful] = [
      await train(data, { model: 'odm', kernel }),
      await train(data, { model: 'odm', kernel, tol: 1e-8 }),
    ];
    expect([quick.fit.converged, careful.fit.converged]).toEqual([true, true]);
    const excess = 1 - careful.fit.objective / quick.fit.objective;
    expect(excess).toBeGreaterThan(-1e-6);
    expect(excess).toBeLessThan(quick.fit.gap + 1e-5);
  },
);

test.each([
  { kernel: 'linear', scale: 'none' },
  { kernel: 'linear', lambda: 2 ** 20, theta: 0.8 },
  { kernel: 'rbf', gamma: 1e-3, lambda: 2 ** 26 },
  { kernel: 'rbf', lambda: 2 ** 20, mu: 0 },
] as const)('a badly conditioned ODM converges: %j', async (spec) => {
  expect((await train(await readData(sample('wdbc')), { model: 'odm', ...spec })).fit.warnings).toEqual([]);
});

test.each([
  [{ theta: 1 }, '`theta`: expected a number from 0 up to'],
  [{ lambda: 0 }, '`lambda`: expected a positive number'],
  [{ C: 1 }, '`C` is not an option of odm'],
  [{ kernel: 'linear', solver: 'asgd' }, 'asgd is for svm and ldm'],
])('%j is refused', async (spec, message) => {
  expect(await refusalOf(() => train(blobs(9), { model: 'odm', ...spec }))).toContain(message);
});
