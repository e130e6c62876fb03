import { dot, largest, sum } from '../../base/vectors.ts';
import { type DualPoint, isHard, type Problem } from './problem.ts';
import { bestU } from './variance.ts';

/** How good a pair of primal and dual points is. */
export interface Certificate {
  /** The primal objective; Infinity while a hard margin separates nothing. */
  objective: number;
  dual: number;
  /** What the gap is relative to: the objective without the terms that could make it 0. */
  scale: number;
  gap: number;
  /** ‖w‖², before `rescale`. */
  normSquared: number;
  /** The same for the dual point's own weights. */
  dualNormSquared: number;
  /** The free intercept, or 0. */
  intercept: number;
  /** What w and the intercept are multiplied by, so that a hard or a free margin lies at 1; else 1. */
  rescale: number;
  /** Σ|aᵢ| */
  absoluteSum: number;
}

export const relativeGap = (excess: number, scale: number): number => (excess <= 0 ? 0 : excess / Math.abs(scale));

/** As LIBSVM does: the mean over the rows on a hinge, else the middle of the range that the others leave. */
function freeIntercept(problem: Problem, a: Float64Array, scores: Float64Array): number {
  const { floor, ceiling, lower, upper, weights, size } = problem;
  let [total, weight] = [0, 0];
  let least = Number.NEGATIVE_INFINITY;
  let most = Number.POSITIVE_INFINITY;
  // Keeping Σa fixed leaves rounding residue, which must not pass for a row on a hinge.
  const residue = 1e-11 * largest(a);
  for (let i = 0; i < size; i++) {
    const canRise = a[i] < upper[i] - residue;
    const canFall = a[i] > lower[i] + residue;
    const atLeast = (a[i] < -residue ? ceiling[i] : floor[i]) - scores[i];
    const atMost = (a[i] > residue ? floor[i] : ceiling[i]) - scores[i];
    if (canRise && atLeast > least) least = atLeast;
    if (canFall && atMost < most) most = atMost;
    if (canRise && canFall && atLeast === atMost) {
      total += weights[i] * atLeast;
      weight += weights[i];
    }
  }
  if (weight > 0) return total / weight;
  return [(least + most) / 2, least, most].find(Number.isFinite) ?? 0;
}

/** The most of excess·a − curvature·a²/2 for a from 0 to `limit`. */
function sideLoss(excess: number, limit: number, curvature: number): number {
  if (curvature === 0) return limit * excess;
  const a = Math.min(limit, excess / curvature);
  return a * (excess - (curvature * a) / 2);
}

function lossOf({ floor, ceiling, lower, upper, curvature, size }: Problem, scores: Float64Array, b: number): number {
  let loss = 0;
  for (let i = 0; i < size; i++) {
    const score = scores[i] + b;
    if (score < floor[i]) loss += sideLoss(floor[i] - score, upper[i], curvature ? curvature.rise[i] : 0);
    else if (score > ceiling[i]) loss += sideLoss(score - ceiling[i], -lower[i], curvature ? curvature.fall[i] : 0);
  }
  return loss;
}

/** Σ gᵢ(aᵢ), and Σ|aᵢ|. */
function gainOf({ floor, ceiling, curvature, size }: Problem, a: Float64Array): { gain: number; absoluteSum: number } {
  let [gain, absoluteSum] = [0, 0];
  for (let i = 0; i < size; i++) {
    if (a[i] === 0) continue;
    gain += a[i] * (a[i] > 0 ? floor[i] : ceiling[i]);
    if (curvature) gain -= ((a[i] > 0 ? curvature.rise[i] : curvature.fall[i]) * a[i] * a[i]) / 2;
    absoluteSum += Math.abs(a[i]);
  }
  return { gain, absoluteSum };
}

/** The variance term's part in the primal and in the dual. */
function varianceParts(problem: Problem, u: Float64Array, scores: Float64Array): [primal: number, dual: number] {
  const { variance, weights, size } = problem;
  if (!variance) return [0, 0];
  const best = bestU(problem, variance, scores);
  let [primal, dual] = [0, variance.centre ? dot(variance.centre, u) : 0];
  for (let i = 0; i < size; i++) {
    const half = 0.5 / (variance.strength * weights[i]);
    primal += half * best[i] * best[i];
    dual -= half * u[i] * u[i];
  }
  return [primal, dual];
}

function leastMargin({ floor, size }: Problem, scores: Float64Array, intercept: number): number {
  let least = Number.POSITIVE_INFINITY;
  for (let i = 0; i < size; i++) least = Math.min(least, floor[i] * (scores[i] + intercept));
  return least;
}

/**
 * Where Σa is fixed away from 0, a constant in the kernel adds to ‖w‖² and changes no answer. With a wide kernel it
 * is nearly all of it, so the gap is measured against how far the scores lie from the boundary.
 */
function scaleOfScores({ weights, size }: Problem, scores: Float64Array, intercept: number): number {
  let distances = 0;
  for (let i = 0; i < size; i++) distances += weights[i] * Math.abs(scores[i] + intercept);
  return distances / sum(weights);
}

/**
 * `scores` are w·φᵢ, without a free intercept, and `normSquared` is ‖w‖². Where the dual point is not the one
 * that gave w, `dualNormSquared` is the squared length of its own weights.
 */
export function certify(
  problem: Problem,
  { a, u }: DualPoint,
  scores: Float64Array,
  normSquared: number,
  dualNormSquared: number = normSquared,
): Certificate {
  const { total, pull, constant } = problem;
  const intercept = total === undefined ? 0 : freeIntercept(problem, a, scores);
  const { gain, absoluteSum } = gainOf(problem, a);
  const [variance, varianceGain] = varianceParts(problem, u, scores);
  const dual = gain + varianceGain - dualNormSquared / 2 + constant;
  const quadratic = normSquared / 2 + variance;

  let [scale, rescale] = [quadratic + constant, 1];
  if (isHard(problem)) {
    const least = leastMargin(problem, scores, intercept);
    const infinite = Number.POSITIVE_INFINITY;
    if (!(least > 0))
      return {
        objective: infinite,
        dual,
        scale,
        gap: infinite,
        normSquared,
        dualNormSquared,
        intercept,
        rescale,
        absoluteSum,
      };
    // A pull can reward margins above 1, and then w is feasible as it is.
    if (least < 1 || !pull) rescale = 1 / least;
    scale *= rescale ** 2;
  } else {
    scale += lossOf(problem, scores, intercept);
  }
  const objective = scale - (pull ? dot(pull, scores) * rescale : 0) + (total ?? 0) * intercept;
  if (total) scale = Math.min(scale, total * scaleOfScores(problem, scores, intercept) + 1e-4 * scale);
  const gap = relativeGap(objective - dual, scale);
  return { objective, dual, scale, gap, normSquared, dualNormSquared, intercept, rescale, absoluteSum };
}
