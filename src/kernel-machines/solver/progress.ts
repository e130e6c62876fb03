import type { SolverStop } from '../../model/model.ts';
import type { Certificate } from './certificate.ts';
import { hasSquaredLoss, isHard, type Problem } from './problem.ts';
import type { SolverContext } from './solution.ts';

/** Effort is counted in multiply-adds, never in time, so that a result does not depend on the machine. */
export interface Effort {
  /** The most in all. */
  budget: number;
  /** The most without clear progress. */
  patience: number;
}

/** A margin thinner than this fraction of the longest row is lost in the rounding of a kernel matrix. */
const THINNEST_MARGIN = 1e-7;
/** A few seconds. */
export const LEAST_PATIENCE = 4e10;

/** Any w with margins of 1 or more has ‖w‖ ≥ Σ|aᵢ| / ‖Σ aᵢφᵢ‖, so a tiny ratio proves that there is none. */
function provesInseparable(problem: Problem, certificate: Certificate, largestNorm: number): boolean {
  if (!isHard(problem) || problem.variance || problem.pull || Number.isFinite(certificate.objective)) return false;
  const { dualNormSquared, absoluteSum } = certificate;
  return absoluteSum > 0 && dualNormSquared <= largestNorm * (THINNEST_MARGIN * absoluteSum) ** 2;
}

/** What a descent needs of a certificate. A hard margin needs all of it. */
export type Standing = Pick<Certificate, 'gap' | 'dual' | 'normSquared'> | Certificate;

/** What one certificate proves, if anything. Without `largestNorm` it is not asked whether a hard margin exists. */
export function provenStop(problem: Problem, certificate: Standing, largestNorm?: number): SolverStop | undefined {
  const { gap, dual, normSquared } = certificate;
  if (!Number.isFinite(dual) || (hasSquaredLoss(problem) && normSquared < -1e-6 * Math.abs(dual))) return 'diverged';
  if (gap <= problem.tol) return 'converged';
  return largestNorm !== undefined && 'objective' in certificate && provesInseparable(problem, certificate, largestNorm)
    ? 'inseparable'
    : undefined;
}

/** Follows a descent from round to round, and decides when it stops. */
export class DescentProgress {
  readonly #context: SolverContext;
  readonly #problem: Problem;
  readonly #effort: Effort;
  readonly #largestNorm: number;
  #spent = 0;
  #spentAtProgress = 0;
  #gapAtProgress: number = Number.POSITIVE_INFINITY;
  #dualAtProgress: number = Number.NEGATIVE_INFINITY;
  #bestGap: number = Number.POSITIVE_INFINITY;
  #bestDual: number = Number.NEGATIVE_INFINITY;
  #roundsWithoutGain = 0;

  constructor(context: SolverContext, problem: Problem, effort: Effort, largestNorm: number) {
    this.#context = context;
    this.#problem = problem;
    this.#effort = effort;
    this.#largestNorm = largestNorm;
  }

  spend(effort: number): void {
    this.#spent += effort;
  }

  /** Undefined to go on. A certificate that is not `exact` rests on some scores that are out of date. */
  stopAt(certificate: Standing, exact = true): SolverStop | undefined {
    const { gap, dual } = certificate;
    const proven = provenStop(this.#problem, certificate, exact ? this.#largestNorm : undefined);
    // The gap falls about geometrically.
    if (proven !== 'diverged') this.#context.onShare(Math.log(gap) / Math.log(this.#problem.tol), gap);
    if (proven) return proven;

    this.#roundsWithoutGain = !exact || dual > this.#bestDual || gap < this.#bestGap ? 0 : this.#roundsWithoutGain + 1;
    if (exact) this.#bestDual = Math.max(this.#bestDual, dual);
    if (exact) this.#bestGap = Math.min(this.#bestGap, gap);
    if (this.#roundsWithoutGain >= 20) return 'stalled';

    if (gap < this.#gapAtProgress / 2 || dual - this.#dualAtProgress > Math.abs(dual) / 2) {
      this.#gapAtProgress = Math.min(gap, this.#gapAtProgress);
      this.#dualAtProgress = dual;
      this.#spentAtProgress = this.#spent;
    }
    const { budget, patience } = this.#effort;
    return this.#spent >= budget || this.#spent - this.#spentAtProgress >= patience ? 'slow' : undefined;
  }
}
