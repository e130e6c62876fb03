import { addScaled } from '../../base/vectors.ts';
import type { Work } from '../../compute/job.ts';
import type { NewtonSystem } from './newton-system.ts';
import type { Problem } from './problem.ts';
import type { Reached } from './solution.ts';

type Curved = Problem & Required<Pick<Problem, 'curvature'>>;

const MAX_ITERATIONS = 60;
/** On the diagonal, this keeps a row out of the system. */
const LEFT_OUT = 1e100;

/** At a score, a row's loss is (score − edge)² / (2·ridge). */
const edgeAt = ({ floor, ceiling }: Problem, i: number, score: number): number =>
  score < floor[i] ? floor[i] : ceiling[i];

function ridgeAt({ floor, ceiling, lower, upper, curvature }: Curved, i: number, score: number): number {
  if (score < floor[i] && upper[i] > 0) return curvature.rise[i];
  return score >= ceiling[i] && lower[i] < 0 ? curvature.fall[i] : LEFT_OUT;
}

/**
 * The step that minimises the primal along a change of w, which adds `rise` to the scores. ½‖w‖² has the slope `along`
 * there, and the curvature `bend`. The whole slope is monotone, so bisection finds its root.
 */
function bestStep(problem: Curved, scores: Float64Array, rise: Float64Array, along: number, bend: number): number {
  const slope = (step: number): number => {
    let total = along + step * bend;
    for (let i = 0; i < problem.size; i++) {
      const score = scores[i] + step * rise[i];
      total += ((score - edgeAt(problem, i, score)) * rise[i]) / ridgeAt(problem, i, score);
    }
    return total;
  };
  if (slope(1) <= -1e-6 * slope(0)) return 1;
  let [low, high] = [0, 1];
  for (let halving = 0; halving < 60 && high - low > high / 1000; halving++) {
    if (slope((low + high) / 2) > 0) high = (low + high) / 2;
    else low = (low + high) / 2;
  }
  return high;
}

/**
 * Newton's method on the primal of a squared loss, which is piecewise quadratic. Each iteration is a ridge regression
 * of the rows that have a loss on their edges, and it is exact once those rows no longer change. Returns the best point
 * that it certified.
 */
export function* newton<Result extends Reached>(
  problem: Curved,
  system: NewtonSystem<Result>,
  start: Float64Array,
): Work<Result | undefined> {
  const { lower, upper, size } = problem;
  const primal = system.primalFor(start).slice();
  let best: Result | undefined;
  for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    const scores = yield* system.scores(primal);
    const ridges = scores.map((score, i) => ridgeAt(problem, i, score));
    const edges = scores.map((score, i) => edgeAt(problem, i, score));
    const stepFor = yield* system.factor(ridges);
    if (!stepFor) break;
    const next = { a: new Float64Array(size), primal: new Float64Array(primal.length) };
    let nextScores: Float64Array = new Float64Array(size);
    // The later passes remove the first's rounding errors, which unscaled columns magnify.
    for (let pass = 0; pass < 3; pass++) {
      const step = yield* stepFor(
        edges.map((edge, i) => edge - nextScores[i] - ridges[i] * next.a[i]),
        next,
      );
      for (let i = 0; i < size; i++) if (ridges[i] === LEFT_OUT) step.a[i] = 0;
      addScaled(next.a, 1, step.a);
      addScaled(next.primal, 1, step.primal);
      nextScores = yield* system.scores(next.primal);
    }

    const a = next.a.map((value, i) => Math.min(upper[i], Math.max(lower[i], value)));
    const result = yield* system.assess({ a, primal: next.primal });
    if (result.stop === 'diverged') break;
    if (!best || result.certificate.gap < best.certificate.gap) best = result;
    if (result.stop === 'converged') break;
    const rise = addScaled(nextScores, -1, scores);
    const change = addScaled(next.primal, -1, primal);
    const [along, bend] = [system.inner(change, primal, scores), system.inner(change, change, rise)];
    addScaled(primal, bestStep(problem, scores, rise, along, bend), change);
  }
  return best;
}
