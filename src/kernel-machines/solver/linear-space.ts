import { addScaled, dot, sum } from '../../base/vectors.ts';
import { blockAt, cholesky, type Submatrix, solveLower, solveUpper } from '../../compute/cholesky.ts';
import type { Work } from '../../compute/job.ts';
import { denseStore } from '../gram/row-store.ts';
import { avoidsWhitening, type LinearFacts, linearBudget, type RowBudget } from '../plan/methods.ts';
import { certify, relativeGap } from './certificate.ts';
import { largestNorm, linearDescent, visitCost } from './linear-descent.ts';
import { LinearRows } from './linear-rows.ts';
import type { NewtonSystem } from './newton-system.ts';
import { coefficientsOf, type DualPoint, type Problem, type VarianceTerm } from './problem.ts';
import { provenStop } from './progress.ts';
import { smoothedNewton } from './smoothed-newton.ts';
import type { LinearReached, SolverContext } from './solution.ts';
import { type RowSpace, Solver, withoutVariance } from './solver.ts';
import { bestU } from './variance.ts';

/** The rows times L⁻ᵀ, where ½‖Lᵀw‖² is ½‖w‖² plus the quadratic part of a variance term. */
interface Whitened {
  of: VarianceTerm;
  factor: Submatrix;
  solver: Solver<LinearReached>;
}

/** Rows under the linear kernel, for which no kernel matrix is built. */
export class LinearSpace implements RowSpace<LinearReached> {
  readonly #context: SolverContext;
  readonly #rows: LinearRows;
  /** Σ pᵢxᵢxᵢᵀ, and the place of the whitened problem. */
  #buffers: { scatter: Float64Array; tall: Float64Array; norms: Float64Array } | undefined;
  #whitened: Whitened | undefined;

  constructor(context: SolverContext, rows: LinearRows) {
    this.#context = context;
    this.#rows = rows;
  }

  budgetFor(problem: Problem): RowBudget {
    return linearBudget(problem, this.#facts);
  }

  get #facts(): LinearFacts {
    const rows = this.#rows;
    const { width, scatterCost, store } = rows;
    const availableBytes = this.#buffers ? Number.POSITIVE_INFINITY : this.#context.workspace.heap.available;
    return { width, isSparse: store.starts !== undefined, visitCost: visitCost(rows), scatterCost, availableBytes };
  }

  descend(problem: Problem, start: DualPoint, effort: number): Work<LinearReached> {
    return linearDescent(this.#context, this.#rows, problem, start, effort);
  }

  *withNewtonSystem(
    problem: Problem,
    last: LinearReached | undefined,
    use: (system: NewtonSystem<LinearReached>) => Work<LinearReached | undefined>,
  ): Work<LinearReached | undefined> {
    const { workspace } = this.#context;
    const rows = this.#rows;
    const { width } = rows;
    const mark = workspace.heap.mark();
    const factor = { values: workspace.heap.reserve(Float64Array, width * width), stride: width };
    const u = new Float64Array(problem.size);
    const longest = largestNorm(rows);
    const reached = yield* use({
      largestNorm: longest,
      // A factorisation is no harder for a column's scale, so each counts as if it were at most 1.
      roundingScale: Math.min(longest, width),
      primalFor: () => (last && problem.curvature ? last.w : new Float64Array(width)),
      scores: (w) => rows.dots(w),
      inner: dot,
      *assess({ a, primal: w }) {
        const dualW = yield* rows.addTo(new Float64Array(width), coefficientsOf(problem, { a, u }));
        const certificate = certify(problem, { a, u }, yield* rows.dots(w), dot(w, w), dot(dualW, dualW));
        return { a, u, w: w.slice(), certificate, stop: provenStop(problem, certificate, longest) ?? 'slow' };
      },
      // Woodbury's identity: the step in w is (I + XᵀD⁻¹X)⁻¹·XᵀD⁻¹x, and that in a is D⁻¹(x − X·step).
      *factor(d) {
        const inverse = d.map((value) => 1 / value);
        factor.values.fill(0);
        for (let k = 0; k < width; k++) factor.values[k * width + k] = 1;
        yield* rows.addScatter(workspace, inverse, factor);
        if (!(yield* cholesky(workspace, factor, width))) return undefined;
        return function* (x, from) {
          const [pulls, sums] = [x.map((value, i) => value * inverse[i]), new Float64Array(width)];
          if (from) addScaled(pulls, 1, coefficientsOf(problem, { a: from.a, u }));
          yield* rows.addTo(sums, pulls);
          const primal = solveUpper(factor, solveLower(factor, from ? addScaled(sums, -1, from.primal) : sums));
          return { a: (yield* rows.dots(primal)).map((value, i) => (x[i] - value) * inverse[i]), primal };
        };
      },
    });
    workspace.heap.release(mark);
    return reached;
  }

  /** The variance term becomes part of ‖w‖²: in the Hessian of Newton's method, or by whitening the rows. */
  *eliminate(problem: Problem, variance: VarianceTerm, start: Float64Array): Work<LinearReached | undefined> {
    const rows = this.#rows;
    if (avoidsWhitening(problem, this.#facts)) {
      const reached = yield* this.#context.workspace.scoped(smoothedNewton(this.#context, rows, problem));
      if (reached.stop === 'converged') return reached;
    }
    const { of } = this.#whitened ?? {};
    if (of?.strength !== variance.strength || of.signs !== variance.signs)
      this.#whitened = yield* this.#whiten(problem, variance);
    if (!this.#whitened) return undefined;
    const { factor, solver } = this.#whitened;
    const zeros = new Float64Array(problem.size);
    // These weights minimise the variance term and ½‖w‖² alone.
    const w = new Float64Array(rows.width);
    if (variance.centre) solveUpper(factor, solveLower(factor, yield* rows.addTo(w, bestU(problem, variance, zeros))));
    const reduced = withoutVariance(problem, variance.centre && (yield* rows.dots(w)));
    const { a, stop, ...inner } = yield* solver.solve(reduced, { a: start, u: zeros });
    addScaled(w, 1, solveUpper(factor, inner.w.slice(0, rows.width)));
    const scores = yield* rows.dots(w);
    const point = { a, u: bestU(problem, variance, scores) };
    const primal = certify(problem, point, scores, dot(w, w));
    // The two problems have one optimum. If rounding has made them differ, the gap shows it, whichever is the greater.
    const { dual } = inner.certificate;
    const certificate = { ...primal, dual, gap: relativeGap(Math.abs(primal.objective - dual), primal.scale) };
    return {
      ...point,
      w,
      certificate,
      stop: stop === 'converged' && !(certificate.gap <= problem.tol) ? 'stalled' : stop,
    };
  }

  *#whiten({ size, weights }: Problem, variance: VarianceTerm): Work<Whitened | undefined> {
    const { workspace } = this.#context;
    const { strength, signs } = variance;
    const rows = this.#rows;
    const { width } = rows;
    if (!this.#buffers) {
      const [scatter, tall, norms] = [width * width, (width + size) * width, size].map((length) =>
        workspace.heap.zeros(Float64Array, length),
      );
      yield* rows.addScatter(workspace, weights, { values: scatter, stride: width });
      this.#buffers = { scatter, tall, norms };
    }
    const { scatter, tall, norms } = this.#buffers;
    const signedSum = new Float64Array(width);
    if (signs)
      yield* rows.addTo(
        signedSum,
        signs.map((sign, i) => sign * weights[i]),
      );
    addScaled(tall.fill(0), strength, scatter);
    const share = strength / sum(weights);
    for (let k = 0; k < width; k++) addScaled(tall.subarray(k * width), -share * signedSum[k], signedSum)[k] += 1;
    const factor = { values: tall, stride: width };
    const { values } = blockAt(factor, width, 0);
    for (let i = 0; i < size; i++) rows.addRow(values, i * width, 1, i, 1);
    if (!(yield* cholesky(workspace, factor, width, size))) return undefined;
    const whitened = new LinearRows(workspace.heap, denseStore(norms, values), 0);
    return { of: variance, factor, solver: new Solver(new LinearSpace(this.#context, whitened)) };
  }
}
