import { dot, range, sum } from '../base/vectors.ts';

/** What held-out outputs are judged by. */
export interface Truth {
  weights: Float64Array;
  /** A regression's values, or each row's class. */
  targets: Float64Array | Int32Array;
  /** The outputs that ask nothing of a row: 0 for a standardised value, or the classes' logits. A class without rows has −∞. */
  prior: Float64Array;
  isRegression: boolean;
}

/** A blend's outputs are the prior times (1 + `lift`), plus each member's weight times its outputs less the prior. */
export interface Weighing {
  weights: Float64Array;
  lift: number;
  /** On the rows that they were fitted to. */
  loss?: number;
}

/** Where held-out rows say little, the weights stay about equal: each has a normal prior with this precision. */
const PULL = 60;
const MOST_STEPS = 12;

/** The gradient and the curvature of the rows' loss, in the weights and then the lift. */
function quadraticAt(
  point: Float64Array,
  members: readonly Float64Array[],
  { weights, targets, prior, isRegression }: Truth,
  rows: Int32Array,
): { loss: number; gradient: Float64Array; curvature: Float64Array } {
  const [size, count] = [point.length, prior.length];
  const present = range(count).filter((output) => Number.isFinite(prior[output]));
  const [gradient, curvature] = [new Float64Array(size), new Float64Array(size * size)];
  const [terms, chances, means] = [new Float64Array(count * size), new Float64Array(count), new Float64Array(size)];
  let loss = 0;
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at];
    const weight = weights[row];
    let most = Number.NEGATIVE_INFINITY;
    for (let place = 0; place < present.length; place++) {
      const output = present[place];
      let total = prior[output];
      for (let i = 0; i < size; i++) {
        terms[output * size + i] =
          i < members.length ? members[i][row * count + output] - prior[output] : prior[output];
        total += point[i] * terms[output * size + i];
      }
      chances[output] = total;
      most = Math.max(most, total);
    }
    if (count === 1) {
      const chance = isRegression ? most : 1 / (1 + Math.exp(-most));
      const [error, bend] = [chance - targets[row], isRegression ? 1 : chance * (1 - chance)];
      loss += weight * (isRegression ? (error * error) / 2 : -Math.log(Math.max(1e-300, 1 - Math.abs(error))));
      for (let i = 0; i < size; i++) {
        gradient[i] += weight * error * terms[i];
        for (let j = 0; j <= i; j++) curvature[i * size + j] += weight * bend * terms[i] * terms[j];
      }
      continue;
    }
    let total = 0;
    loss += weight * (most - chances[targets[row]]);
    for (const output of present) total += chances[output] = Math.exp(chances[output] - most);
    loss += weight * Math.log(total);
    means.fill(0);
    for (const output of present) {
      const chance = chances[output] / total;
      for (let i = 0; i < size; i++) {
        const term = chance * terms[output * size + i];
        means[i] += term;
        for (let j = 0; j <= i; j++) curvature[i * size + j] += weight * term * terms[output * size + j];
      }
    }
    for (let i = 0; i < size; i++) {
      gradient[i] += weight * (means[i] - terms[targets[row] * size + i]);
      for (let j = 0; j <= i; j++) curvature[i * size + j] -= weight * means[i] * means[j];
    }
  }
  for (let i = 0; i < size; i++) for (let j = 0; j < i; j++) curvature[j * size + i] = curvature[i * size + j];
  return { loss, gradient, curvature };
}

/**
 * The weights, of 0 or more, with the least log loss or squared error on those rows, by Newton's method. They need not
 * sum to 1, which calibrates the blend as well. `members` has each one's outputs for all the held-out rows.
 */
export function weigh(members: readonly Float64Array[], truth: Truth, rows: Int32Array, from?: Weighing): Weighing {
  const size = members.length + 1;
  const usual = new Float64Array(size).fill(1 / members.length, 0, members.length);
  const rowsWorth = rows.reduce((total, row) => total + truth.weights[row], 0);
  let point = from ? Float64Array.of(...from.weights, from.lift) : usual;
  let here = quadraticAt(point, members, truth, rows);
  for (let step = 0; step < MOST_STEPS; step++) {
    // A regression's squared error counts in units of its own variance.
    const pull = PULL * (truth.isRegression ? Math.max(1e-12, (2 * here.loss) / rowsWorth || 1) : 1);
    const penaltyAt = (some: Float64Array): number => (pull / 2) * sum(some.map((value, i) => (value - usual[i]) ** 2));
    const move = new Float64Array(size);
    for (let sweep = 0; sweep < 500; sweep++) {
      for (let i = 0; i < size; i++) {
        const slope =
          here.gradient[i] + dot(move, here.curvature.subarray(i * size)) + pull * (point[i] + move[i] - usual[i]);
        move[i] -= slope / (here.curvature[i * size + i] + pull);
        if (i < members.length) move[i] = Math.max(move[i], -point[i]);
      }
    }
    const before = here.loss + penaltyAt(point);
    let length = 1;
    for (; length > 0.01; length /= 2) {
      if (move.every((value) => Math.abs(length * value) < 0.003))
        return { weights: point.slice(0, -1), lift: point[size - 1], loss: here.loss };
      const next = point.map((value, i) => value + length * move[i]);
      const there = quadraticAt(next, members, truth, rows);
      if (!(there.loss + penaltyAt(next) <= before)) continue;
      [point, here] = [next, there];
      break;
    }
    if (length <= 0.01) break;
  }
  return { weights: point.slice(0, -1), lift: point[size - 1], loss: here.loss };
}
