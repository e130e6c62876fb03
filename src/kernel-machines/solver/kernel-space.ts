import { dot, largest } from '../../base/vectors.ts';
import { cholesky, solveLower, solveUpper } from '../../compute/cholesky.ts';
import type { Work } from '../../compute/job.ts';
import { type Gram, StoredGram } from '../gram/gram.ts';
import { TiledGram } from '../gram/tiled.ts';
import { kernelBudget, mayFactor, type RowBudget } from '../plan/methods.ts';
import { blockDescent } from './block-descent.ts';
import { boxKernel, copyWithDiagonal } from './box-form.ts';
import type { NewtonSystem } from './newton-system.ts';
import type { DualPoint, Problem, VarianceTerm } from './problem.ts';
import { type SolveQP, solveWithQuadprog } from './quadprog.ts';
import { exposureOf, isSpoilt } from './rounding.ts';
import type { KernelReached, SolverContext } from './solution.ts';
import { type RowSpace, Solver, withoutVariance } from './solver.ts';
import { sweepDescent } from './sweep-descent.ts';
import { bestU } from './variance.ts';

/** A kernel matrix, and the typical rounding error of its entries. */
export interface RoundedGram {
  gram: Gram;
  entryError: number;
}

export interface GramSupply {
  /** The matrix to try first. */
  first: RoundedGram;
  /** The matrix in double precision. It is needed unless the first is that, and stored. */
  exact?(stored: boolean): Work<RoundedGram>;
  /** Whether only the scores matter, as for a grid's candidates, whose winner is trained afresh. */
  scoresOnly?: boolean;
  /** Present for `solver: 'qp'`. */
  solveQP?: SolveQP;
}

/** Rows that are known by their kernel matrix. */
export class KernelSpace implements RowSpace<KernelReached> {
  readonly #context: SolverContext;
  readonly #supply: GramSupply;
  /** Whether the matrix is small enough to factor. */
  readonly #isDirect: boolean;
  #matrix: RoundedGram;
  #box: { gram: StoredGram; of?: VarianceTerm } | undefined;

  constructor(context: SolverContext, supply: GramSupply) {
    const { size } = supply.first.gram;
    this.#context = context;
    this.#supply = supply;
    this.#matrix = supply.first;
    const fits = mayFactor(size, context.workspace.heap.available);
    this.#isDirect = fits || !supply.exact || supply.solveQP !== undefined;
  }

  /** False once a problem has needed double precision. */
  get single(): boolean {
    return this.#matrix.gram.precision === 'f32';
  }

  budgetFor({ size }: Problem): RowBudget {
    const activeSet = this.#supply.solveQP !== undefined;
    return kernelBudget(size, { isDirect: this.#isDirect, single: this.single, activeSet });
  }

  *descend(problem: Problem, start: DualPoint, effort: number, single: boolean): Work<KernelReached> {
    if (this.single && !single) yield* this.#makeExact(this.#isDirect);
    const { gram } = this.#matrix;
    const reached = yield* gram instanceof TiledGram && problem.variance
      ? sweepDescent(this.#context, gram, problem, start, effort)
      : blockDescent(this.#context, gram, problem, start, effort);
    return reached.stop === 'converged' && this.#isSpoilt(problem, reached)
      ? { ...reached, stop: 'imprecise' }
      : reached;
  }

  *activeSet(problem: Problem, start: DualPoint): Work<KernelReached> {
    const reached = yield* solveWithQuadprog(
      this.#context,
      yield* this.#stored(),
      problem,
      start,
      this.#supply.solveQP as SolveQP,
    );
    return yield* this.descend(problem, reached, 0, false);
  }

  *withNewtonSystem(
    problem: Problem,
    _: unknown,
    use: (system: NewtonSystem<KernelReached>) => Work<KernelReached | undefined>,
  ): Work<KernelReached | undefined> {
    const context = this.#context;
    const { workspace } = context;
    const gram = yield* this.#stored();
    const mark = workspace.heap.mark();
    const factor = { values: workspace.heap.reserve(Float64Array, gram.values.length), stride: gram.stride };
    const u = new Float64Array(problem.size);
    const assess = (a: Float64Array): Work<KernelReached> => blockDescent(context, gram, problem, { a, u }, 0);
    const reached = yield* use({
      largestNorm: largest(gram.diagonal),
      roundingScale: largest(gram.diagonal),
      primalFor: (a) => a,
      inner: (one, _, otherScores) => dot(one, otherScores),
      assess: ({ a }) => assess(a),
      *scores(a) {
        return (yield* assess(a)).scores;
      },
      *factor(d) {
        copyWithDiagonal(gram, d, factor.values);
        if (!(yield* cholesky(workspace, factor, gram.size))) return undefined;
        return function* (x) {
          yield;
          const a = solveUpper(factor, solveLower(factor, x.slice()));
          return { a, primal: a };
        };
      },
    });
    workspace.heap.release(mark);
    return reached?.stop === 'converged' && this.#isSpoilt(problem, reached)
      ? { ...reached, stop: 'imprecise' }
      : reached;
  }

  *eliminate(problem: Problem, variance: VarianceTerm, start: Float64Array): Work<KernelReached | undefined> {
    const context = this.#context;
    const { workspace } = context;
    const whole = yield* this.#stored();
    this.#box ??= { gram: new StoredGram(workspace, problem.size, 'f64') };
    const box = this.#box;
    if (box.of?.strength !== variance.strength || box.of.signs !== variance.signs) {
      box.of = undefined;
      if (!(yield* boxKernel(workspace, whole, problem, variance, box.gram))) return undefined;
      box.of = variance;
    }
    const { gram } = box;
    const zeros = new Float64Array(problem.size);
    // The centre pulls the scores as the fixed coefficients that it gives u at w = 0 would.
    const pulled = { ...problem, variance: undefined, pull: bestU(problem, variance, zeros) };
    const offsets = variance.centre && (yield* blockDescent(context, gram, pulled, { a: zeros, u: zeros }, 0)).scores;
    const inner = new Solver<KernelReached>(
      new KernelSpace(context, { first: { gram, entryError: 0 }, solveQP: this.#supply.solveQP }),
    );
    const { a, scores } = yield* inner.solve(withoutVariance(problem, offsets), { a: start, u: zeros });
    const u = bestU(problem, variance, offsets ? scores.map((score, i) => score + offsets[i]) : scores);
    return yield* this.descend(problem, { a, u }, 0, false);
  }

  #isSpoilt(problem: Problem, reached: KernelReached): boolean {
    const rounding = { entryError: this.#matrix.entryError, single: this.single, scoresOnly: this.#supply.scoresOnly };
    return isSpoilt(problem, exposureOf(problem, reached), rounding);
  }

  *#makeExact(stored: boolean): Work {
    if (this.#supply.exact) this.#matrix = yield* this.#supply.exact(stored);
  }

  *#stored(): Work<StoredGram> {
    if (this.single || !(this.#matrix.gram instanceof StoredGram)) yield* this.#makeExact(true);
    return this.#matrix.gram as StoredGram;
  }
}
