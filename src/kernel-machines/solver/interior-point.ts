import { addScaled, dot, sum } from '../../base/vectors.ts';
import type { Work } from '../../compute/job.ts';
import type { NewtonStep, NewtonSystem } from './newton-system.ts';
import { balanced, isHard, type Problem } from './problem.ts';
import type { Reached } from './solution.ts';

/** One side of one row's variable: a is the sum of sign·β over its sides, each with 0 ≤ β ≤ limit. */
interface Side {
  row: number;
  sign: number;
  target: number;
  limit: number;
}

/** For each side: β, its room below the limit, and the multipliers of those two bounds. */
interface Point {
  beta: Float64Array;
  room: Float64Array;
  low: Float64Array;
  high: Float64Array;
  primal: Float64Array;
  intercept: number;
}

const MAX_ITERATIONS = 100;
/** How far a step goes towards the nearest bound. */
const STEP_FRACTION = 0.99;
const BOUNDED = ['beta', 'room', 'low', 'high'] as const;

function sidesOf({ floor, ceiling, lower, upper, size }: Problem): Side[] {
  const sides: Side[] = [];
  for (let row = 0; row < size; row++) {
    if (upper[row] > 0) sides.push({ row, sign: 1, target: floor[row], limit: upper[row] });
    if (lower[row] < 0) sides.push({ row, sign: -1, target: ceiling[row], limit: -lower[row] });
  }
  return sides;
}

function stepped(point: Point, direction: Point): Point {
  let step = 1 / STEP_FRACTION;
  for (const name of BOUNDED) {
    const [values, changes] = [point[name], direction[name]];
    for (let i = 0; i < values.length; i++) if (changes[i] < 0) step = Math.min(step, -values[i] / changes[i]);
  }
  step *= STEP_FRACTION;
  const [beta, room, low, high, primal] = [...BOUNDED, 'primal' as const].map((name) =>
    addScaled(point[name].slice(), step, direction[name]),
  );
  return { beta, room, low, high, primal, intercept: point.intercept + step * direction.intercept };
}

const complementarity = ({ beta, room, low, high }: Point): number => dot(beta, low) + dot(room, high);

/**
 * Mehrotra's predictor-corrector method on the dual of a hinge loss. Each iteration costs a factorisation, but their
 * number hardly depends on the cost or on the columns' scales, which can slow coordinate descent without limit.
 * Returns the best point that it certified, if any.
 */
export function* interiorPoint<Result extends Reached>(
  problem: Problem,
  system: NewtonSystem<Result>,
): Work<Result | undefined> {
  const { size, total } = problem;
  const hard = isHard(problem);
  const sides = sidesOf(problem);
  const bySide = (value: (side: Side, at: number) => number): Float64Array => Float64Array.from(sides, value);
  const byRow = (value: (side: Side, at: number) => number): Float64Array => {
    const sums = new Float64Array(size);
    for (let at = 0; at < sides.length; at++) sums[sides[at].row] += value(sides[at], at);
    return sums;
  };
  const dualOf = (beta: Float64Array): Float64Array => byRow(({ sign }, at) => sign * beta[at]);

  /** Puts on its bound each variable that is so near it that the move changes no score by more than its multiplier. */
  const rounded = ({ beta, room, low, high }: Point): Float64Array => {
    const onBounds = bySide(({ limit }, at) => {
      if (beta[at] * system.largestNorm < low[at]) return 0;
      return room[at] * system.largestNorm < high[at] ? limit : Math.min(limit, beta[at]);
    });
    return balanced(problem, dualOf(onBounds));
  };

  // The hard margin has no upper bound: with its multiplier held at 0, every term of that bound drops out.
  const half = bySide(({ limit }) => (hard ? 1 / system.largestNorm : limit / 2));
  const [low, high] = [bySide(() => 1), bySide(() => (hard ? 0 : 1))];
  let point: Point = { beta: half, room: half, low, high, primal: system.primalFor(dualOf(half)), intercept: 0 };
  let best: Result | undefined;

  for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    const { beta, room, low, high, primal, intercept } = point;
    const a = dualOf(beta);
    const scores = yield* system.scores(primal);
    const slack = complementarity(point);
    if (!(slack > 1e-17 * sum(beta))) break;
    // The ridge only damps the steps, since each starts from exact scores. It grows until rounding allows a factor.
    let [yielding, d]: Float64Array[] = [];
    let found: NewtonStep | undefined;
    for (let ridge = 1e-15; !found && ridge < 1e-8; ridge *= 100) {
      yielding = bySide((_, at) => 1 / (low[at] / beta[at] + high[at] / room[at] + ridge * system.roundingScale));
      d = byRow((_, at) => yielding[at]).map((value) => 1 / value);
      found = yield* system.factor(d);
    }
    if (!found) break;
    const stepFor = found;
    const perIntercept = total === undefined ? undefined : yield* stepFor(new Float64Array(size).fill(1));

    /** Newton's direction towards β·low = lowTarget and room·high = highTarget. */
    const towards = function* (lowTarget: Float64Array, highTarget: Float64Array): Work<Point> {
      const pulls = bySide(
        ({ row, sign, target }, at) =>
          target - scores[row] - intercept + sign * (lowTarget[at] / beta[at] - highTarget[at] / room[at]),
      );
      const pull = byRow(({ row }, at) => pulls[at] * yielding[at] * d[row]);
      const step = yield* stepFor(pull, { a, primal });
      const shift = perIntercept ? (sum(step.a) + sum(a) - (total ?? 0)) / sum(perIntercept.a) : 0;
      const change = perIntercept ? addScaled(step.a.slice(), -shift, perIntercept.a) : step.a;
      // A row's two sides share its change, each by how readily it yields and by its own pull.
      const rise = bySide(({ row, sign }, at) => {
        const other = sides[at + sign]?.row === row ? at + sign : at;
        const trade = (pulls[at] - pulls[other]) * yielding[other];
        return sign * yielding[at] * d[row] * (change[row] + trade);
      });
      return {
        beta: rise,
        room: rise.map((value) => (hard ? 0 : -value)),
        low: rise.map((value, at) => (lowTarget[at] - low[at] * value) / beta[at] - low[at]),
        high: rise.map((value, at) => (highTarget[at] + high[at] * value) / room[at] - high[at]),
        primal: perIntercept ? addScaled(step.primal.slice(), -shift, perIntercept.primal) : step.primal,
        intercept: shift,
      };
    };
    const zeros = new Float64Array(sides.length);
    const predictor = yield* towards(zeros, zeros);
    const target =
      (complementarity(stepped(point, predictor)) / slack) ** 3 * (slack / ((hard ? 1 : 2) * sides.length));
    const corrector = yield* towards(
      predictor.beta.map((value, at) => target - value * predictor.low[at]),
      predictor.room.map((value, at) => (hard ? 0 : target - value * predictor.high[at])),
    );
    point = stepped(point, corrector);

    if (!hard && complementarity(point) > 1e-6 * sum(point.beta)) continue;
    const result = yield* system.assess({ a: rounded(point), primal: point.primal });
    if (result.stop === 'inseparable') return result;
    if (result.stop === 'diverged') break;
    if (!best || !(result.certificate.gap > best.certificate.gap)) best = result;
    if (result.stop === 'converged') break;
  }
  return best;
}
