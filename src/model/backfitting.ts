import { addScaled, dot, range, sum } from '../base/vectors.ts';
import { factorSmall, solveLower, solveUpper } from '../compute/cholesky.ts';
import type { Work } from '../compute/job.ts';
import type { Labelled } from './targets.ts';

// An additive model by backfitting: each column in turn takes a Newton step on what the others leave over. Its
// coefficients have a normal prior, whose precision is learnt as in a mixed model (MacKay's update: the degrees of
// freedom in use, over the coefficients' squares). A useless column thus shrinks to nothing, and no fold is spent on tuning.

/** One column of the training rows. */
export interface Smooth {
  /** Each row lies `along` of the way from effect `below` to the next. A category has no `along`. */
  below: Int32Array;
  along?: Float32Array;
  /** How many effects there are. */
  size: number;
  /** For a number: each coefficient's shape over the effects. A category's coefficients are its effects. */
  shapes?: Float64Array[];
}

export interface Backfit {
  /** For each column, each output's effects. */
  effects: Float64Array[][];
  intercepts: Float64Array;
}

const MOST_SWEEPS = 14;
/** The sweeps end once one lowers the loss by less than this share. */
const TOLERANCE = 3e-4;
/** A row that is answered with certainty still has this curvature, which bounds the steps. */
const LEAST_CURVATURE = 0.01;
const [FIRST_PRECISION, LEAST_PRECISION] = [10, 0.1];
/** A weak prior, worth this many degrees of freedom, draws a precision to that of a column which does nothing. */
const [PRIOR_FREEDOM, IDLE_PRECISION] = [0.05, 1000];

/** One output's loss about its present scores: each row's curvature, and its gradient with the sign turned. */
interface Quadratic {
  curvatures: Float64Array;
  slopes: Float64Array;
}

/** The step that solves one column's penalised least squares. It updates `coefficients`, and gives the change in the effects. */
function stepOf(
  { below, along, size, shapes }: Smooth,
  { curvatures, slopes }: Quadratic,
  coefficients: Float64Array,
  precision: number,
): { change: Float64Array; freedom: number } {
  const [pulls, diagonal, beside, change] = [0, 0, 0, 0].map(() => new Float64Array(size + 1));
  if (!along || !shapes) {
    for (let row = 0; row < below.length; row++) {
      pulls[below[row]] += slopes[row];
      diagonal[below[row]] += curvatures[row];
    }
    let freedom = 0;
    // An unknown category has no effect.
    for (let at = 1; at < size; at++) {
      change[at] = (pulls[at] - precision * coefficients[at]) / (diagonal[at] + precision);
      coefficients[at] += change[at];
      freedom += diagonal[at] / (diagonal[at] + precision);
    }
    return { change, freedom };
  }
  for (let row = 0; row < below.length; row++) {
    const at = below[row];
    const upper = along[row];
    const lower = 1 - upper;
    pulls[at] += lower * slopes[row];
    pulls[at + 1] += upper * slopes[row];
    diagonal[at] += lower * lower * curvatures[row];
    diagonal[at + 1] += upper * upper * curvatures[row];
    beside[at] += lower * upper * curvatures[row];
  }
  const count = shapes.length;
  const system = { values: new Float64Array(count * count), stride: count };
  const [bent, step] = [new Float64Array(size), new Float64Array(count)];
  for (let i = 0; i < count; i++) {
    const shape = shapes[i];
    for (let at = 0; at < size; at++) {
      bent[at] = diagonal[at] * shape[at];
      if (at > 0) bent[at] += beside[at - 1] * shape[at - 1];
      if (at + 1 < size) bent[at] += beside[at] * shape[at + 1];
    }
    for (let j = 0; j <= i; j++) system.values[i * count + j] = dot(bent, shapes[j]);
    system.values[i * count + i] += precision;
    step[i] = dot(shape, pulls) - precision * coefficients[i];
  }
  if (!factorSmall(system, count)) return { change, freedom: 0 };
  solveUpper(system, solveLower(system, step));
  let freedom = count;
  const unit = new Float64Array(count);
  for (let i = 0; i < count; i++) {
    coefficients[i] += step[i];
    for (let at = 0; at < size; at++) change[at] += step[i] * shapes[i][at];
    unit.fill(0)[i] = 1;
    freedom -= precision * dot(solveLower(system, unit), unit);
  }
  return { change, freedom };
}

function applyChange({ below, along }: Smooth, change: Float64Array, { curvatures, slopes }: Quadratic): void {
  if (!along) for (let row = 0; row < below.length; row++) slopes[row] -= curvatures[row] * change[below[row]];
  else {
    for (let row = 0; row < below.length; row++) {
      const lower = change[below[row]];
      slopes[row] -= curvatures[row] * (lower + along[row] * (change[below[row] + 1] - lower));
    }
  }
}

/** The rows' scores, with the loss about them. */
class Scores {
  readonly #targets: Labelled;
  readonly #weights: Float64Array;
  readonly #scores: Float64Array[];
  /** For more than two classes, each row's sum of exponentials. */
  readonly #totals: Float64Array;
  readonly #startingSlopes: Float64Array;
  readonly quadratic: Quadratic;

  constructor(targets: Labelled, weights: Float64Array, scores: Float64Array[]) {
    const column = (): Float64Array => new Float64Array(weights.length);
    [this.#targets, this.#weights, this.#startingSlopes] = [targets, weights, column()];
    this.#scores = scores;
    this.#totals = column();
    if (scores.length > 1) for (const own of scores) addScaled(this.#totals, 1, own.map(Math.exp));
    this.quadratic = { curvatures: column(), slopes: column() };
  }

  /** Sets `quadratic` for one output, and gives the weighted sum of its squared errors. */
  begin(output: number): number {
    const [targets, weights, scores, totals] = [this.#targets, this.#weights, this.#scores[output], this.#totals];
    const { curvatures, slopes } = this.quadratic;
    const isPair = this.#scores.length === 1;
    let squares = 0;
    for (let row = 0; row < weights.length; row++) {
      let error: number;
      if (targets.task === 'regression') {
        error = targets.values[row] - scores[row];
        curvatures[row] = weights[row];
      } else {
        const odds = Math.exp(scores[row]);
        const chance = Math.min(1, odds / (isPair ? 1 + odds : totals[row]));
        error = Number(targets.classIndex[row] === (isPair ? 1 : output)) - chance;
        curvatures[row] = weights[row] * Math.max(LEAST_CURVATURE, chance * (1 - chance));
      }
      slopes[row] = weights[row] * error;
      squares += slopes[row] * error;
    }
    this.#startingSlopes.set(slopes);
    return squares;
  }

  /** Moves the scores by as much as the steps since `begin` took from the slopes. */
  end(output: number): void {
    const [scores, totals, before] = [this.#scores[output], this.#totals, this.#startingSlopes];
    const { curvatures, slopes } = this.quadratic;
    const isSoftmax = this.#scores.length > 1;
    for (let row = 0; row < scores.length; row++) {
      const next = scores[row] + (before[row] - slopes[row]) / curvatures[row];
      if (isSoftmax) totals[row] = Math.max(0, totals[row] - Math.exp(scores[row])) + Math.exp(next);
      scores[row] = next;
    }
  }
}

/** `prior` are the outputs that ask nothing of a row. `start` has each output's first scores, which are changed. */
export function* backfit(
  smooths: readonly Smooth[],
  targets: Labelled,
  weights: Float64Array,
  prior: Float64Array,
  start = Array.from(prior, (output): Float64Array => new Float64Array(weights.length).fill(output)),
): Work<Backfit> {
  const intercepts = prior.slice();
  const scores = new Scores(targets, weights, start);
  const { quadratic } = scores;
  const perOutput = (length: number): Float64Array[] => Array.from(prior, () => new Float64Array(length));
  const effects = smooths.map(({ size }) => perOutput(size));
  const coefficients = smooths.map(({ size, shapes }) => perOutput(shapes?.length ?? size));
  const precisions = new Float64Array(smooths.length).fill(FIRST_PRECISION);
  // A regression's precisions are in units of its noise.
  let [noise, last] = [targets.task === 'regression' ? 0.3 : 1, Number.POSITIVE_INFINITY];
  for (let sweep = 0; sweep < MOST_SWEEPS; sweep++) {
    const freedoms = new Float64Array(smooths.length);
    let squares = 0;
    for (const output of range(prior.length)) {
      squares += scores.begin(output);
      for (const [at, smooth] of smooths.entries()) {
        const { change, freedom } = stepOf(smooth, quadratic, coefficients[at][output], noise * precisions[at]);
        applyChange(smooth, change, quadratic);
        for (let place = 0; place < smooth.size; place++) effects[at][output][place] += change[place];
        freedoms[at] += freedom;
        if (at % 16 === 15) yield;
      }
      const shift = sum(quadratic.slopes) / sum(quadratic.curvatures);
      for (let row = 0; row < weights.length; row++) quadratic.slopes[row] -= quadratic.curvatures[row] * shift;
      intercepts[output] += shift;
      scores.end(output);
      yield;
    }
    for (const [at, own] of coefficients.entries()) {
      const size = own.reduce((total, values) => total + dot(values, values), 0);
      precisions[at] = Math.max(
        LEAST_PRECISION,
        (freedoms[at] + PRIOR_FREEDOM) / (size + PRIOR_FREEDOM / IDLE_PRECISION),
      );
    }
    if (targets.task === 'regression' && sweep > 0)
      noise = Math.max(1e-6, squares / Math.max(sum(weights) - sum(freedoms), 0.2 * sum(weights)));
    if (sweep > 3 && Math.abs(last - squares) < TOLERANCE * squares) break;
    last = squares;
  }
  return { effects, intercepts };
}
