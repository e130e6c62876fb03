import type { Heap } from '../../compute/heap.ts';
import { type JobMaker, jobMaker, type Precision, padded, type Reals, realsOf, type Work } from '../../compute/job.ts';
import { type DualPoint, type Problem, widthsOf } from './problem.ts';
import type { VarianceSteps } from './variance.ts';

export interface BlockTask {
  members: Int32Array;
  /** The members' kernel matrix, in the heap. */
  matrix: Reals;
  /** For every row of the problem. */
  scores: Float64Array;
  intercept: number;
  /** Whether u moves too. */
  movesU: boolean;
  /** By what factor the block's worst error should fall. */
  reduction: number;
  maxSteps: number;
  seed: number;
}

export interface BlockResult {
  /** How each member's a + u has changed. */
  steps: Float64Array;
  /** In multiply-adds. */
  effort: number;
}

/** What a step costs for each member, in multiply-adds of a matrix product, which runs far more smoothly. */
export const stepCost = ({ total }: Problem): number => (total === undefined ? 8 : 24);

/** The arrays of coordinate_step.h that the problem has. */
export function rowArrays(problem: Problem, variance?: VarianceSteps): Record<string, Float64Array> {
  const { lower, upper, curvature } = problem;
  const { signs, ridges, offsets, dots, ridgeDots } = variance ?? {};
  const penalties = {
    lower,
    upper,
    widths: widthsOf(problem),
    riseCurvatures: curvature?.rise,
    fallCurvatures: curvature?.fall,
  };
  const all = Object.entries({ ...penalties, signs, ridges, offsets, dots, ridgeDots });
  return Object.fromEntries(all.filter((entry): entry is [string, Float64Array] => entry[1] !== undefined));
}

function gather(source: Float64Array, members: Int32Array, target: Float64Array): void {
  for (let at = 0; at < members.length; at++) target[at] = source[members[at]];
}

/** Improves some rows' variables while the others stay fixed. */
export class BlockSolver {
  readonly #problem: Problem;
  readonly #variance: VarianceSteps | undefined;
  readonly #job: JobMaker<'smo_steps' | 'coordinate_sweeps'>;
  /** Each of the problem's arrays, and its place for the block's members. */
  readonly #arrays: { name: string; whole: Float64Array; block: Float64Array }[];
  readonly #point: DualPoint;
  readonly #gradient: Reals;
  readonly #steps: Float64Array;

  constructor(
    heap: Heap,
    problem: Problem,
    variance: VarianceSteps | undefined,
    capacity: number,
    precision: Precision,
  ) {
    const reserve = (): Float64Array => heap.reserve(Float64Array, capacity);
    this.#problem = problem;
    this.#variance = variance;
    this.#arrays = Object.entries(rowArrays(problem, variance)).map(([name, whole]) => ({
      name,
      whole,
      block: reserve(),
    }));
    this.#point = { a: reserve(), u: reserve() };
    this.#gradient = heap.reserve<Reals>(realsOf(precision), padded(capacity));
    this.#steps = heap.reserve(Float64Array, 1);
    this.#job = jobMaker(problem.total === undefined ? 'coordinate_sweeps' : 'smo_steps', precision, {
      ...Object.fromEntries(this.#arrays.map(({ name, block }) => [name, block])),
      a: this.#point.a,
      gradient: this.#gradient,
      scratch: heap.reserve(Float64Array, 3 * padded(capacity)),
      result: this.#steps,
    });
  }

  /** Moves `point`. */
  *improve(point: DualPoint, task: BlockTask): Work<BlockResult> {
    const { members, matrix, movesU, reduction, maxSteps, seed } = task;
    this.#load(point, task);
    const [size, stride] = [members.length, padded(members.length)];
    const isSmo = this.#problem.total !== undefined;
    const { level, levelCurvature } = this.#variance ?? {};
    const u = movesU ? this.#point.u : undefined;
    yield isSmo
      ? this.#job({ matrix, stride, size, maxSteps, reduction })
      : // The sweeps measure gains, which are the squares of errors.
        this.#job({ matrix, stride, size, maxSteps, reduction: reduction ** 2, seed, u, level, levelCurvature });
    const effort = this.#steps[0] * stride * stepCost(this.#problem);
    return this.#unload(point, members, effort);
  }

  #load({ a, u }: DualPoint, { members, scores, intercept }: BlockTask): void {
    const { floor } = this.#problem;
    for (const { whole, block } of this.#arrays) gather(whole, members, block);
    gather(a, members, this.#point.a);
    gather(u, members, this.#point.u);
    for (let at = 0; at < members.length; at++)
      this.#gradient[at] = scores[members[at]] + intercept - floor[members[at]];
    this.#gradient.fill(0, members.length);
  }

  #unload({ a, u }: DualPoint, members: Int32Array, effort: number): BlockResult {
    const block = this.#point;
    const steps = new Float64Array(members.length);
    for (let at = 0; at < members.length; at++) {
      const i = members[at];
      steps[at] = block.a[at] - a[i] + (block.u[at] - u[i]);
      a[i] = block.a[at];
      u[i] = block.u[at];
    }
    return { steps, effort };
  }
}
