import { InputError } from '../../base/errors.ts';
import { dot, nonZeroPositions, pick, scaled } from '../../base/vectors.ts';
import type { Work } from '../../compute/job.ts';
import { toSparse } from '../../data/matrix.ts';
import type { Matrix } from '../../data/types.ts';
import type { Layout } from '../gram/layout.ts';
import { chooseLayout } from '../gram/layout.ts';
import { loadRows } from '../gram/row-store.ts';
import { largestNorm } from '../solver/linear-descent.ts';
import { LinearRows } from '../solver/linear-rows.ts';
import { LinearSpace } from '../solver/linear-space.ts';
import type { LinearReached, SolverContext } from '../solver/solution.ts';
import { Solver } from '../solver/solver.ts';
import type { Boundary } from './fits.ts';
import type { Part, Solve } from './trainer.ts';
import { solved, type Trainer } from './trainer.ts';

/** `centre` is what was subtracted from the rows. */
export function linearBoundary(
  { w, certificate: { rescale, intercept } }: LinearReached,
  centre?: Float64Array,
): Boundary {
  const coefficients = scaled(w.subarray(0, -1), rescale);
  const shift = centre ? dot(centre, coefficients) : 0;
  return { coefficients, intercept: rescale * (intercept + w[w.length - 1]) - shift, single: false };
}

export interface LinearSetup {
  /** The value of a constant feature: 1 for a penalized intercept, else 0. */
  constant: number;
  /** Whether a free intercept absorbs any shift of the rows. They are then centred, and converge faster. */
  shiftable: boolean;
  specs: number;
}

/** Solves problems with the linear kernel, on the rows themselves. */
export class LinearTrainer implements Trainer {
  readonly #context: SolverContext;
  readonly #matrix: Matrix;
  readonly #layout: Layout;
  readonly #setup: LinearSetup;

  constructor(context: SolverContext, matrix: Matrix, setup: LinearSetup) {
    this.#context = context;
    this.#layout = chooseLayout(matrix, setup.shiftable);
    this.#matrix = this.#layout.sparse ? toSparse(matrix) : matrix;
    this.#setup = setup;
  }

  *begin(part: Part): Work<Solve> {
    const { centre } = this.#layout;
    const store = loadRows(this.#context.workspace.heap, this.#matrix, part.rows, this.#layout, 'f64');
    const rows = new LinearRows(this.#context.workspace.heap, store, this.#setup.constant);
    if (!(largestNorm(rows) < 1e150))
      throw new InputError("The values are too large to square. Use `scale: 'robust'`.");
    const solver = new Solver(new LinearSpace(this.#context, rows), this.#setup.specs);
    yield;
    return function* (problem, start) {
      const solution = yield* solver.solve(problem, start);
      const support = problem.variance || problem.pull ? part.rows : pick(part.rows, nonZeroPositions(solution.a));
      return solved(solution, linearBoundary(solution, centre), support);
    };
  }
}
