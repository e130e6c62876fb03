import { padded } from '../../compute/job.ts';
import type { SolverMethod } from '../../model/model.ts';
import { isPlainSoft, type Problem } from '../solver/problem.ts';

/** One method to try. The next is tried only if this one ends without an answer. */
export interface Step {
  method: Exclude<SolverMethod, 'averaged-sgd'>;
  /** For descent: the most multiply-adds that it may spend. */
  effort?: number;
  /** Whether it runs on kernel values in single precision. */
  single?: boolean;
  /** Whether it repeats the last step in double precision, which is no help after a descent that was slow. */
  isRetry?: boolean;
}

/** What is at hand for solving a problem. Costs are in multiply-adds. */
export interface Budget {
  /** Whether the kernel values are in single precision so far. */
  single: boolean;
  /** What each method that factors a matrix would cost; absent where such a matrix is too large. */
  costs?: Record<'elimination' | 'interior-point' | 'newton', number>;
  /** Descent is not begun with less than this to spend. */
  leastEffort: number;
  /** The most for a last descent, after such a method has failed. */
  lastEffort: number;
  /** Descent was too slow on a problem of these rows with this `stiffness`. */
  slowFrom: number;
  /** How many problems are expected to share one elimination. */
  sharing: number;
  /** Whether the user asked for an active-set method. */
  activeSet: boolean;
}

/** What the rows alone say of a budget. */
export type RowBudget = Omit<Budget, 'slowFrom' | 'sharing'>;

/** The most rows, and for the linear kernel the most columns, for which a whole matrix is kept and factored. */
export const DIRECT_MAX_ROWS = 2500;
const DIRECT_MAX_WIDTH = 2500;

/** The matrix, the box form's kernel, and a factorisation twice as tall. */
export const directBytes = (rows: number): number => 34 * rows * padded(rows);

/** So many of a grid's problems have one variance term, and so one elimination. */
export const sharingOf = (specs: number): number => Math.min(4, specs);

function factoringCosts(size: number): NonNullable<Budget['costs']> {
  const inverse = 2 * size ** 3 + 600 * size ** 2;
  return { elimination: inverse, newton: inverse, 'interior-point': 10 * size ** 3 + 6000 * size ** 2 };
}

export const mayFactor = (rows: number, availableBytes: number): boolean =>
  rows <= DIRECT_MAX_ROWS && directBytes(rows) < availableBytes;

/** For rows that are known by their kernel matrix. */
export function kernelBudget(
  rows: number,
  { isDirect, single, activeSet }: Record<'isDirect' | 'single' | 'activeSet', boolean>,
): RowBudget {
  const costs = factoringCosts(rows);
  return {
    single,
    costs: isDirect ? costs : undefined,
    leastEffort: 0,
    lastEffort: 2 * costs['interior-point'],
    activeSet,
  };
}

/** Rows under the linear kernel. */
export interface LinearFacts {
  width: number;
  isSparse: boolean;
  /** Of a step on one row, and of the products of all the rows with themselves. */
  visitCost: number;
  scatterCost: number;
  availableBytes: number;
}

/** Whether a variance term goes into the Hessian of Newton's method. Otherwise it whitens the rows, which makes them dense. */
export const avoidsWhitening = (problem: Problem, { isSparse, width }: LinearFacts): boolean =>
  isSparse && isPlainSoft(problem) && problem.size > 10 * width;

/** With a variance term, descent on linear rows hardly ever takes fewer. */
const FEWEST_SWEEPS = 10;

export function linearBudget(problem: Problem, facts: LinearFacts): RowBudget {
  const [{ size, variance }, { width, scatterCost, visitCost }] = [problem, facts];
  const bytes = 8 * width * (2 * width + (variance ? size : 0)) + 200 * size;
  const iteration = scatterCost + width ** 3 + size * (10 * visitCost + 4000);
  // With a variance term, descent that is not done almost at once usually has far to go.
  const elimination = avoidsWhitening(problem, facts)
    ? width ** 3
    : (scatterCost + width ** 3 + size * width * (width + 200)) / 3;
  const costs = { elimination, newton: 3 * iteration, 'interior-point': 25 * iteration };
  const isDirect = width <= DIRECT_MAX_WIDTH && bytes < facts.availableBytes;
  const leastEffort = variance ? FEWEST_SWEEPS * size * visitCost : 0;
  return {
    single: false,
    costs: isDirect ? costs : undefined,
    leastEffort,
    lastEffort: Number.POSITIVE_INFINITY,
    activeSet: false,
  };
}

/** The greater this is, the slower descent is on the same rows. A plain hinge loss is always worth a try. */
export const stiffness = ({ variance, curvature, cost }: Problem): number =>
  variance?.strength ?? (curvature ? cost : 0);

/** The method that solves the problem by factoring matrices. */
const factoringOf = ({ variance, curvature }: Problem): keyof NonNullable<Budget['costs']> =>
  variance ? 'elimination' : curvature ? 'newton' : 'interior-point';

const descentEffort = (problem: Problem, costs: NonNullable<Budget['costs']>, sharing: number): number =>
  costs[factoringOf(problem)] / (problem.variance ? sharing : 1);

/** What descent may spend on a problem in a batch of small ones. It is 0 for one that a batch cannot solve. */
export const batchEffort = (problem: Problem, specs: number): number =>
  isPlainSoft(problem) ? descentEffort(problem, factoringCosts(problem.size), sharingOf(specs)) : 0;

const ACTIVE_SET: Step = { method: 'active-set' };

function descents(effort: number, single: boolean): Step[] {
  const inDouble: Step = { method: 'descent', effort, isRetry: single };
  return single ? [{ method: 'descent', effort, single }, inDouble] : [inDouble];
}

/**
 * The methods to try in turn. Descent goes first. On a small problem it may spend only what a factorisation would cost
 * before one takes over, so a fit never costs much more than twice the better of the two.
 */
export function planMethods(
  problem: Problem,
  { single, costs, leastEffort, lastEffort, slowFrom, sharing, activeSet }: Budget,
): Step[] {
  if (!costs) return descents(Number.POSITIVE_INFINITY, single);
  const factoring = factoringOf(problem);
  const last: Step = { method: 'descent', effort: lastEffort };
  // Newton's method is the active-set method of a squared loss. A hinge's crawls where the solution is hardly unique.
  if (activeSet) return [...(factoring === 'interior-point' ? [ACTIVE_SET] : []), { method: factoring }, last];
  const effort = descentEffort(problem, costs, sharing);
  return [
    ...(stiffness(problem) < slowFrom && effort >= leastEffort ? descents(effort, single) : []),
    { method: factoring },
    last,
  ];
}
