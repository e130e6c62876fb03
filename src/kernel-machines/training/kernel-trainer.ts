import { InputError } from '../../base/errors.ts';
import { nonZeroPositions, pick, range, scaled, sum } from '../../base/vectors.ts';
import { type Precision, realsOf, type Work } from '../../compute/job.ts';
import { toDense } from '../../data/matrix.ts';
import type { Targets } from '../../model/targets.ts';
import type { TrainingSet } from '../../model/training-set.ts';
import { type BuiltInKernel, BuiltInSource, layoutFor } from '../gram/built-in.ts';
import { diagonalOf, type Gram, StoredGram, StreamedGram } from '../gram/gram.ts';
import type { Layout } from '../gram/layout.ts';
import { customSource, isBuiltIn, type Kernel, precomputedSource } from '../gram/of-spec.ts';
import { CachedGram, GroupCache } from '../gram/row-cache.ts';
import { loadRows } from '../gram/row-store.ts';
import type { KernelSource } from '../gram/source.ts';
import { TiledGram } from '../gram/tiled.ts';
import { type MatrixFacts, type MatrixPlan, planBatch, planMatrices } from '../plan/matrices.ts';
import { KernelSpace, type RoundedGram } from '../solver/kernel-space.ts';
import { coefficientsOf } from '../solver/problem.ts';
import type { SolveQP } from '../solver/quadprog.ts';
import type { SolverContext } from '../solver/solution.ts';
import { Solver } from '../solver/solver.ts';
import { solveBatch } from './batch.ts';
import type { Paths } from './trainer.ts';
import { type Part, type Solve, solved, type Trainer } from './trainer.ts';
import { largestProblem, type Workload } from './workload.ts';

export interface KernelSetup
  extends Pick<MatrixFacts, 'specs' | 'hasSquaredLoss' | 'varianceWeight' | 'hasMemoryLimit'> {
  kernel: Kernel;
  workload: Workload;
  precision: Precision;
  /** Present for `solver: 'qp'`. */
  solveQP?: SolveQP;
}

/** Solves problems on their kernel matrices, each held as the plan says. */
export class KernelTrainer implements Trainer {
  readonly #context: SolverContext;
  readonly #set: TrainingSet<Targets>;
  readonly #setup: KernelSetup;
  readonly #source: KernelSource;
  readonly #facts: MatrixFacts;
  readonly #plan: MatrixPlan;
  #caches: GroupCache[] = [];
  #layout: Layout | undefined;
  #lastPart: Part | undefined;

  constructor(context: SolverContext, set: TrainingSet<Targets>, setup: KernelSetup) {
    this.#context = context;
    this.#set = set;
    this.#setup = setup;
    const { heap } = context.workspace;
    const { kernel, workload, precision, solveQP, ...known } = setup;
    const before = heap.mark();
    const source = this.#firstSource();
    if (!diagonalOf(source, range(set.weights.length)).every((value) => Math.abs(value) < 1e150)) {
      throw new InputError(
        "The kernel values overflow. Scale the columns (`scale: 'robust'`), or lower `gamma` or `degree`.",
      );
    }
    this.#source = source;
    this.#facts = {
      ...known,
      groupSizes: workload.groups.map(({ length }) => length),
      arePairs: workload.pairs !== undefined,
      problems: workload.outputs.length,
      largestProblem: largestProblem(workload),
      activeSet: solveQP !== undefined,
      values: isBuiltIn(kernel) ? 'built-in' : kernel.kind,
      entryCost: source.entryCost,
      entryBytes: realsOf(source.precision).BYTES_PER_ELEMENT,
      packedWidth: source instanceof BuiltInSource ? source.packedWidth : undefined,
      dataBytes: heap.mark() - before,
      availableBytes: heap.available,
    };
    this.#plan = planMatrices(this.#facts);
  }

  *solveTogether(paths: Paths): Work {
    const [context, source, { cachedRows }] = [this.#context, this.#source, this.#plan];
    const { workload, kernel } = this.#setup;
    const batch = { context, source, workload, plan: planBatch(this.#facts), offset: kernel.offset };
    if (!source.isFlat) yield* context.workspace.scoped(solveBatch(batch, paths));
    // The caches take what memory there is, so they come after.
    if (cachedRows === 0 || paths.ended === paths.done.length * paths.specs.length) return;
    const most = Math.max(...this.#facts.groupSizes);
    this.#caches = workload.groups.map(
      (rows) =>
        new GroupCache(
          context.workspace,
          source,
          workload.weights.length,
          rows,
          Math.min(cachedRows, rows.length + most),
        ),
    );
  }

  *begin(part: Part): Work<Solve> {
    const { rows } = part;
    const { specs, solveQP, kernel } = this.#setup;
    const source = this.#source;
    const space = new KernelSpace(this.#context, {
      first: { gram: yield* this.#gramOf(part), entryError: source.entryError },
      exact: (stored) => this.#exactGram(rows, stored),
      scoresOnly: specs > 1,
      solveQP,
    });
    const solver = new Solver(space, specs);
    return function* (problem, start) {
      const solution = yield* solver.solve(problem, start);
      const { rescale, intercept } = solution.certificate;
      const coefficients = scaled(coefficientsOf(problem, solution), rescale);
      const support = nonZeroPositions(coefficients);
      const boundary = {
        rows: pick(rows, support),
        coefficients: pick(coefficients, support),
        intercept: rescale * intercept + kernel.offset * sum(coefficients),
        single: space.single,
      };
      return solved(source.isFlat ? { ...solution, stop: 'imprecise' } : solution, boundary);
    };
  }

  #firstSource(): KernelSource {
    const { kernel, precision } = this.#setup;
    const { matrix, origin } = this.#set;
    if (kernel.kind === 'custom') return customSource(kernel.value, kernel.offset, matrix, matrix);
    if (!isBuiltIn(kernel)) return precomputedSource(kernel.offset, origin, toDense(matrix).data, matrix.shape[1]);
    const { heap } = this.#context.workspace;
    const [rows, mark] = [range(origin.length), heap.mark()];
    const source = this.#builtInSource(kernel, rows, precision);
    if (precision === 'f64' || source.suitsSingle) return source;
    heap.release(mark);
    return this.#builtInSource(kernel, rows, 'f64');
  }

  #builtInSource(kernel: BuiltInKernel, rows: Int32Array, precision: Precision): BuiltInSource {
    const { workspace } = this.#context;
    this.#layout ??= layoutFor(this.#set.matrix, kernel);
    const store = loadRows(workspace.heap, this.#set.matrix, rows, this.#layout, precision);
    return new BuiltInSource(workspace, kernel, store, store);
  }

  *#gramOf(part: Part): Work<Gram> {
    const { groups, rows } = part;
    const [{ workspace, seed }, source, plan, caches] = [this.#context, this.#source, this.#plan, this.#caches];
    const holding = plan.holdingOf(rows.length);
    if (holding === 'whole') return yield* StoredGram.of(workspace, source, rows);
    if (holding === 'streamed') return new StreamedGram(source, rows);
    if (holding === 'tiles') {
      const tiling = { blockRows: plan.blockRowsOf(rows.length), bytes: plan.cacheBytes, seed };
      return new TiledGram(workspace, source as BuiltInSource, rows, tiling);
    }
    // Two groups meet in one part alone.
    const met = this.#lastPart?.groups ?? [];
    for (const one of met) for (const other of met) if (one !== other) caches[one].forget(caches[other].columns);
    this.#lastPart = part;
    return new CachedGram(
      workspace,
      source,
      rows,
      groups.map((group) => caches[group]),
    );
  }

  *#exactGram(partRows: Int32Array, stored: boolean): Work<RoundedGram> {
    const { kernel } = this.#setup;
    const [source, rows] =
      isBuiltIn(kernel) && this.#source.precision === 'f32'
        ? [this.#builtInSource(kernel, partRows, 'f64'), range(partRows.length)]
        : [this.#source, partRows];
    const gram = stored ? yield* StoredGram.of(this.#context.workspace, source, rows) : new StreamedGram(source, rows);
    return { gram, entryError: source.entryError };
  }
}
