import type { SolverMethod } from '../../model/model.ts';
import type { Problem } from './problem.ts';

/** One method to try. The next is tried only if this one ends without an answer. */
export interface Step {
  method: Exclude<SolverMethod, 'averaged-sgd'>;
  /** For descent: the most multiply-adds that it may spend. */
  effort?: number;
  /** Whether it runs on kernel values in single precision. */
  single?: boolean;
  /** Whether it only mends what single precision has spoilt, and is passed over after a descent that was slow. */
  mendsRounding?: boolean;
}

/** What is at hand for solving a problem. Costs are in multiply-adds. */
export interface Budget {
  /** Whether the kernel values are in single precision so far. */
  single: boolean;
  /** What each method that factors a matrix would cost; absent where such a matrix is too large. */
  costs?: Record<'elimination' | 'interior-point' | 'newton', number>;
  /** The most for a last descent, after such a method has failed. */
  lastEffort: number;
  /** Descent was too slow on a problem of these rows with this `stiffness`. */
  slowFrom: number;
  /** How many problems are expected to share one elimination. */
  sharing: number;
  /** Whether the user asked for an active-set method. */
  activeSet: boolean;
}

/** The greater this is, the slower descent is on the same rows. A plain hinge loss is always worth a try. */
export const stiffness = ({ variance, curvature, cost }: Problem): number =>
  variance?.strength ?? (curvature ? cost : 0);

/** The method that solves the problem by factoring matrices. */
export const factoringOf = ({ variance, curvature }: Problem): keyof NonNullable<Budget['costs']> =>
  variance ? 'elimination' : curvature ? 'newton' : 'interior-point';

const ACTIVE_SET: Step = { method: 'active-set' };

function descents(effort: number, single: boolean): Step[] {
  const inDouble: Step = { method: 'descent', effort, mendsRounding: single };
  return single ? [{ method: 'descent', effort, single }, inDouble] : [inDouble];
}

/**
 * The methods to try in turn. Descent goes first. On a small problem it may spend only what a factorisation would cost
 * before one takes over, so a fit never costs much more than twice the better of the two.
 */
export function plan(problem: Problem, { single, costs, lastEffort, slowFrom, sharing, activeSet }: Budget): Step[] {
  if (!costs) return descents(Number.POSITIVE_INFINITY, single);
  const factoring = factoringOf(problem);
  const last: Step = { method: 'descent', effort: lastEffort };
  // Newton's method is the active-set method of a squared loss. A hinge's crawls where the solution is hardly unique.
  if (activeSet) return [...(factoring === 'interior-point' ? [ACTIVE_SET] : []), { method: factoring }, last];
  const effort = costs[factoring] / (problem.variance ? sharing : 1);
  return [...(stiffness(problem) < slowFrom ? descents(effort, single) : []), { method: factoring }, last];
}
