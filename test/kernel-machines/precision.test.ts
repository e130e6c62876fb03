import fc from 'fast-check';
import { expect, test } from 'vitest';
import { train } from '../../src/index.ts';
import { readData } from '../../src/node/index.ts';
import { blobs, caseFile, shareEqual, toCsr } from '../support/data.ts';
import { dot, plainKernel } from '../support/kernels.ts';

async function fitCase(name, spec) {
  const data = await readData(caseFile(name));
  const model = await train(data, spec);
  return { ...model.fit, accuracy: shareEqual(model.predict(data), data.y) };
}

test("one huge cell leaves the other rows' distances alone", async () => {
  const fit = await fitCase('huge-cell.svm', { model: 'svm', gamma: 0.2, scale: 'none', tol: 1e-6 });
  // These are svm-train's.
  expect(fit.objective).toBeCloseTo(86.398, 2);
  expect(fit.accuracy).toBeCloseTo(0.907, 2);
});

test('a tiny γ still tells the rows apart', async () => {
  expect((await fitCase('tiny-gamma.csv', { model: 'svm', gamma: 1e-8 })).accuracy).toBeCloseTo(0.864, 2);
});

test('a γ too small for double precision is not called converged', async () => {
  const { converged, solver, warnings } = await fitCase('tiny-gamma.csv', { model: 'svm', gamma: 1e-17 });
  expect([converged, solver.stop, warnings.join()]).toEqual([false, 'imprecise', expect.stringContaining('rounding')]);
});

test.each(['svm', 'ldm', 'odm'])('an unscaled timestamp does not stop a linear %s', async (model) => {
  const fit = await fitCase('timestamp.csv', { model, kernel: 'linear', scale: 'none' });
  expect([fit.converged, fit.accuracy > 0.89]).toEqual([true, true]);
});

test('averaged SGD that a timestamp holds back says so', async () => {
  const fit = await fitCase('timestamp.svm', { model: 'svm', kernel: 'linear', solver: 'asgd' });
  expect([fit.converged, fit.warnings.join()]).toEqual([false, expect.stringContaining("`solver: 'auto'`")]);
});

/** The SVM's primal and dual objectives in plain double precision, from the rows' differences. */
function boundsOf(model, x, y) {
  const k = plainKernel(model.spec.kernel, model.spec);
  const { supportIndices, coefficients, intercepts } = model;
  const vectors = supportIndices.map((row) => x[row]);
  const sums = x.map((row) =>
    dot(
      coefficients[0],
      vectors.map((vector) => k(vector, row)),
    ),
  );
  const half =
    dot(
      coefficients[0],
      supportIndices.map((row) => sums[row]),
    ) / 2;
  const hinge = sums.reduce(
    (total, sum, row) => total + Math.max(0, 1 - (y[row] === 'b' ? 1 : -1) * (sum + intercepts[0])),
    0,
  );
  return {
    primal: half + model.spec.C * hinge,
    dual: coefficients[0].reduce((total, a) => total + Math.abs(a), 0) - half,
  };
}

test('however the columns are shifted and scaled, and with an outlier, a certificate holds in plain arithmetic', async () => {
  const cases = fc.record({
    // Single precision starts at 1,001 rows.
    rows: fc.constantFrom(300, 1100),
    kernel: fc.constantFrom('rbf', 'laplacian', 'exponential'),
    shift: fc.constantFrom(0, 1e3, 1e9),
    unit: fc.constantFrom(1e-3, 1, 1e5),
    width: fc.constantFrom(1e-3, 0.3, 3),
    outlier: fc.constantFrom(0, 1e4, 1e11),
    isSparse: fc.boolean(),
    seed: fc.nat(),
  });
  const property = fc.asyncProperty(cases, async ({ rows, kernel, shift, unit, width, outlier, isSparse, seed }) => {
    const { x: plain, y } = blobs(rows, 2, { seed });
    const zeros = Array(isSparse ? 12 : 0).fill(0);
    const x = plain.map((row) => [...row.map((value, j) => unit * (value + (j % 2) * shift)), ...zeros]);
    x[7][2] += unit * outlier;
    const gamma = width / unit ** (kernel === 'rbf' ? 2 : 1);
    const model = await train({ x: isSparse ? toCsr(x) : x, y }, { model: 'svm', kernel, gamma, scale: 'none' });
    const { primal, dual } = boundsOf(model, x, y);
    expect(model.fit.warnings).toEqual([]);
    expect(Math.abs(model.fit.objective / primal - 1)).toBeLessThan(1e-3);
    expect(1 - dual / primal).toBeLessThan(2e-3);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});
