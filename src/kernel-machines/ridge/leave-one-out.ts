import { dot, sum } from '../../base/vectors.ts';
import type { Submatrix } from '../../compute/cholesky.ts';
import { addProduct, blockAt, cholesky } from '../../compute/cholesky.ts';
import type { Reals, Work } from '../../compute/job.ts';
import { padded, precisionOf, realsOf } from '../../compute/job.ts';
import type { Workspace } from '../../compute/workspace.ts';
import type { Examples } from './examples.ts';
import { centred } from './examples.ts';

// Least squares with a kernel, which is ODM without its band: it minimises the margins' variance about 1.
// The coefficients are α = (K + ρW⁻¹)⁻¹·y, and the error of row i when it is left out is αᵢ / [(K + ρW⁻¹)⁻¹]ᵢᵢ.

export const RIDGES = [0.001, 0.004, 0.016, 0.064, 0.25, 1, 4, 16];

export interface RidgeProblem {
  gram: Submatrix<Reals>;
  /** One list for each output. */
  targets: Float64Array[];
  weights: Float64Array;
  /** The values of ρ to choose among, ascending. */
  ridges: readonly number[];
}

export const ridgeProblem = (gram: Submatrix<Reals>, examples: Examples): RidgeProblem => ({
  gram,
  targets: centred(examples).residuals,
  weights: examples.weights,
  ridges: RIDGES,
});

export interface RidgeFit {
  /** A place among the ridges. */
  step: number;
  /** The mean squared held-out error. It is infinite, and the lists are empty, where the ridge is lost in rounding. */
  error: number;
  /** For each output, α. */
  coefficients: Float64Array[];
  /** For each output, each row's target less the value that a fit without that row gives it. */
  leftOutErrors: Float64Array[];
  /** How much a row's target moves its own fitted value, on average: the fit's degrees of freedom for each row. */
  leverage: number;
}

/** In two sums, so that an addition need not wait for the one before it. */
function squaredLength(values: Reals, from: number, to: number): number {
  let even = (to - from) % 2 === 0 ? 0 : values[to - 1] ** 2;
  let odd = 0;
  for (let at = from; at + 1 < to; at += 2) {
    even += values[at] * values[at];
    odd += values[at + 1] * values[at + 1];
  }
  return even + odd;
}

export function* fitRidge(workspace: Workspace, problem: RidgeProblem, step: number): Work<RidgeFit> {
  const { heap } = workspace;
  const { gram, targets: residuals, weights, ridges } = problem;
  const size = weights.length;
  const outputs = residuals.length;
  const mark = heap.mark();
  const Type = realsOf(precisionOf(gram.values));
  // Below the matrix stand the targets, which the factorisation turns into L⁻¹y, and then room for L⁻ᵀ.
  const stride = padded(size) + 64 / Type.BYTES_PER_ELEMENT;
  const values = heap.reserve<Reals>(Type, (2 * size + outputs) * stride);
  const system = { values, stride };
  const [solved, inverse] = [blockAt(system, size, 0), blockAt(system, size + outputs, 0)];
  for (let i = 0; i < size; i++) {
    values.set(gram.values.subarray(i * gram.stride, i * gram.stride + Math.min(size, padded(i + 1))), i * stride);
    values[i * stride + i] += ridges[step] / weights[i];
  }
  for (const [output, targets] of residuals.entries()) solved.values.set(targets, output * stride);
  if (!(yield* cholesky(workspace, system, size, outputs, true))) {
    heap.release(mark);
    return { step, error: Number.POSITIVE_INFINITY, coefficients: [], leftOutErrors: [], leverage: 1 };
  }
  const out = { values: heap.zeros<Reals>(Type, outputs * size), stride: outputs };
  yield* addProduct(workspace, {
    out,
    left: inverse,
    right: solved,
    rows: size,
    columns: outputs,
    width: size,
    triangleFrom: 0,
  });
  const coefficients = residuals.map((_, output) => weights.map((_, row) => out.values[row * outputs + output]));

  const diagonal = weights.map((_, i) => squaredLength(inverse.values, i * stride + i, i * stride + size));
  heap.release(mark);
  const leftOutErrors = coefficients.map((alpha) => alpha.map((value, i) => value / diagonal[i]));
  const error =
    sum(
      Float64Array.from(leftOutErrors, (errors) =>
        dot(
          errors.map((value) => value ** 2),
          weights,
        ),
      ),
    ) / size;
  const leverage = 1 - (ridges[step] * sum(diagonal.map((value, i) => value / weights[i]))) / size;
  return { step, error, coefficients, leftOutErrors, leverage };
}

/** Walks along the ridges from `step`, while the held-out error falls. */
export function* bestRidge(workspace: Workspace, problem: RidgeProblem, step: number): Work<RidgeFit> {
  let best = yield* fitRidge(workspace, problem, step);
  for (const direction of [-1, 1]) {
    while (best.step + direction in problem.ridges) {
      const next = yield* fitRidge(workspace, problem, best.step + direction);
      if (!(next.error < best.error)) break;
      const isFlat = next.error > 0.997 * best.error;
      best = next;
      if (isFlat) break;
    }
    if (best.step !== step) break;
  }
  if (best.coefficients.length === 0) throw new Error('A ridge matrix is not positive definite.');
  return best;
}
