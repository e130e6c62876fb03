import { largest } from '../../base/vectors.ts';
import type { Heap } from '../../compute/heap.ts';
import type { Work } from '../../compute/job.ts';
import type { StoredGram } from '../gram/gram.ts';
import { blockDescent } from './block-descent.ts';
import type { DualPoint } from './problem.ts';
import { balanced, isInside, type Problem } from './problem.ts';
import { Slopes } from './slopes.ts';
import type { KernelReached, SolverContext } from './solution.ts';

/** quadprog takes O(rows³) and cannot be interrupted; at this size one call stays under a second. */
export const QUADPROG_MAX_ROWS = 400;

/** quadprog counts from 1. */
export type SolveQP = (
  matrix: number[][],
  linear: number[],
  constraints: number[][],
  bounds: number[],
  equalities: number,
) => { solution?: number[]; iact?: number[]; message: string };

const MAX_ROUNDS = 200;
/** How many rows may leave a bound in one round, in each direction. */
const NEWCOMERS = 24;

const fromOne = <Value>(length: number, value: (i: number) => Value): Value[] =>
  Array.from({ length: length + 1 }, (_, i) => value(Math.max(0, i - 1)));

/** A row that may move on one side of 0, where the dual is smooth. */
interface Move {
  row: number;
  lower: number;
  upper: number;
  slope: number;
}

/** Every row inside its box, and those at a bound or at 0 that most want to leave. */
function* chooseMoves(heap: Heap, problem: Problem, { a, u, scores }: KernelReached): Work<Move[]> {
  const [ownA, ownU, ownScores] = [a, u, scores].map((values) => heap.copy(Float64Array, values));
  const slopes = new Slopes(heap, problem, { a: ownA, u: ownU }, ownScores);
  yield* slopes.update();
  const moveOf = (row: number, rises: boolean): Move => {
    const isAbove = a[row] > 0 || (a[row] === 0 && rises);
    const slope = rises ? slopes.rise[row] : -slopes.fall[row];
    return { row, lower: isAbove ? 0 : problem.lower[row], upper: isAbove ? problem.upper[row] : 0, slope };
  };
  const rows = [...a.keys()];
  const newcomers = (rises: boolean): Move[] =>
    rows
      .filter((row) => !isInside(problem, a, row) && rises === slopes.rise[row] > slopes.fall[row])
      .sort((i, j) => slopes.violation(j) - slopes.violation(i))
      .slice(0, NEWCOMERS)
      .map((row) => moveOf(row, rises));
  const inside = rows.filter((row) => isInside(problem, a, row)).map((row) => moveOf(row, true));
  return [...inside, ...newcomers(true), ...newcomers(false)];
}

/** The best a that differs from the last only in the chosen rows; nothing if rounding defeats quadprog. */
function improve(
  gram: StoredGram,
  problem: Problem,
  last: KernelReached,
  moves: Move[],
  ridge: number,
  solveQP: SolveQP,
): Float64Array | undefined {
  const { a } = last;
  const freeIntercept = problem.total !== undefined;
  const rows = moves.map(({ row }) => row);
  const size = rows.length;
  const unit = largest(gram.diagonal) || 1;
  const constraints = [
    ...(freeIntercept ? [{ at: -1, sign: 1, least: 0 }] : []),
    ...moves.map(({ row, lower }, at) => ({ at, sign: 1, least: lower - a[row] })),
    ...moves.map(({ row, upper }, at) => ({ at, sign: -1, least: a[row] - upper })),
  ].filter(({ least }) => Number.isFinite(least));
  const { solution, message, iact } = solveQP(
    fromOne(size, (i) =>
      fromOne(size, (j) => gram.values[rows[i] * gram.stride + rows[j]] / unit + (i === j ? ridge : 0)),
    ),
    fromOne(size, (i) => moves[i].slope / unit),
    fromOne(size, (i) =>
      fromOne(constraints.length, (k) => ([i, -1].includes(constraints[k].at) ? constraints[k].sign : 0)),
    ),
    fromOne(constraints.length, (k) => constraints[k].least),
    Number(freeIntercept),
  );
  if (message || !solution || !iact) return undefined;
  const moved = a.slice();
  for (const [at, { row, lower, upper }] of moves.entries())
    moved[row] = Math.min(upper, Math.max(lower, a[row] + solution[at + 1]));
  for (const active of iact) {
    const { at = -1, sign = 0 } = constraints[active - 1] ?? {};
    if (at >= 0) moved[rows[at]] = sign > 0 ? moves[at].lower : moves[at].upper;
  }
  return balanced(problem, moved);
}

/**
 * Solves the problem of a hinge loss by Goldfarb and Idnani's active-set method. That method is slow to find
 * many rows at a bound, so each round gives it only the others and a few more. It needs a positive definite
 * matrix, so each round adds a small ridge centred on the last solution, whose pull vanishes as the rounds converge.
 */
export function* solveWithQuadprog(
  context: SolverContext,
  gram: StoredGram,
  problem: Problem,
  start: DualPoint,
  solveQP: SolveQP,
): Work<KernelReached> {
  let last = yield* blockDescent(context, gram, problem, start, 0);
  for (let round = 0, ridge = 1e-8; round < MAX_ROUNDS && ridge < 1e3 && last.stop === 'slow'; round++) {
    const moves = yield* context.workspace.scoped(chooseMoves(context.workspace.heap, problem, last));
    const a = improve(gram, problem, last, moves, ridge, solveQP);
    const next = a && (yield* blockDescent(context, gram, problem, { a, u: last.u }, 0));
    if (
      next &&
      (next.stop !== 'slow' ||
        next.certificate.dual > last.certificate.dual ||
        next.certificate.gap < last.certificate.gap)
    )
      last = next;
    else ridge *= 100;
    yield;
  }
  return last;
}
