import fc from 'fast-check';
import { expect, test } from 'vitest';
import { train } from '../../src/index.ts';
import { readData } from '../../src/node/index.ts';
import { blobs, curve, mean, noise, randomNumbers, sample, shareEqual, toCsr } from '../support/data.ts';
import { expectClose } from '../support/expectations.ts';
import { plainKernel } from '../support/kernels.ts';
import { objectiveOf } from './objective.ts';

test('on random small problems coordinate descent and quadprog reach the same optimum', async () => {
  const specs = fc.record({
    kernel: fc.constantFrom('linear', 'rbf', 'exponential', 'poly'),
    C: fc.constantFrom(0.05, 1, 30),
    rest: fc.oneof(
      fc.record({ model: fc.constant('svm'), intercept: fc.constantFrom('free', 'penalized', 'none') }),
      fc.record({
        intercept: fc.constantFrom('penalized', 'none'),
        varianceWeight: fc.constantFrom(0, 0.01, 0.25, 4),
        meanWeight: fc.constantFrom(0, 0.25, 1),
      }),
    ),
  });
  const property = fc.asyncProperty(
    specs,
    fc.integer({ min: 2, max: 50 }),
    fc.nat(),
    async ({ rest, ...shape }, rows, seed) => {
      const data = blobs(rows, 2, { seed });
      const [descent, exact] = await Promise.all(
        ['dcd', 'qp'].map((solver) => train(data, { ...shape, ...rest, solver, tol: 1e-8 })),
      );
      const { objective, size } = objectiveOf(descent, data);
      expect(descent.fit.warnings).toEqual([]);
      expect(Math.abs(descent.fit.objective - objective) / size).toBeLessThan(1e-6);
      expect(Math.abs(objectiveOf(exact, data).objective - objective) / size).toBeLessThan(1e-6);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

test.each([
  { model: 'svm', C: 10 },
  { model: 'svm', C: 10, intercept: 'penalized' },
  { model: 'ldm', C: 10 },
  { model: 'ldm', meanWeight: 0, intercept: 'none' },
  { model: 'ldm', varianceWeight: 0 },
  { model: 'ldm', varianceWeight: 1 / 200, kernel: 'laplacian' },
  { model: 'svm', kernel: 'linear' },
  { model: 'ldm', kernel: 'linear', C: 10 },
] as const)('on 2,600 rows the gap bounds the distance to the optimum: %j', async (spec) => {
  const data = blobs(2600);
  const [quick, careful] = [await train(data, spec), await train(data, { ...spec, tol: 1e-7 })];
  expect([quick.fit.converged, careful.fit.converged]).toEqual([true, true]);
  const { objective, size } = objectiveOf(quick, data);
  expect(Math.abs(quick.fit.objective - objective) / size).toBeLessThan(1e-4);
  expect((objective - careful.fit.objective) / size).toBeGreaterThan(-1e-6);
  expect((objective - careful.fit.objective) / size).toBeLessThan(quick.fit.gap + 1e-5);
});

test.each(['svm', 'ldm'] as const)(
  'a wide sparse linear %s equals the same on its precomputed kernel',
  async (model) => {
    const random = randomNumbers(2);
    const x = Array.from({ length: 150 }, () => Array.from({ length: 3000 }, () => (random() < 0.01 ? random() : 0)));
    const { y } = noise(150);
    const gram = x.map((a) => x.map((b) => plainKernel('linear', {})(a, b)));
    const spec = { model, C: 10, scale: 'none', tol: 1e-10 } as const;
    const linear = await train({ x: toCsr(x), y }, { ...spec, kernel: 'linear' });
    expectClose(linear.scores(x), (await train({ x: gram, y }, { ...spec, kernel: 'precomputed' })).scores(gram), 1e-4);
  },
);

test.each([
  { model: 'svm', kernel: 'linear', scale: 'none' },
  { model: 'ldm', kernel: 'linear', scale: 'none' },
  { model: 'svm', kernel: 'linear', C: 1e4 },
  { model: 'svm', gamma: 1e-3, C: 1e5, intercept: 'penalized' },
  { model: 'ldm', C: 1000, varianceWeight: 4 },
] as const)('a badly conditioned problem converges: %j', async (spec) => {
  const data = await readData(sample('wdbc'));
  const model = await train(data, spec);
  expect(model.fit.warnings).toEqual([]);
  const { objective, size } = objectiveOf(model, data);
  expect(Math.abs(model.fit.objective - objective) / size).toBeLessThan(1e-5);
});

test('the thin linear margin of Sonar is found', async () => {
  const data = await readData(sample('sonar'));
  const model = await train(data, { model: 'svm', kernel: 'linear', C: 'inf' });
  expect(model.fit.converged).toBe(true);
  expect(Math.min(...model.margins(data))).toBeCloseTo(1, 6);
});

test('rows far from the origin give the same RBF model as rows near it', async () => {
  const data = blobs(1500);
  const far = data.x.map((row) => row.map((value) => value + 1e6));
  const spec = { model: 'svm', scale: 'none', tol: 1e-5 } as const;
  expectClose((await train({ ...data, x: far }, spec)).scores(far), (await train(data, spec)).scores(data), 0.02);
});

test("LDM's weights narrow the margins, and the paper's usual λ do not", async () => {
  const data = await readData(sample('sonar'));
  const spread = async (spec) => {
    const margins = (await train(data, { C: 1, intercept: 'penalized', ...spec })).margins(data);
    const centre = mean(margins);
    return mean(margins.map((margin) => (margin / centre - 1) ** 2));
  };
  const svm = await spread({ model: 'svm' });
  expect((await spread({})) / svm).toBeLessThan(0.95);
  expect((await spread({ varianceWeight: 0.25, meanWeight: 0.25 })) / svm).toBeLessThan(0.8);
  expect((await spread({ lambda1: 2 ** -5, lambda2: 2 ** -5 })) / svm).toBeCloseTo(1, 1);
});

test('Nyström with every row as a landmark is exact, and reports its cost with few', async () => {
  const data = blobs(300, 3);
  const exact = await train(data, { tol: 1e-8 });
  expectClose((await train(data, { solver: 'nystrom', tol: 1e-8 })).scores(data), exact.scores(data), 2e-3);
  const coarse = await train(data, { solver: 'nystrom', landmarks: 1 });
  expect(coarse.fit.approximation.accuracy).toBeLessThan(coarse.fit.approximation.exactAccuracy - 0.1);
});

test.each(['svm', 'ldm'] as const)('averaged SGD comes within a hundredth of the %s optimum', async (model) => {
  const data = blobs(5000);
  const [exact, sgd] = [
    await train(data, { model, kernel: 'linear' }),
    await train(data, { model, kernel: 'linear', solver: 'asgd' }),
  ];
  const { objective, size } = objectiveOf(sgd, data);
  expect(sgd.fit.objective).toBeCloseTo(objective, 6);
  expect((objective - exact.fit.objective) / size).toBeLessThan(0.01);
  expect(shareEqual(sgd.predict(data), exact.predict(data))).toBeGreaterThan(0.99);
});

test.each([
  { model: 'ldm', varianceWeight: 2 },
  { model: 'ldm', C: 30 },
] as const)('with weights, sweeps over the tiles end where descent on single rows does: %j', async (spec) => {
  const random = randomNumbers(3);
  const numbers = curve(2777);
  const weights = numbers.y.map(() => 0.2 + 3 * random());
  // A kernel that is given as a function is never held by tiles.
  const custom = (a, b) => plainKernel('rbf', { gamma: 2 })(Array.from(a), Array.from(b));
  for (const data of [numbers, { ...numbers, y: numbers.y.map((value) => String(value > 530)) }]) {
    const shared = { ...spec, scale: 'none', tol: 1e-5 };
    const tiled = await train({ ...data, weights }, { ...shared, gamma: 2 });
    const plain = await train({ ...data, weights }, { ...shared, kernel: 'custom' }, { kernel: custom });
    expect([tiled.fit.warnings, plain.fit.warnings]).toEqual([[], []]);
    expect(tiled.fit.objective / plain.fit.objective).toBeCloseTo(1, 3);
  }
});
