import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formulationOf } from '../../src/kernel-machines/formulations/all.ts';
import { planBatch, planMatrices } from '../../src/kernel-machines/plan/matrices.ts';
import { kernelBudget, linearBudget, planMethods } from '../../src/kernel-machines/plan/methods.ts';
import { planTraining } from '../../src/kernel-machines/plan/training.ts';

const GIGABYTE = 2 ** 30;

const training = (rows, others) => ({
  ...{ solver: 'auto', kernel: 'rbf', tol: 1e-3, specs: 1, groups: 2, valuesPerRow: 20, areSoft: true },
  ...{ rows, largestProblem: rows, ...others },
});

test.each([
  [500, {}, 'kernel-matrix', 'f64'],
  [500, { specs: 9 }, 'kernel-matrix', 'f32'],
  [5000, {}, 'kernel-matrix', 'f32'],
  [5000, { tol: 1e-8 }, 'kernel-matrix', 'f64'],
  [5000, { kernel: 'exponential' }, 'kernel-matrix', 'f64'],
  [5000, { kernel: 'linear' }, 'linear-rows', 'f64'],
  [100, { kernel: 'linear', valuesPerRow: 7000 }, 'kernel-matrix', 'f64'],
  [5000, { kernel: 'linear', solver: 'asgd' }, 'stochastic', 'f64'],
  [5000, { solver: 'nystrom', landmarks: 500 }, 'landmarks', 'f64'],
  [1e6, { solver: 'nystrom', landmarks: 500 }, 'streamed-landmarks', 'f64'],
])('%i rows with %j are solved as %s in %s', (rows, others, form, precision) => {
  expect(planTraining(training(rows, others))).toEqual({ form, precision });
});

const LDM = { hasSquaredLoss: true, varianceWeight: 1 / 8 };
const matrices = (rows, others) => ({
  ...{ specs: 1, groupSizes: [rows / 2, rows / 2], arePairs: true, problems: 1, largestProblem: rows },
  ...{ hasSquaredLoss: false, varianceWeight: 0, activeSet: false, values: 'built-in', entryCost: 20, entryBytes: 4 },
  ...{ packedWidth: 8, dataBytes: 80 * rows, availableBytes: 4 * GIGABYTE, hasMemoryLimit: false, ...others },
});

test.each([
  [300, {}, 'whole'],
  [2000, {}, 'streamed'],
  [2000, { specs: 9 }, 'whole'],
  [2000, LDM, 'whole'],
  [10_000, { entryCost: 800 }, 'rows'],
  [10_000, { entryCost: 800, values: 'precomputed' }, 'streamed'],
  [10_000, LDM, 'tiles'],
  [10_000, { ...LDM, varianceWeight: 1e-4 }, 'rows'],
  [60_000, LDM, 'streamed'],
  [60_000, { ...LDM, entryCost: 800 }, 'tiles'],
])('the matrix of %i rows with %j is held as: %s', (rows, others, holding) => {
  expect(planMatrices(matrices(rows, others)).holdingOf(rows)).toBe(holding);
});

test('a limit on memory bounds the cache, and never decides whether tiles are used', () => {
  const sizes = [fc.integer({ min: 10, max: 50_000 }), fc.integer({ min: 16, max: 8000 })];
  const property = fc.property(...sizes, fc.constantFrom(20, 800), fc.boolean(), (half, limit, entryCost, isLdm) => {
    const [rows, availableBytes] = [2 * half, limit * 2 ** 20];
    const facts = matrices(rows, { entryCost, ...(isLdm && LDM) });
    const [free, limited] = [facts, { ...facts, availableBytes, hasMemoryLimit: true }].map(planMatrices);
    expect(limited.cacheBytes).toBeLessThan(availableBytes);
    expect(limited.holdingOf(rows) === 'tiles').toBe(free.holdingOf(rows) === 'tiles');
    expect(limited.blockRowsOf(rows)).toBe(free.blockRowsOf(rows));
  });
  fc.assert(property, { seed: 1 });
});

test('a batch takes small pairs of a built-in kernel', () => {
  const takes = (size, others) => planBatch(matrices(6000, others)).takes(size, size);
  expect([takes(20), takes(1250), takes(1251), takes(1000, { entryCost: 1e5 })]).toEqual([true, true, false, false]);
  expect([takes(20, { values: 'custom' }), takes(20, { activeSet: true })]).toEqual([false, false]);
});

function problemOf(spec, size = 200) {
  const full = { task: 'classification', intercept: 'penalized', tol: 1e-3, C: 1, ...spec };
  const targets = Float64Array.from({ length: size }, (_, row) => (row % 2 ? 1 : -1));
  return formulationOf(full).problem(full, { targets, weights: new Float64Array(size).fill(1) });
}
const methodsOf = (problem, budget) =>
  planMethods(problem, { slowFrom: Number.POSITIVE_INFINITY, sharing: 1, ...budget })
    .map(({ method, single }) => (single ? `${method} in f32` : method))
    .join(', ');
const [svm, ldm, odm] = [
  { model: 'svm' },
  { model: 'ldm', varianceWeight: 1 },
  { model: 'odm', lambda: 9, mu: 1, theta: 0 },
];

test.each([
  [svm, {}, 'descent, interior-point, descent'],
  [ldm, {}, 'descent, elimination, descent'],
  [odm, {}, 'descent, newton, descent'],
  [svm, { single: true }, 'descent in f32, descent, interior-point, descent'],
  [ldm, { single: true, isDirect: false }, 'descent in f32, descent'],
  [svm, { activeSet: true }, 'active-set, interior-point, descent'],
  [odm, { activeSet: true }, 'newton, descent'],
])('%j with %j tries %s', (spec, facts, methods) => {
  const budget = kernelBudget(200, { isDirect: true, single: false, activeSet: false, ...facts });
  expect(methodsOf(problemOf(spec), budget)).toBe(methods);
});

test('descent is skipped where it was already slow, or where a few columns make elimination cheap', () => {
  const direct = kernelBudget(200, { isDirect: true, single: false, activeSet: false });
  expect(methodsOf(problemOf(ldm), { ...direct, slowFrom: 1 })).toBe('elimination, descent');
  const tall = problemOf(ldm, 10_000);
  const linear = (width, values) =>
    linearBudget(tall, {
      width,
      isSparse: true,
      visitCost: values,
      scatterCost: 1e4 * values ** 2,
      availableBytes: GIGABYTE,
    });
  expect([linear(100, 14), linear(50_000, 80)].map((budget) => methodsOf(tall, budget))).toEqual([
    'elimination, descent',
    'descent',
  ]);
});
