import { addScaled, dot, scaled } from '../../base/vectors.ts';
import { coefficientsOf, type DualPoint, type Problem, type VarianceTerm } from './problem.ts';

export function ridgesOf({ weights }: Problem, { strength }: VarianceTerm): Float64Array {
  const ridges = new Float64Array(weights.length);
  for (let i = 0; i < ridges.length; i++) ridges[i] = 1 / (strength * weights[i]);
  return ridges;
}

/** The u that is optimal for these scores: each is the pull of the variance term on its row. */
export function bestU({ weights, size }: Problem, variance: VarianceTerm, scores: Float64Array): Float64Array {
  const { strength, signs, centre } = variance;
  let [level, totalWeight] = [0, 0];
  for (let i = 0; signs && i < size; i++) {
    level += weights[i] * signs[i] * scores[i];
    totalWeight += weights[i];
  }
  const u = new Float64Array(size);
  for (let i = 0; i < size; i++) {
    u[i] = strength * weights[i] * ((signs ? (signs[i] * level) / totalWeight : (centre?.[i] ?? 0)) - scores[i]);
  }
  return u;
}

/**
 * What coordinate steps need of a variance term, in the words of coordinate_step.h. They keep Σ signᵢ·uᵢ = 0, so a
 * step on one u must be taken back from the others, along some d with Σ signᵢ·dᵢ = 1. Taking it evenly leaves the
 * margins' common level to creep for hundreds of passes. The present coefficients are a far better d: moving along
 * them only scales w, and K·d is known, being the scores. Without signs, d is 0.
 */
export class VarianceSteps {
  readonly signs: Float64Array;
  readonly ridges: Float64Array;
  readonly offsets: Float64Array;
  readonly dots: Float64Array;
  readonly ridgeDots: Float64Array;
  /** The dual's slope along d: the level that the margins are pulled towards, which ends at their mean. */
  level = 0;
  levelCurvature = 0;
  readonly #problem: Problem;
  #d: Float64Array;
  /** d over the coefficients. */
  #scale = 0;

  constructor(problem: Problem, variance: VarianceTerm) {
    const zeros = (): Float64Array => new Float64Array(problem.size);
    this.#problem = problem;
    this.signs = variance.signs ?? zeros();
    this.ridges = ridgesOf(problem, variance);
    this.offsets = variance.centre ? addScaled(problem.floor.slice(), -1, variance.centre) : problem.floor;
    [this.dots, this.ridgeDots, this.#d] = [zeros(), zeros(), zeros()];
  }

  /**
   * Chooses d for the next steps. It returns false where u must wait, since w is still 0. With ‖w‖² given, only the
   * scores of the rows that will step need be up to date.
   */
  aim(
    point: DualPoint,
    scores: Float64Array,
    coefficients: Float64Array = coefficientsOf(this.#problem, point),
    normSquared: number = dot(coefficients, scores),
  ): boolean {
    if (!this.#problem.variance?.signs) return true;
    const total = dot(this.signs, coefficients);
    if (!(total > 0)) return false;
    this.#scale = 1 / total;
    const d = scaled(coefficients, this.#scale);
    for (let i = 0; i < d.length; i++) {
      this.dots[i] = scores[i] * this.#scale;
      this.ridgeDots[i] = d[i] * this.ridges[i];
    }
    this.#d = d;
    this.levelCurvature = normSquared * this.#scale ** 2 + dot(d, this.ridgeDots);
    this.level = normSquared * this.#scale + dot(this.ridgeDots, point.u);
    return true;
  }

  /** The dual's slope in each u, with its sign turned. */
  gradients(u: Float64Array, scores: Float64Array): Float64Array {
    const { floor } = this.#problem;
    const gradients = new Float64Array(u.length);
    for (let i = 0; i < u.length; i++) {
      gradients[i] = scores[i] + (this.offsets[i] - floor[i]) - this.signs[i] * this.level + u[i] * this.ridges[i];
    }
    return gradients;
  }

  /** Restores Σ signᵢ·uᵢ = 0 after some steps. That adds to w the returned multiple of what it was at `aim`. */
  takeBack(u: Float64Array): number {
    const shift = -dot(this.signs, u);
    addScaled(u, shift, this.#d);
    return shift * this.#scale;
  }
}
