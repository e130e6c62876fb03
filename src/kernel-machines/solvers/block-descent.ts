import { padded, type Reals, realsOf, STRIP, type Work } from '../../compute/job.ts';
import { deriveSeed } from '../../data/random.ts';
import { type Gram, StoredGram } from '../kernels/gram.ts';
import { addScaled, dot, largest, nonZeroPositions, pick, range } from '../vectors.ts';
import { BlockSolver, type MeanDirection } from './block.ts';
import { type Certificate, certify } from './certificate.ts';
import {
  coefficientsOf,
  countInside,
  type DualPoint,
  meanCoefficients,
  meanShift,
  type Problem,
  softness,
} from './problem.ts';
import { ShrinkingSums } from './shrinking.ts';
import { LEAST_PATIENCE, type Solution, type SolverContext, Watch } from './watch.ts';
import { WorkingSet } from './working-set.ts';

export interface KernelSolution extends Solution {
  /** w·φᵢ */
  scores: Float64Array;
}

const T = (k: string, d: number): number => Number(process.env[k] ?? d);
const [BMAX, BMIN, BDIV, BF, RW, RB, MS, WH, DBG] = [
  T('BMAX', 1024),
  T('BMIN', 128),
  T('BDIV', 32),
  T('BF', 2),
  T('RW', 0.2),
  T('RB', 0.2),
  T('MS', 10),
  T('WH', 0.6),
  T('DBG', 0),
];
/** Keeps one call of a block solver to tens of milliseconds. */
const MAX_STEP_ENTRIES = 3e7;

const meanDirections = new WeakMap<Gram, MeanDirection>();

/** For a Gram whose entries have been rewritten. */
export const forgetMeanDirection = (gram: Gram): boolean => meanDirections.delete(gram);

/** It costs a whole pass over the matrix, and depends only on the rows, so it is worked out once for a Gram. */
function* meanDirection({ workspace }: SolverContext, gram: Gram, problem: Problem): Work<MeanDirection> {
  const known = meanDirections.get(gram);
  if (known) return known;
  const mark = workspace.heap.mark();
  const coefficients = meanCoefficients(problem);
  const sums = workspace.heap.zeros(Float64Array, gram.size + STRIP);
  yield* addInBatches(range(gram.size), coefficients, (rows, values) => gram.accumulate(rows, values, sums));
  const mean = { dots: sums.slice(0, gram.size), norm: dot(coefficients, sums) };
  workspace.heap.release(mark);
  meanDirections.set(gram, mean);
  return mean;
}

/** In batches that a cache can hold. */
function* addInBatches(
  rows: Int32Array,
  values: Float64Array,
  add: (rows: Int32Array, values: Float64Array) => Work,
): Work {
  for (let first = 0; first < rows.length; first += 1024) {
    const batch = rows.subarray(first, first + 1024);
    yield* add(batch, pick(values, batch));
  }
}

function fillErrors({ y, size }: Problem, scores: Float64Array, intercept: number, errors: Float64Array): void {
  for (let i = 0; i < size; i++) errors[i] = scores[i] + intercept - y[i];
}

function varianceErrors(
  { y }: Problem,
  u: Float64Array,
  soft: Float64Array,
  scores: Float64Array,
  mean: number,
): Float64Array {
  const errors = new Float64Array(y.length);
  for (let i = 0; i < y.length; i++) errors[i] = scores[i] - y[i] * mean + u[i] * soft[i];
  return errors;
}

/**
 * Dual block coordinate descent: pick the rows that break optimality most, solve for them on their own small
 * matrix, and then bring every score up to date with one matrix product. It needs O(rows) memory.
 * With a budget of 0 it only certifies `start`.
 */
export function blockDescent(
  context: SolverContext,
  gram: Gram,
  problem: Problem,
  start: DualPoint,
  budget: number,
): Work<KernelSolution> {
  return context.workspace.scoped(descend(context, gram, problem, start, budget));
}

function* descend(
  context: SolverContext,
  gram: Gram,
  problem: Problem,
  start: DualPoint,
  budget: number,
): Work<KernelSolution> {
  const { heap } = context.workspace;
  const { size, lambda1, lambda2 } = problem;
  const stored = gram instanceof StoredGram ? gram.values : undefined;
  const largestBlock = Math.min(size, BMAX);
  const buffer = heap.reserve<Reals>(
    realsOf(gram.precision),
    stored && lambda1 > 0 ? 0 : largestBlock * padded(largestBlock),
  );
  const solver = new BlockSolver(heap, problem, stored ? size : largestBlock, gram.precision);
  const workingSet = new WorkingSet(problem);
  const state = new ShrinkingSums(heap, gram);
  const patience = LEAST_PATIENCE + 50 * size * size * gram.entryCost;
  const watch = new Watch(context, problem, { budget, patience }, largest(gram.diagonal));
  const mean = lambda1 > 0 || lambda2 > 0 ? yield* meanDirection(context, gram, problem) : undefined;
  const soft = lambda1 > 0 ? softness(problem) : undefined;

  const point = { a: start.a.slice(), u: start.u.slice() };
  const initial = addScaled(start.a.slice(), 1, start.u);
  yield* addInBatches(nonZeroPositions(initial), initial, (rows, values) => state.add(rows, values));
  const scores = new Float64Array(size);
  const errors = new Float64Array(size);
  const assess = (): Certificate => {
    scores.set(state.sums.subarray(0, size));
    if (mean) addScaled(scores, meanShift(problem, point.u), mean.dots);
    const certificate = certify(problem, point, scores, dot(mean ? coefficientsOf(problem, point) : point.a, scores));
    fillErrors(problem, scores, certificate.intercept, errors);
    return certificate;
  };

  let rowsUsed = 0,
    steps = 0,
    blocks = 0;
  for (let round = 0, moving = true; ; round++) {
    let certificate = assess();
    if (
      !state.complete &&
      (!moving || certificate.gap <= context.tol || (round % 4 === 0 && state.outdated(problem, point.a, errors)))
    ) {
      yield* state.catchUp(point.a);
      certificate = assess();
      moving = true;
    }
    const stop = watch.judge(certificate, state.complete) ?? (moving ? undefined : 'stalled');
    if (stop) {
      if (!state.complete) {
        yield* state.catchUp(point.a);
        certificate = assess();
      }
      if (DBG)
        console.error(
          JSON.stringify({
            size,
            p: gram.precision,
            stop,
            round,
            rows: rowsUsed / size,
            blocks: blocks / size / size,
            steps: steps / size / size,
            gap: certificate.gap,
          }),
        );
      return { a: point.a, u: point.u, scores, certificate, stop };
    }

    const { meanMargin } = certificate;
    if (!soft) state.shrink(problem, point.a, errors);
    const inside = soft ? size : countInside(problem, point.a);
    const wanted = padded(Math.max(BMIN, size / BDIV, BF * inside + 32));
    const whole = stored !== undefined && (wanted > WH * size || wanted > largestBlock);
    const uErrors = soft && !whole ? varianceErrors(problem, point.u, soft, scores, meanMargin) : undefined;
    const members = whole
      ? state.active
      : workingSet.next(point, Math.min(wanted, largestBlock), state.active, errors, uErrors);
    if (!whole) {
      yield* gram.block(members, buffer);
      blocks += members.length ** 2;
    }
    const matrix = whole ? stored : buffer;
    const { moved, changes, effort } = yield* solver.improve(point, {
      members,
      matrix,
      errors,
      variance: soft && mean && { mean, softness: soft, meanMargin },
      reduction: whole ? RW : RB,
      maxSteps: Math.ceil(Math.min(MAX_STEP_ENTRIES / members.length, (whole ? 50 : MS) * members.length)),
      seed: deriveSeed(context.seed, round),
    });
    yield* state.add(moved, changes);
    moving = moved.length > 0;
    rowsUsed += (moved.length * state.active.length) / size;
    steps += effort;
    const entries = moved.length * state.active.length + (whole ? 0 : members.length ** 2);
    watch.spend(effort + entries * gram.entryCost + 300 * size);
  }
}
