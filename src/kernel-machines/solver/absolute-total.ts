import { addScaled, largest, scaled, sum } from '../../base/vectors.ts';
import type { Work } from '../../compute/job.ts';
import { type Certificate, relativeGap } from './certificate.ts';
import { type DualPoint, feasibleStart, type Problem } from './problem.ts';
import type { Reached, Solution } from './solution.ts';

// Σ|a| is fixed by a search for its multiplier: the half-width of the margin or the tube. At any one width the problem
// is a plain one, which every method solves, and Σ|a| rises with a margin's width and falls with a tube's.

type AbsoluteTotal = NonNullable<Problem['absoluteTotal']>;

interface Trial {
  width: number;
  a: Float64Array;
  absoluteSum: number;
}

const MAX_TRIALS = 60;
/** Below this share of the first width, a tube has none, and a margin is lost in rounding. */
const NARROWEST = { tube: 1e-4, margin: 1e-8 };

function atWidth(problem: Problem, { frees }: AbsoluteTotal, width: number): Problem {
  const { floor, upper } = problem;
  // Half of the gap is left for the miss in Σ|a|.
  const plain = { ...problem, absoluteTotal: undefined, tol: problem.tol / 2 };
  if (frees === 'tube') return { ...plain, floor: floor.map((y) => y - width), ceiling: floor.map((y) => y + width) };
  const edges = upper.map((bound) => (bound > 0 ? width : -width));
  return { ...plain, floor: edges, ceiling: edges };
}

function firstWidth({ floor, size }: Problem, { frees }: AbsoluteTotal): number {
  if (frees === 'margin') return 1;
  const mean = sum(floor) / size;
  return sum(floor.map((y) => Math.abs(y - mean))) / size / 4 || largest(floor.map(Math.abs));
}

/** The whole problem's certificate, from that at one width. Its dual bound holds only on one side of the total. */
function certified(inner: Certificate, { value, frees }: AbsoluteTotal, width: number): Certificate {
  const sign = frees === 'margin' ? 1 : -1;
  const [objective, dual] = [inner.objective - sign * width * value, inner.dual - sign * width * inner.absoluteSum];
  const isFeasible = sign * (inner.absoluteSum - value) >= -1e-12 * value;
  const gap = isFeasible ? relativeGap(objective - dual, inner.scale) : Number.POSITIVE_INFINITY;
  // As in LIBSVM, a margin is brought to 1.
  const rescale = frees === 'margin' ? 1 / width : 1;
  return { ...inner, objective: objective * rescale ** 2, dual: dual * rescale ** 2, gap, rescale };
}

export function* searchWidth<Result extends Reached>(
  problem: Problem,
  total: AbsoluteTotal,
  solve: (problem: Problem, start: DualPoint) => Work<Solution<Result>>,
): Work<Solution<Result>> {
  const sign = total.frees === 'margin' ? 1 : -1;
  const first = firstWidth(problem, total);
  /** The nearest trials with too small and too large a Σ|a|. */
  const bracket: (Trial | undefined)[] = [undefined, undefined];
  let [width, start, lastSide, repeats] = [first, feasibleStart(problem), -1, 0];
  for (let trial = 1; ; trial++) {
    const inner = yield* solve(atWidth(problem, total, width), start);
    const certificate = certified(inner.certificate, total, width);
    if (inner.stop !== 'converged' || certificate.gap <= problem.tol) return { ...inner, certificate };
    const isNarrowest = width < NARROWEST[total.frees] * first;
    if (trial === MAX_TRIALS || (isNarrowest && sign > 0)) return { ...inner, certificate, stop: 'stalled' };

    const { absoluteSum, scale } = certificate;
    const aim = total.value + sign * Math.min((problem.tol * scale) / (4 * width), total.value / 100);
    const side = Number(absoluteSum > aim);
    bracket[side] = { width, a: inner.a, absoluteSum };
    [repeats, lastSide] = [side === lastSide ? repeats + 1 : 0, side];
    const [under, over] = bracket;
    if (!under || !over) {
      const factor = Math.min(8, Math.max(1.2, Math.max(aim / absoluteSum, absoluteSum / aim) ** 2));
      const widens = sign * (aim - absoluteSum) > 0;
      [width, start] = [widens ? width * factor : isNarrowest ? 0 : width / factor, inner];
      continue;
    }
    // The solution is piecewise linear in the width. An end that stays put counts for less each time (the Illinois rule).
    const misses = [aim - under.absoluteSum, over.absoluteSum - aim].map((miss) => Math.max(miss, 1e-300));
    misses[1 - side] /= 2 ** Math.max(0, repeats - 1);
    const share = misses[0] / (misses[0] + misses[1]);
    width = under.width + share * (over.width - under.width);
    const a = addScaled(scaled(under.a, 1 - share), share, over.a);
    start = { a: a.map((value, i) => (under.a[i] === over.a[i] ? over.a[i] : value)), u: inner.u };
  }
}
