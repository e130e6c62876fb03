import { deriveSeed } from '../../base/random.ts';
import { addScaled, dot, largest, nonZeroPositions, range, sum } from '../../base/vectors.ts';
import { jobMaker, type Work } from '../../compute/job.ts';
import { rowArrays } from './block.ts';
import { certify } from './certificate.ts';
import type { LinearRows } from './linear-rows.ts';
import { balanced, coefficientsOf, type DualPoint, type Problem } from './problem.ts';
import { DescentProgress, LEAST_PATIENCE } from './progress.ts';
import type { LinearReached, SolverContext } from './solution.ts';
import { VarianceSteps } from './variance.ts';

/** Keeps one call of the routine to tens of milliseconds. */
const CALL_COST = 4e8;
/** The doubles in linear_sweeps.c's `Round`; the first two say whether it is done, and its visits. */
const ROUND_LENGTH = 12;

/** What a step on one row costs, in multiply-adds. */
export const visitCost = (rows: LinearRows): number => 600 + rows.rowLength * (rows.store.starts ? 30 : 12);

export const largestNorm = ({ store, constant }: LinearRows): number => largest(store.norms as Float64Array) + constant;

/** All rows but those that are pressed firmly against a bound, which a first sweep would only find out again. */
function looseRows(
  { floor, lower, upper }: Problem,
  a: Float64Array,
  scores: Float64Array,
  intercept: number,
): Int32Array {
  const slopes = new Float64Array(a.length);
  for (let i = 0; i < a.length; i++) {
    const gradient = scores[i] + intercept - floor[i];
    slopes[i] = a[i] === (gradient > 0 ? lower[i] : upper[i]) ? -Math.abs(gradient) : Math.abs(gradient);
  }
  const firm = Math.abs(largest(slopes));
  for (let i = 0; i < a.length; i++) slopes[i] = Number(!(slopes[i] < -firm));
  return nonZeroPositions(slopes);
}

/** Dual coordinate descent in O(non-zeros) a sweep. */
export function* linearDescent(
  context: SolverContext,
  rows: LinearRows,
  problem: Problem,
  start: DualPoint,
  budget: number,
): Work<LinearReached> {
  const { heap } = context.workspace;
  const mark = heap.mark();
  const { size, total } = problem;
  const { store, width } = rows;
  const freeIntercept = total !== undefined;
  const inHeap = (values: Float64Array): Float64Array => heap.copy(Float64Array, values);
  const variance = problem.variance && new VarianceSteps(problem, problem.variance);
  const point = { a: inHeap(start.a), u: variance ? inHeap(start.u) : start.u };
  // The routine keeps the intercept in the constant feature's place, and the excess of Σa after it.
  const weights = heap.zeros(Float64Array, width + 1);
  const w = yield* rows.addTo(weights.subarray(0, width), coefficientsOf(problem, start));
  weights[width] = sum(start.a) - (total ?? 0);
  const round = heap.reserve(Float64Array, ROUND_LENGTH);
  const order = heap.reserve(Int32Array, size);
  const arrays = Object.fromEntries(
    Object.entries(rowArrays(problem, variance)).map(([name, values]) => [name, inHeap(values)]),
  );
  // A free intercept is carried by a constant feature somewhat shorter than the rows.
  const constantSquared = freeIntercept ? (0.1 * sum(store.norms as Float64Array)) / size || 1 : rows.constant;
  const makeJob = jobMaker('linear_sweeps', 'f64', {
    ...arrays,
    values: store.values,
    features: store.features,
    starts: store.starts,
    width: store.width,
    norms: store.norms,
    a: point.a,
    floor: inHeap(problem.floor),
    weights,
    constantSquared,
    multiplierRate: freeIntercept ? constantSquared * 0.5 : 0,
    reduction: 0.002,
    maxVisits: 10 * size,
    visitsPerCall: Math.ceil(CALL_COST / visitCost(rows)),
    round,
    order,
  });
  const patience = LEAST_PATIENCE + 2000 * size * visitCost(rows);
  const progress = new DescentProgress(context, problem, { budget, patience }, largestNorm(rows));
  const everyRow = range(size);

  for (let count = 0; ; count++) {
    const primal = w.slice();
    if (freeIntercept) primal[width - 1] = 0;
    const scores = yield* rows.dots(primal);
    // Σa reaches its total only in the limit, and a dual bound holds only where it has.
    const a = freeIntercept ? balanced(problem, point.a) : point.a;
    const dualW = freeIntercept ? yield* rows.addTo(primal.slice(), addScaled(a.slice(), -1, point.a)) : primal;
    const certificate = certify(problem, { a, u: point.u }, scores, dot(primal, primal), dot(dualW, dualW));
    const stop = progress.stopAt(certificate);
    if (stop) {
      heap.release(mark);
      return { a: point.a.slice(), u: point.u.slice(), w: primal, certificate, stop };
    }

    if (freeIntercept && count === 0) w[width - 1] = certificate.intercept;
    const moving = variance?.aim(point, scores) ? variance : undefined;
    if (moving) {
      arrays.dots.set(moving.dots);
      arrays.ridgeDots.set(moving.ridgeDots);
    }
    round.fill(0);
    const swept =
      variance || problem.ceiling !== problem.floor
        ? everyRow
        : looseRows(problem, point.a, scores, freeIntercept ? w[width - 1] : 0);
    order.set(swept);
    const sweeps = makeJob({
      seed: deriveSeed(context.seed, count),
      size: swept.length,
      ...(moving && { u: point.u, level: moving.level, levelCurvature: moving.levelCurvature }),
    });
    while (round[0] === 0) yield sweeps;
    if (moving) addScaled(w, moving.takeBack(point.u), primal);
    progress.spend((round[1] + size) * visitCost(rows));
  }
}
