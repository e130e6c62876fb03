import { dot, sum } from '../../base/vectors.ts';
import { coefficientsOf, isInside, type Problem } from './problem.ts';
import type { KernelReached } from './solution.ts';

/** What says how much a solution is exposed to errors in its kernel values. */
export interface Exposure {
  /** The problem's largest target, and its rows' total weight. */
  target: number;
  totalWeight: number;
  /** The certificate's. */
  scale: number;
  coefficientSquares: number;
  scoreDeviation: number;
  /** Of the rows that lie on a hinge. */
  weightOnHinge: number;
}

export function targetOf({ floor, ceiling, size }: Problem): number {
  let target = 0;
  for (let i = 0; i < size; i++) target = Math.max(target, ceiling[i], -floor[i]);
  return target;
}

export function exposureOf(problem: Problem, reached: KernelReached): Exposure {
  const { size, weights } = problem;
  const { a, scores, certificate } = reached;
  const [coefficients, mean] = [coefficientsOf(problem, reached), sum(scores) / size];
  let [squares, weightOnHinge] = [0, 0];
  for (let i = 0; i < size; i++) {
    squares += (scores[i] - mean) ** 2;
    if (isInside(problem, a, i)) weightOnHinge += weights[i];
  }
  return {
    target: targetOf(problem),
    totalWeight: sum(weights),
    scale: certificate.scale,
    coefficientSquares: dot(coefficients, coefficients),
    scoreDeviation: Math.sqrt(squares / size),
    weightOnHinge,
  };
}

/** Whether errors of that size in the scores could hide a gap above `tol`. */
function hidesGap({ cost, curvature }: Problem, exposure: Exposure, noise: number, tol: number): boolean {
  if (curvature) return !(cost * exposure.totalWeight * noise ** 2 <= tol * exposure.scale);
  if (cost === Number.POSITIVE_INFINITY) return !(noise <= tol);
  // Noise pushes half of the rows on a hinge over it.
  return !((cost * exposure.weightOnHinge * noise) / 2 <= tol * exposure.scale);
}

export interface Rounding {
  /** The typical error of a kernel value. */
  entryError: number;
  single: boolean;
  /** Whether only the scores matter, as for a grid's candidates. */
  scoresOnly?: boolean;
}

/**
 * A certificate is no better than the kernel values that it came from. In single precision their errors must be
 * small beside the differences between scores too, which decide the labels however small they are.
 */
export function isSpoilt(problem: Problem, exposure: Exposure, { entryError, single, scoresOnly }: Rounding): boolean {
  const noise = entryError * Math.sqrt(exposure.coefficientSquares);
  if (!single) return hidesGap(problem, exposure, noise, Math.max(problem.tol, 1e-3));
  const resolution = Math.min(exposure.target || Number.POSITIVE_INFINITY, exposure.scoreDeviation);
  if (!(noise <= (resolution * Math.sqrt(problem.tol)) / 4)) return true;
  return !scoresOnly && hidesGap(problem, exposure, noise, problem.tol);
}
