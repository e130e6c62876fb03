import { addScaled, nonZeroPositions, pick, range, sum } from '../../base/vectors.ts';
import type { Submatrix } from '../../compute/cholesky.ts';
import type { Work } from '../../compute/job.ts';
import { padded } from '../../compute/job.ts';
import type { Workspace } from '../../compute/workspace.ts';
import type { Matrix } from '../../data/types.ts';
import type { LandmarkFeatures } from '../gram/landmarks.ts';
import { landmarkFeatures, landmarkSource } from '../gram/landmarks.ts';
import type { Kernel } from '../gram/of-spec.ts';
import type { KernelSource } from '../gram/source.ts';
import { LinearRows } from './linear-rows.ts';
import type { RowProducts } from './smoothed-newton.ts';

const SCATTERED_ROWS = 4096;

/** The Nyström features of all the rows of a matrix, worked out whenever they are needed. Memory does not grow with the landmarks. */
export class LandmarkRows implements RowProducts {
  readonly width: number;
  readonly #workspace: Workspace;
  readonly #constant: number;
  readonly #map: LandmarkFeatures;
  readonly #landmarks: Int32Array;
  readonly #rows: Int32Array;
  readonly #fromRows: KernelSource;
  readonly #fromLandmarks: KernelSource;
  readonly #featuresOf: (rows: Int32Array) => Work<LandmarkFeatures>;

  /** `map` is that of these landmarks, for any rows. */
  constructor(
    workspace: Workspace,
    kernel: Kernel,
    matrix: Matrix,
    landmarks: Matrix,
    map: LandmarkFeatures,
    constant: number,
  ) {
    this.width = padded(landmarks.shape[0]) + 1;
    this.#workspace = workspace;
    this.#constant = constant;
    this.#map = map;
    this.#landmarks = range(landmarks.shape[0]);
    this.#rows = range(matrix.shape[0]);
    this.#fromRows = landmarkSource(workspace, kernel, matrix, landmarks);
    this.#fromLandmarks = landmarkSource(workspace, kernel, landmarks, matrix);
    this.#featuresOf = (rows) => landmarkFeatures(workspace, kernel, matrix, landmarks, rows);
  }

  dots(w: Float64Array): Work<Float64Array> {
    return this.#sums(
      this.#fromLandmarks,
      this.#landmarks,
      this.#rows,
      this.#map.coefficientsOf(w),
      this.#constant * w[this.width - 1],
    );
  }

  *addTo(w: Float64Array, coefficients: Float64Array): Work<Float64Array> {
    const rows = nonZeroPositions(coefficients);
    const sums = yield* this.#sums(this.#fromRows, rows, this.#landmarks, pick(coefficients, rows), 0);
    w[this.width - 1] += this.#constant * sum(coefficients);
    return addScaled(w, 1, this.#map.featuresOf(sums));
  }

  *addScatter(workspace: Workspace, weights: Float64Array, out: Submatrix): Work {
    const { heap } = workspace;
    const all = nonZeroPositions(weights);
    for (let first = 0; first < all.length; first += SCATTERED_ROWS) {
      const [rows, mark] = [all.subarray(first, first + SCATTERED_ROWS), heap.mark()];
      const { store } = yield* this.#featuresOf(rows);
      yield* new LinearRows(heap, store, this.#constant).addScatter(workspace, pick(weights, rows), out);
      heap.release(mark);
    }
  }

  *#sums(
    source: KernelSource,
    rows: Int32Array,
    columns: Int32Array,
    coefficients: Float64Array,
    offset: number,
  ): Work<Float64Array> {
    const { heap } = this.#workspace;
    const mark = heap.mark();
    const sums = heap.reserve(Float64Array, padded(columns.length)).fill(offset);
    yield* source.sum(rows, columns, coefficients, sums);
    heap.release(mark);
    return sums.slice(0, columns.length);
  }
}
