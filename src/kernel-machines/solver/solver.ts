import { addScaled, dot } from '../../base/vectors.ts';
import type { Work } from '../../compute/job.ts';
import { planMethods, type RowBudget, type Step, sharingOf, stiffness } from '../plan/methods.ts';
import { searchWidth } from './absolute-total.ts';
import { interiorPoint } from './interior-point.ts';
import { newton } from './newton.ts';
import type { NewtonSystem } from './newton-system.ts';
import {
  type DualPoint,
  feasibleStart,
  hasSquaredLoss,
  isHard,
  type Problem,
  uniform,
  type VarianceTerm,
} from './problem.ts';
import type { Reached, Solution } from './solution.ts';

/** Some rows, as the methods reach them: through their kernel matrix, or with the linear kernel as they are. */
export interface RowSpace<Result extends Reached> {
  budgetFor(problem: Problem): RowBudget;
  descend(problem: Problem, start: DualPoint, effort: number, single: boolean): Work<Result>;
  /** `use` runs while the system's memory is held. `last` is where an earlier method stopped. */
  withNewtonSystem(
    problem: Problem,
    last: Result | undefined,
    use: (system: NewtonSystem<Result>) => Work<Result | undefined>,
  ): Work<Result | undefined>;
  /** Solves the problem that is left once the variance term is eliminated. Nothing if it cannot be. */
  eliminate(problem: Problem, variance: VarianceTerm, start: Float64Array): Work<Result | undefined>;
  activeSet?(problem: Problem, start: DualPoint): Work<Result>;
}

/** What is left of a problem without its variance term, whose centre alone would give the rows `offsets` as scores. */
export function withoutVariance(problem: Problem, offsets?: Float64Array): Problem {
  const { floor, ceiling, variance, weights } = problem;
  if (!variance?.centre || !offsets) return { ...problem, variance: undefined };
  const misses = variance.centre.map((centre, i) => weights[i] * (centre - offsets[i]));
  const lowered = addScaled(floor.slice(), -1, offsets);
  return {
    ...problem,
    variance: undefined,
    floor: lowered,
    ceiling: ceiling === floor ? lowered : addScaled(ceiling.slice(), -1, offsets),
    constant: problem.constant + (variance.strength * dot(variance.centre, misses)) / 2,
  };
}

/** The nearest problem whose dual lies in a box. */
function bounded(problem: Problem): Problem {
  const { lower, upper, weights, cost } = problem;
  return {
    ...problem,
    variance: undefined,
    curvature: undefined,
    lower: lower.map((bound, i) => Math.max(bound, -weights[i] * cost)),
    upper: upper.map((bound, i) => Math.min(bound, weights[i] * cost)),
  };
}

/** Solves problems on one set of rows, by following each one's plan. */
export class Solver<Result extends Reached> {
  readonly #space: RowSpace<Result>;
  readonly #sharing: number;
  #slowFrom: number = Number.POSITIVE_INFINITY;

  /** `problems` is how many it is expected to solve. */
  constructor(space: RowSpace<Result>, problems = 1) {
    this.#space = space;
    this.#sharing = sharingOf(problems);
  }

  /** Where the objective has no minimum, it gives the solution of a bounded problem, and `stop` says so. */
  *solve(problem: Problem, given: DualPoint): Work<Solution<Result>> {
    if (problem.absoluteTotal)
      return yield* searchWidth(problem, problem.absoluteTotal, (...inner) => this.#follow(...inner));
    let start = given;
    if (isHard(problem) && (problem.variance || problem.pull)) {
      // Only the dual of the plain hard margin can prove that there is none.
      const plain = yield* this.#follow({ ...problem, variance: undefined, pull: undefined }, feasibleStart(problem));
      if (!Number.isFinite(plain.certificate.objective)) return plain;
      start = plain;
    }
    const solution = yield* this.#follow(problem, start);
    if (solution.stop !== 'diverged' || !hasSquaredLoss(problem)) return solution;
    return { ...(yield* this.#follow(bounded(problem), feasibleStart(problem))), stop: 'diverged' };
  }

  /** Where no method settles the problem, it gives the least gap that any reached. */
  *#follow(given: Problem, start: DualPoint): Work<Solution<Result>> {
    const problem = uniform(given);
    const budget = { ...this.#space.budgetFor(problem), slowFrom: this.#slowFrom, sharing: this.#sharing };
    let last: Result | undefined;
    let best: Solution<Result> | undefined;
    for (const step of planMethods(problem, budget)) {
      if (step.isRetry && last?.stop === 'slow') continue;
      if (step.method !== 'descent' && hasSquaredLoss(problem))
        this.#slowFrom = Math.min(this.#slowFrom, stiffness(problem));
      const result = yield* this.#take(step, problem, last ?? start, last);
      if (!result) continue;
      const solution = { ...result, method: step.method };
      const isUnfinished = result.stop === 'slow' || result.stop === 'stalled';
      if (step.single ? result.stop === 'converged' : !isUnfinished) return solution;
      if (!step.single && !(best && best.certificate.gap < result.certificate.gap)) best = solution;
      const isAhead = step.method === 'descent' || !last || result.certificate.dual > last.certificate.dual;
      if (isAhead && result.stop !== 'diverged') last = result;
    }
    return best ?? { ...(last as Result), method: 'descent' };
  }

  *#take(step: Step, problem: Problem, from: DualPoint, last?: Result): Work<Result | undefined> {
    const space = this.#space;
    const { variance, curvature } = problem;
    if (step.method === 'descent') return yield* space.descend(problem, from, step.effort ?? 0, step.single ?? false);
    if (step.method === 'active-set') return space.activeSet && (yield* space.activeSet(problem, from));
    if (variance) return yield* space.eliminate(problem, variance, from.a);
    return yield* space.withNewtonSystem(problem, last, (system) =>
      curvature ? newton({ ...problem, curvature }, system, from.a) : interiorPoint(problem, system),
    );
  }
}
