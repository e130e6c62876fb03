import { zeroed } from '../../base/vectors.ts';
import type { Problem } from './problem.ts';

/** How fast the dual rises as each variable rises, and as it falls. It is −Infinity where a bound is in the way. */
export class Slopes {
  readonly rise: Float64Array;
  readonly fall: Float64Array;
  readonly #problem: Problem;

  constructor(problem: Problem) {
    this.#problem = problem;
    [this.rise, this.fall] = zeroed(2, problem.size);
  }

  update(a: Float64Array, scores: Float64Array, intercept: number): void {
    const { floor, ceiling, lower, upper, curvature, size } = this.#problem;
    const { rise, fall } = this;
    for (let i = 0; i < size; i++) {
      let score = scores[i] + intercept;
      if (curvature) score += a[i] * (a[i] > 0 ? curvature.rise[i] : curvature.fall[i]);
      rise[i] = a[i] < upper[i] ? (a[i] < 0 ? ceiling[i] : floor[i]) - score : Number.NEGATIVE_INFINITY;
      fall[i] = a[i] > lower[i] ? score - (a[i] > 0 ? floor[i] : ceiling[i]) : Number.NEGATIVE_INFINITY;
    }
  }

  /** By how much a row breaks optimality. It is negative for a row that rests on a bound, or at 0. */
  violation(i: number): number {
    return Math.max(this.rise[i], this.fall[i]);
  }

  worst(rows: Int32Array): number {
    let worst = 0;
    for (let at = 0; at < rows.length; at++) worst = Math.max(worst, this.violation(rows[at]));
    return worst;
  }
}
