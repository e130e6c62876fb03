import { deriveSeed } from '../../base/random.ts';
import { addScaled, dot, largest, pick, range } from '../../base/vectors.ts';
import type { Work } from '../../compute/job.ts';
import { combineRows, type Lines } from '../gram/gram.ts';
import type { TileBlock, TiledGram } from '../gram/tiled.ts';
import { BlockSolver } from './block.ts';
import { certify } from './certificate.ts';
import { coefficientsOf, type DualPoint, type Problem, type VarianceTerm } from './problem.ts';
import { DescentProgress, LEAST_PATIENCE } from './progress.ts';
import type { KernelReached, SolverContext } from './solution.ts';
import { VarianceSteps } from './variance.ts';

/** By what factor a block's error should fall. */
const REDUCTION = 0.03;

/**
 * Block Gauss–Seidel for a problem with a variance term, in which every row has a coefficient. A sweep visits all the
 * rows once, costs half of the kernel matrix, and ends with every score up to date.
 */
export function sweepDescent(
  context: SolverContext,
  gram: TiledGram,
  problem: Problem,
  start: DualPoint,
  budget: number,
): Work<KernelReached> {
  function* run(): Work<KernelReached> {
    return yield* new SweepDescent(context, gram, problem, start).run(budget);
  }
  return context.workspace.scoped(run());
}

class SweepDescent {
  readonly #context: SolverContext;
  readonly #gram: TiledGram;
  readonly #problem: Problem;
  readonly #point: DualPoint;
  readonly #variance: VarianceSteps;
  readonly #solver: BlockSolver;
  /** Those of w. In the first sweep, a row has none until its block's turn. */
  readonly #coefficients: Float64Array;
  /** How they have changed in this sweep. The rows that it has not reached lack that part of their scores. */
  readonly #changes: Float64Array;
  readonly #scores: Float64Array;
  readonly #blockSums: Float64Array;
  #normSquared = 0;

  constructor(context: SolverContext, gram: TiledGram, problem: Problem, start: DualPoint) {
    const { heap } = context.workspace;
    const { size } = problem;
    this.#context = context;
    this.#gram = gram;
    this.#problem = problem;
    this.#point = { a: start.a.slice(), u: start.u.slice() };
    this.#variance = new VarianceSteps(problem, problem.variance as VarianceTerm);
    this.#solver = new BlockSolver(heap, problem, this.#variance, gram.blockRows, gram.precision);
    this.#coefficients = new Float64Array(size);
    this.#changes = heap.zeros(Float64Array, size + 1);
    this.#scores = heap.zeros(Float64Array, size + 1);
    this.#blockSums = heap.reserve(Float64Array, gram.blockRows);
  }

  *run(budget: number): Work<KernelReached> {
    const [problem, gram, point] = [this.#problem, this.#gram, this.#point];
    const sweepEffort = (problem.size ** 2 * gram.entryCost) / 2;
    const effort = { budget, patience: LEAST_PATIENCE + 100 * sweepEffort };
    const progress = new DescentProgress(this.#context, problem, effort, largest(gram.diagonal));
    const first = coefficientsOf(problem, point);
    // From nothing, the first sweep solves the problem of ever more rows. A start that is worth keeping is only scored.
    const isCold = budget > 0 && dot(point.a, point.a) + dot(point.u, point.u) === 0;
    for (let sweep = 0; ; sweep++) {
      this.#changes.fill(0);
      for (const block of gram.blocks(sweep)) {
        const matrix = yield* gram.pull(block, this.#changes, this.#scores);
        if (sweep === 0) yield* this.#move(block, matrix, pick(first, block.members));
        if (sweep > 0 || isCold) yield* this.#solve(block, matrix, sweep);
        yield* gram.push(block, this.#changes, this.#scores);
      }
      const scores = this.#scores.slice(0, problem.size);
      this.#normSquared = dot(this.#coefficients, scores);
      const certificate = certify(problem, point, scores, this.#normSquared);
      progress.spend(sweepEffort);
      const stop = progress.stopAt(certificate);
      if (stop) return { ...point, scores, certificate, stop };
    }
  }

  /** Adds to the members' coefficients. */
  *#move({ members }: TileBlock, matrix: Lines, steps: Float64Array): Work {
    const sums = this.#blockSums.fill(0);
    yield* combineRows(this.#context.workspace, matrix, range(members.length), steps, sums);
    for (let at = 0; at < members.length; at++) {
      const i = members[at];
      this.#normSquared += steps[at] * (2 * this.#scores[i] + sums[at]);
      this.#scores[i] += sums[at];
      this.#coefficients[i] += steps[at];
      this.#changes[i] += steps[at];
    }
  }

  *#solve(block: TileBlock, matrix: Lines, sweep: number): Work {
    const [point, scores, { members }] = [this.#point, this.#scores, block];
    const movesU = this.#variance.aim(point, scores, this.#coefficients, this.#normSquared);
    const { steps } = yield* this.#solver.improve(point, {
      members,
      matrix: matrix.values,
      scores,
      intercept: 0,
      movesU,
      reduction: REDUCTION,
      maxSteps: 10 * members.length,
      seed: deriveSeed(this.#context.seed, sweep, block.first),
    });
    const growth = movesU ? this.#variance.takeBack(point.u) : 0;
    for (const values of [scores, this.#coefficients, this.#changes]) addScaled(values, growth, values);
    this.#normSquared *= (1 + growth) ** 2;
    yield* this.#move(block, matrix, steps);
  }
}
