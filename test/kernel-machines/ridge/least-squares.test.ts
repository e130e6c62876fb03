import { Matrix, solve } from 'ml-matrix';
import { expect, test } from 'vitest';
import { range } from '../../../src/base/vectors.ts';
import { computeTraining } from '../../../src/compute/training.ts';
import { fitOnLandmarks } from '../../../src/kernel-machines/ridge/least-squares.ts';
import { bestRidge, fitRidge, RIDGES, ridgeProblem } from '../../../src/kernel-machines/ridge/leave-one-out.ts';
import { blobs, mean } from '../../support/data.ts';
import { expectClose } from '../../support/expectations.ts';

const dense = (rows: number[][]) => ({ data: Float64Array.from(rows.flat()), shape: [rows.length, rows[0].length] });
const laplacian = (rows, columns) =>
  new Matrix(
    rows.map((a) =>
      columns.map((b) => Math.exp(-0.3 * a.reduce((total, value, k) => total + Math.abs(value - b[k]), 0))),
    ),
  );
const { x } = blobs(70, 2);
const raw = x.map(([a, b]) => Math.sin(a) + b);
const weights = x.map((_, row) => 0.5 + (row % 2));
const y = raw.map((value) => value - mean(raw.map((each, row) => each * weights[row])));
const examples = { x: dense(x), targets: [Float64Array.from(y)], weights: Float64Array.from(weights) };

test.each([
  ['double', Float64Array, 9],
  ['single', Float32Array, 5],
])('in %s precision, the held-out error is that of leaving each row out and solving again', async (_, Type, digits) => {
  const system = laplacian(x, x).add(Matrix.diag(weights.map((weight) => RIDGES[3] / weight)));
  const errors = y.map((target, row) => {
    const rest = [...range(70)].filter((other) => other !== row);
    const alpha = solve(system.selection(rest, rest), Matrix.columnVector(rest.map((other) => y[other])));
    return weights[row] * (target - system.selection([row], rest).mmul(alpha).get(0, 0)) ** 2;
  });
  const gram = { values: Type.from(laplacian(x, x).to1DArray()), stride: 70 };
  const fit = await computeTraining({}, (workspace) => {
    // What earlier work left in the heap must not matter.
    const mark = workspace.heap.mark();
    workspace.heap.reserve(Type, 1e5).fill(Number.NaN);
    workspace.heap.release(mark);
    return fitRidge(workspace, ridgeProblem(gram, examples), 3);
  });
  expect(fit.error).toBeCloseTo(mean(errors), digits);
  expect(fit.leverage).toBeCloseTo(solve(system, laplacian(x, x)).trace() / 70, digits);
});

test('a ridge that rounding swallows is passed over', async () => {
  const gram = { values: new Float32Array(70 * 70).fill(1), stride: 70 };
  const problem = { ...ridgeProblem(gram, examples), ridges: [1e-12, 1] };
  expect((await computeTraining({}, (workspace) => bestRidge(workspace, problem, 0))).step).toBe(1);
});

test('the fit on landmarks solves its normal equations', async () => {
  const points = blobs(20, 2, { seed: 3 }).x;
  const [a, metric] = [laplacian(x, points), { kernel: 'laplacian', factor: new Float64Array(4).fill(0.3) }];
  const weighted = a.transpose().mmul(Matrix.diag(weights));
  const wanted = solve(weighted.mmul(a).add(laplacian(points, points).mul(0.1)), weighted.mmul(Matrix.columnVector(y)));
  const found = await computeTraining({}, (workspace) =>
    fitOnLandmarks(workspace, examples, dense(points), metric, 0.1, () => {}),
  );
  expectClose([...found], wanted.to1DArray(), 1e-5);
});
