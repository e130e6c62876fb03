import { mix } from '../../base/random.ts';
import { addScaled, dot, scaled, sum } from '../../base/vectors.ts';
import type { Submatrix } from '../../compute/cholesky.ts';
import { cholesky, solveLower, solveUpper } from '../../compute/cholesky.ts';
import type { Work } from '../../compute/job.ts';
import type { Workspace } from '../../compute/workspace.ts';
import { certify } from './certificate.ts';
import type { Problem } from './problem.ts';
import { balanced, coefficientsOf, countInside, isInside } from './problem.ts';
import { provenStop } from './progress.ts';
import type { LinearReached, SolverContext } from './solution.ts';
import { bestU } from './variance.ts';

/** Rows that are known only through products, so that they need not be stored. The last of `width` features is a constant. */
export interface RowProducts {
  readonly width: number;
  /** w·xᵢ for each row. */
  dots(w: Float64Array): Work<Float64Array>;
  /** w += Σ coefficients[i]·xᵢ */
  addTo(w: Float64Array, coefficients: Float64Array): Work<Float64Array>;
  /** Adds Σ weights[i]·xᵢxᵢᵀ to the lower triangle of `out`. Rows of weight 0 cost nothing. */
  addScatter(workspace: Workspace, weights: Float64Array, out: Submatrix): Work;
}

const MOST_ITERATIONS = 150;
/** The hinge is at first rounded over this range of scores, which then shrinks by that factor at a time. */
const [FIRST_SMOOTHING, SHRINKING] = [2, 3];
/** Far from the solution, the Hessian is taken from about this many rows a column. */
const SAMPLED_PER_COLUMN = 40;

/** The losses with their hinges rounded about the dual point `anchor`: an augmented Lagrangian. A squared loss stays as it is. */
class SmoothedLoss {
  readonly #problem: Problem;
  readonly #anchor: Float64Array;
  /** How fast a row's variable grows as its score falls below the floor, or rises above the ceiling. */
  readonly #rise: Float64Array;
  readonly #fall: Float64Array;

  constructor(problem: Problem) {
    const { curvature, weights, cost, size } = problem;
    this.#problem = problem;
    this.#anchor = new Float64Array(size);
    this.#rise = curvature ? curvature.rise.map((value) => 1 / value) : scaled(weights, cost / FIRST_SMOOTHING);
    this.#fall = curvature ? curvature.fall.map((value) => 1 / value) : this.#rise;
  }

  /** The loss's slope at a score, with its sign turned. */
  variable(i: number, score: number): number {
    const { floor, ceiling, lower, upper } = this.#problem;
    const risen = this.#anchor[i] + (floor[i] - score) * this.#rise[i];
    if (risen > 0) return Math.min(risen, upper[i]);
    return Math.max(lower[i], Math.min(0, this.#anchor[i] + (ceiling[i] - score) * this.#fall[i]));
  }

  /** The loss's curvature where the variables are `a`, in every `stride`-th row that has any. */
  curvatures(a: Float64Array, stride: number): Float64Array {
    const curvatures = new Float64Array(a.length);
    for (let i = 0; i < a.length; i++) {
      if (isInside(this.#problem, a, i) && (mix(i) >>> 0) % stride === 0)
        curvatures[i] = stride * (a[i] > 0 ? this.#rise[i] : this.#fall[i]);
    }
    return curvatures;
  }

  sharpen(a: Float64Array): void {
    this.#anchor.set(a);
    addScaled(this.#rise, SHRINKING - 1, this.#rise);
  }
}

/** The root of a rising function that is `first` at 0, by the Illinois rule, and no further than 1. */
function stepLength(slope: (length: number) => number, first: number): number {
  const ends = [0, 1];
  const values = [first, slope(1)];
  let length = 1;
  for (
    let trial = 0, value = values[1], last = -1;
    trial < 40 && (trial === 0 ? value : Math.abs(value)) > -first / 20;
    trial++
  ) {
    length = ends[0] - (values[0] * (ends[1] - ends[0])) / (values[1] - values[0]);
    value = slope(length);
    const side = Number(value > 0);
    if (side === last) values[1 - side] /= 2;
    [ends[side], values[side], last] = [length, value, side];
  }
  return length;
}

/** The Hessian of ½‖w‖² and the variance term, which never changes. */
function* fixedHessian(
  workspace: Workspace,
  rows: RowProducts,
  { variance, weights, total }: Problem,
): Work<Submatrix> {
  const { width } = rows;
  const hessian = { values: workspace.heap.zeros(Float64Array, width * width), stride: width };
  if (variance) {
    const { strength, signs } = variance;
    yield* rows.addScatter(workspace, scaled(weights, strength), hessian);
    const mean = new Float64Array(width);
    if (signs)
      yield* rows.addTo(
        mean,
        signs.map((sign, i) => sign * weights[i]),
      );
    const share = strength / sum(weights);
    for (let k = 0; k < width; k++) addScaled(hessian.values.subarray(k * width), -share * mean[k], mean);
  }
  // A free intercept has no penalty; a trace of one keeps the matrix definite.
  for (let k = 0; k < width; k++) hessian.values[k * width + k] += k === width - 1 && total !== undefined ? 1e-3 : 1;
  return hessian;
}

/**
 * Newton's method on the primal, for many rows of few columns. An iteration takes two passes over the rows, and the
 * products of those near their hinge. Where the intercept is free, the rows' constant must be 1.
 */
export function* smoothedNewton(context: SolverContext, rows: RowProducts, problem: Problem): Work<LinearReached> {
  const { workspace } = context;
  const { size, variance, pull, total, tol } = problem;
  const { width } = rows;
  const penalized = total === undefined ? width : width - 1;
  const fixed = yield* fixedHessian(workspace, rows, problem);
  const hessian = { values: workspace.heap.reserve(Float64Array, width * width), stride: width };
  const loss = new SmoothedLoss(problem);
  const zeros = new Float64Array(size);
  const uAt = (at: Float64Array): Float64Array => (variance ? bestU(problem, variance, at) : zeros);
  const [w, dualW, scores, a] = [width, width, size, size].map((length) => new Float64Array(length));
  let counted: Float64Array = zeros;
  let best: LinearReached | undefined;

  for (let iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
    for (let i = 0; i < size; i++) a[i] = loss.variable(i, scores[i]);
    const u = uAt(scores);
    const coefficients = coefficientsOf(problem, { a, u });
    yield* rows.addTo(dualW, addScaled(coefficients.slice(), -1, counted));
    counted = coefficients;
    const descent = addScaled(dualW.slice(), -1, w.subarray(0, penalized));
    if (total !== undefined) descent[penalized] -= total;

    // The gap that rounding the hinges leaves, were Newton's method done.
    const primal = w.slice().fill(0, penalized);
    const plainScores = total === undefined ? scores : scores.map((score) => score - w[penalized]);
    const feasible = balanced(problem, a);
    const feasibleW = (yield* rows.addTo(dualW.slice(), addScaled(feasible.slice(), -1, a))).fill(0, penalized);
    const certificate = certify(
      problem,
      { a: feasible, u },
      plainScores,
      dot(primal, primal),
      dot(feasibleW, feasibleW),
    );
    const stop = provenStop(problem, certificate);
    if (!best || stop || certificate.gap < best.certificate.gap)
      best = { a: feasible, u, w: primal, certificate, stop: stop ?? 'slow' };
    if (stop) break;
    context.onShare(Math.log(best.certificate.gap) / Math.log(tol), best.certificate.gap);
    const miss = addScaled(feasibleW, -1, primal);
    const smoothingGap = certificate.gap - dot(miss, miss) / 2 / certificate.scale;

    const stride =
      smoothingGap > 10 * tol ? Math.ceil(countInside(problem, a) / (SAMPLED_PER_COLUMN * width + 10_000)) : 1;
    hessian.values.set(fixed.values);
    yield* rows.addScatter(workspace, loss.curvatures(a, Math.max(1, stride)), hessian);
    if (!(yield* cholesky(workspace, hessian, width))) break;
    const step = solveUpper(hessian, solveLower(hessian, descent.slice()));
    const decrement = dot(step, descent);
    const change = yield* rows.dots(step);

    // Only the losses' part of the slope is not linear in the step's length.
    const own = step.subarray(0, penalized);
    const start = dot(own, w) + (total ?? 0) * step[width - 1] - dot(u, change) - (pull ? dot(pull, change) : 0);
    const bend =
      dot(own, own) + (variance ? dot(u, change) - dot(uAt(addScaled(scores.slice(), 1, change)), change) : 0);
    const slopeAt = (length: number): number => {
      let slope = start + length * bend;
      for (let i = 0; i < size; i++) slope -= loss.variable(i, scores[i] + length * change[i]) * change[i];
      return slope;
    };
    const length = stepLength(slopeAt, -decrement);
    addScaled(w, length, step);
    addScaled(scores, length, change);
    if (!problem.curvature && smoothingGap > tol / 2 && decrement < (smoothingGap * certificate.scale) / 10) {
      for (let i = 0; i < size; i++) a[i] = loss.variable(i, scores[i]);
      loss.sharpen(a);
    }
  }
  return best as LinearReached;
}
