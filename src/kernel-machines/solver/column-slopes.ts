import { zeroed } from '../../base/vectors.ts';
import { isSparse } from '../../data/matrix.ts';
import type { Matrix } from '../../data/types.ts';

/**
 * What a step along one column would still gain. SGD has one rate for all columns, which the longest sets, so on badly
 * scaled rows its objective comes to rest far from the minimum. This tells that from having arrived. It takes each row's
 * loss as a parabola, and moves the intercept along with a column so as to keep the mean score.
 */
export class ColumnSlopes {
  readonly #slopes: Float64Array;
  /** The sums of each column's values and of their squares, weighted by the rows' curvatures. */
  readonly #sums: Float64Array;
  readonly #squares: Float64Array;
  #interceptSlope = 0;
  #interceptCurvature = 0;

  constructor(width: number) {
    [this.#slopes, this.#sums, this.#squares] = zeroed(3, width);
  }

  /** `slope` and `curvature` are those of the row's loss in its score. */
  add(matrix: Matrix, row: number, slope: number, curvature: number): void {
    const { data, shape } = matrix;
    const indices = isSparse(matrix) ? matrix.indices : undefined;
    const [start, end] = isSparse(matrix)
      ? [matrix.indptr[row], matrix.indptr[row + 1]]
      : [row * shape[1], (row + 1) * shape[1]];
    for (let at = start; at < end; at++) {
      const column = indices ? indices[at] : at - start;
      this.#slopes[column] += slope * data[at];
      this.#sums[column] += curvature * data[at];
      this.#squares[column] += curvature * data[at] ** 2;
    }
    this.#interceptSlope += slope;
    this.#interceptCurvature += curvature;
  }

  /** At the weights `w`, whose ½‖w‖² is part of the objective. */
  greatestGain(w: Float64Array, hasIntercept: boolean): number {
    let greatest = hasIntercept ? this.#interceptSlope ** 2 / (2 * (1 + this.#interceptCurvature)) : 0;
    for (let column = 0; column < w.length; column++) {
      const mean = hasIntercept ? this.#sums[column] / this.#interceptCurvature : 0;
      const slope = w[column] + this.#slopes[column] - mean * this.#interceptSlope;
      // The difference keeps none of the squares' last digits.
      const curvature = 1 + Math.max(1e-15 * this.#squares[column], this.#squares[column] - mean * this.#sums[column]);
      greatest = Math.max(greatest, slope ** 2 / (2 * curvature));
    }
    return greatest;
  }
}
