import { deriveSeed } from '../../base/random.ts';
import { addScaled, dot, largest, nonZeroPositions, pick } from '../../base/vectors.ts';
import { padded, type Reals, realsOf, type Work } from '../../compute/job.ts';
import { type Gram, StoredGram } from '../gram/gram.ts';
import { BlockSolver } from './block.ts';
import { type Certificate, certify } from './certificate.ts';
import { coefficientsOf, countInside, type DualPoint, hasSquaredLoss, isHard, type Problem } from './problem.ts';
import { DescentProgress, LEAST_PATIENCE, type Standing } from './progress.ts';
import { ShrinkingSums } from './shrinking.ts';
import { Slopes } from './slopes.ts';
import type { KernelReached, SolverContext } from './solution.ts';
import { VarianceSteps } from './variance.ts';
import { WorkingSet } from './working-set.ts';

/** A larger block needs fewer kernel rows in all, but its own matrix is extra work and falls out of cache. */
const LARGEST_BLOCK = 1024;
const SMALLEST_BLOCK = 128;
/** Copying out more than this share of a stored matrix costs more than working on all of it. */
const WHOLE_FROM_SHARE = 0.6;
/** Keeps one call of a block solver to tens of milliseconds. */
const MAX_STEP_ENTRIES = 3e7;

interface WorkingBlock {
  members: Int32Array;
  matrix: Reals;
  /** Whether it is the whole of a stored matrix. */
  isWhole: boolean;
}

/**
 * Dual block coordinate descent: pick the rows that break optimality most, solve for them on their own small
 * matrix, and then bring every score up to date with one matrix product. It needs O(rows) memory.
 * With a budget of 0 it only certifies `start`.
 */
export function* blockDescent(
  context: SolverContext,
  gram: Gram,
  problem: Problem,
  start: DualPoint,
  budget: number,
): Work<KernelReached> {
  const { heap } = context.workspace;
  const mark = heap.mark();
  const reached = yield* new BlockDescent(context, gram, problem, start).run(budget);
  heap.release(mark);
  return reached;
}

class BlockDescent {
  readonly #context: SolverContext;
  readonly #gram: Gram;
  readonly #problem: Problem;
  readonly #point: DualPoint;
  readonly #scores: Float64Array;
  readonly #sums: ShrinkingSums;
  readonly #slopes: Slopes;
  readonly #variance: VarianceSteps | undefined;
  readonly #workingSet: WorkingSet;
  readonly #solver: BlockSolver;
  /** The whole matrix, if it is kept. */
  readonly #stored: Reals | undefined;
  readonly #blockMatrix: Reals;

  constructor(context: SolverContext, gram: Gram, problem: Problem, start: DualPoint) {
    const { heap } = context.workspace;
    const { size, variance } = problem;
    const largestBlock = Math.min(size, LARGEST_BLOCK);
    this.#context = context;
    this.#gram = gram;
    this.#problem = problem;
    this.#point = { a: heap.copy(Float64Array, start.a), u: heap.copy(Float64Array, start.u) };
    this.#scores = heap.reserve(Float64Array, size);
    this.#sums = new ShrinkingSums(heap, gram);
    this.#slopes = new Slopes(heap, problem, this.#point, this.#scores);
    this.#variance = variance && new VarianceSteps(problem, variance);
    this.#workingSet = new WorkingSet(problem);
    this.#stored = gram instanceof StoredGram ? gram.values : undefined;
    this.#solver = new BlockSolver(heap, problem, this.#variance, this.#stored ? size : largestBlock, gram.precision);
    const isAlwaysWhole = this.#stored && variance;
    this.#blockMatrix = heap.reserve<Reals>(
      realsOf(gram.precision),
      isAlwaysWhole ? 0 : largestBlock * padded(largestBlock),
    );
  }

  *run(budget: number): Work<KernelReached> {
    const [problem, gram, sums] = [this.#problem, this.#gram, this.#sums];
    const patience = LEAST_PATIENCE + 50 * problem.size ** 2 * gram.entryCost;
    const progress = new DescentProgress(this.#context, problem, { budget, patience }, largest(gram.diagonal));
    yield* this.#scoreStart();
    for (let round = 0, isMoving = true; ; round++) {
      let certificate = yield* this.#assess();
      const seemsDone = !isMoving || certificate.gap <= problem.tol;
      if (!sums.complete && (seemsDone || (round % 4 === 0 && sums.outdated(this.#slopes)))) {
        certificate = yield* this.#assessAllRows();
        isMoving = true;
      }
      const stop = progress.stopAt(certificate, sums.complete) ?? (isMoving ? undefined : 'stalled');
      if (stop) {
        if (!sums.complete) certificate = yield* this.#assessAllRows();
        const { a, u } = this.#point;
        const whole = 'objective' in certificate ? certificate : this.#certify();
        return { a: a.slice(), u: u.slice(), scores: this.#scores.slice(), certificate: whole, stop };
      }
      const { moved, effort } = yield* this.#improve(round, certificate.intercept);
      isMoving = moved > 0;
      progress.spend(effort);
    }
  }

  /** In batches that a cache can hold. */
  *#scoreStart(): Work {
    const coefficients = coefficientsOf(this.#problem, this.#point);
    const rows = nonZeroPositions(coefficients);
    for (let first = 0; first < rows.length; first += LARGEST_BLOCK) {
      const batch = rows.subarray(first, first + LARGEST_BLOCK);
      yield* this.#sums.add(batch, pick(coefficients, batch));
    }
  }

  #certify(): Certificate {
    const [problem, point, scores] = [this.#problem, this.#point, this.#scores];
    return certify(problem, point, scores, dot(coefficientsOf(problem, point), scores));
  }

  /** Brings the scores and the slopes up to date. The routine's quick figures serve until they say that it is solved. */
  *#assess(): Work<Standing & { intercept: number }> {
    const problem = this.#problem;
    this.#scores.set(this.#sums.sums.subarray(0, problem.size));
    const quick = yield* this.#slopes.update();
    return isHard(problem) || (this.#sums.complete && !(quick.gap > problem.tol)) ? this.#certify() : quick;
  }

  *#assessAllRows(): Work<Standing & { intercept: number }> {
    yield* this.#sums.catchUp(this.#point.a);
    return yield* this.#assess();
  }

  /** A block should hold the rows on a hinge and as many again. With a variance term every row moves. */
  *#chooseBlock(movesU: boolean): Work<WorkingBlock> {
    const { size, variance } = this.#problem;
    const { a, u } = this.#point;
    const moving = variance ? size : countInside(this.#problem, a);
    const wanted = padded(Math.max(SMALLEST_BLOCK, size / 32, 2 * moving + 32));
    if (this.#stored && wanted > Math.min(LARGEST_BLOCK, WHOLE_FROM_SHARE * size)) {
      return { members: this.#sums.active, matrix: this.#stored, isWhole: true };
    }
    const uGradients = movesU ? this.#variance?.gradients(u, this.#scores) : undefined;
    const capacity = Math.min(wanted, size, LARGEST_BLOCK);
    const members = this.#workingSet.next(a, capacity, this.#sums.active, this.#slopes, uGradients);
    yield* this.#gram.block(members, this.#blockMatrix);
    return { members, matrix: this.#blockMatrix, isWhole: false };
  }

  *#improve(round: number, intercept: number): Work<{ moved: number; effort: number }> {
    const [problem, point, scores, sums] = [this.#problem, this.#point, this.#scores, this.#sums];
    const movesU = this.#variance?.aim(point, scores) ?? false;
    if (!hasSquaredLoss(problem)) sums.shrink(point.a, this.#slopes);
    const { members, matrix, isWhole } = yield* this.#chooseBlock(movesU);
    const { steps, effort } = yield* this.#solver.improve(point, {
      members,
      matrix,
      scores,
      intercept,
      movesU,
      // With a squared loss the first few steps remove most of the error, and the rest still matters.
      reduction: (movesU || problem.curvature) && !isWhole ? 1e-4 : 0.05,
      maxSteps: Math.ceil(Math.min(MAX_STEP_ENTRIES / members.length, (isWhole ? 50 : 10) * padded(members.length))),
      seed: deriveSeed(this.#context.seed, round),
    });
    const moved = nonZeroPositions(steps);
    yield* sums.add(pick(members, moved), pick(steps, moved));
    if (movesU && this.#variance) addScaled(sums.sums, this.#variance.takeBack(point.u), scores);
    const entries = moved.length * sums.active.length + (isWhole ? 0 : members.length ** 2);
    return { moved: moved.length, effort: effort + entries * this.#gram.entryCost + 300 * problem.size };
  }
}
