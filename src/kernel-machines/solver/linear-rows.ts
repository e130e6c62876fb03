import { nonZeroPositions } from '../../base/vectors.ts';
import { addProduct, type Submatrix } from '../../compute/cholesky.ts';
import type { Heap } from '../../compute/heap.ts';
import type { Work } from '../../compute/job.ts';
import { job } from '../../compute/job.ts';
import type { Workspace } from '../../compute/workspace.ts';
import type { RowStore } from '../gram/row-store.ts';
import type { RowProducts } from './smoothed-newton.ts';

/** How many values are gone through between pauses. */
const PAUSE_EVERY = 2e6;
const CHUNK_VALUES = 2 ** 16;
const TRANSPOSED_ROWS = 256;

/** The rows of a linear problem, in double precision, each followed by a constant feature that is not stored. */
export class LinearRows implements RowProducts {
  readonly store: RowStore;
  /** 1 for a penalized intercept, else 0. */
  readonly constant: number;
  /** The length of a weight vector: the constant feature's weight comes last. */
  readonly width: number;
  readonly #values: Float64Array;
  readonly #heap: Heap;

  constructor(heap: Heap, store: RowStore, constant: number) {
    this.#heap = heap;
    this.store = store;
    this.constant = constant;
    this.width = store.width + 1;
    this.#values = store.values as Float64Array;
  }

  /** The mean number of stored values in a row. */
  get rowLength(): number {
    return this.#values.length / this.store.count;
  }

  /** w·xᵢ for each row. */
  *dots(w: Float64Array): Work<Float64Array> {
    const { values, features, starts, width, count } = this.store;
    const heap = this.#heap;
    const mark = heap.mark();
    const [weights, out] = [heap.copy(Float64Array, w), heap.zeros(Float64Array, count)];
    const chunkRows = Math.ceil(CHUNK_VALUES / (this.rowLength + 1));
    const fields = {
      values,
      features,
      starts,
      width,
      count,
      weights,
      offset: this.constant * w[width],
      out,
      chunkRows,
    };
    if (w.some((weight) => weight !== 0))
      yield job('row_dots', 'f64', fields, Math.ceil(count / chunkRows), 30 * values.length);
    heap.release(mark);
    return out.slice();
  }

  /** w += Σ coefficients[i]·xᵢ */
  *addTo(w: Float64Array, coefficients: Float64Array): Work<Float64Array> {
    yield* this.#inBatches((first, end) => {
      for (let i = first; i < end; i++) if (coefficients[i] !== 0) this.addRow(w, 0, 1, i, coefficients[i]);
    });
    return w;
  }

  /** target[start + step·k] += scale · (feature k of row i) */
  addRow(target: Float64Array, start: number, step: number, i: number, scale: number): void {
    const { features, starts, width } = this.store;
    const values = this.#values;
    if (features && starts) {
      for (let at = starts[i], end = starts[i + 1]; at < end; at++)
        target[start + step * features[at]] += scale * values[at];
    } else {
      for (let k = 0, from = i * width; k < width; k++) target[start + step * k] += scale * values[from + k];
    }
    target[start + step * width] += scale * this.constant;
  }

  /** Adds Σ weights[i]·xᵢxᵢᵀ to the lower triangle of `out`, which lies in the heap. */
  *addScatter(workspace: Workspace, weights: Float64Array, out: Submatrix): Work {
    const rows = nonZeroPositions(weights);
    if (this.#sparseScatterCost < this.width ** 2) {
      for (let first = 0; first < rows.length; first += TRANSPOSED_ROWS) {
        for (const i of rows.subarray(first, first + TRANSPOSED_ROWS)) this.#addSquare(i, weights[i], out);
        yield;
      }
      return;
    }
    // An odd number of cache lines, so that a row's features do not all compete for one set of the cache.
    const stride = TRANSPOSED_ROWS + 8;
    const mark = workspace.heap.mark();
    const transposed = {
      values: workspace.heap.reserve(Float64Array, this.width * stride),
      stride,
    };
    const square = { out, left: transposed, right: transposed, rows: this.width, columns: this.width, lowerOnly: true };
    for (let first = 0; first < rows.length; first += TRANSPOSED_ROWS) {
      const count = Math.min(TRANSPOSED_ROWS, rows.length - first);
      transposed.values.fill(0);
      for (let i = 0; i < count; i++) {
        this.addRow(transposed.values, i, stride, rows[first + i], Math.sqrt(weights[rows[first + i]]));
      }
      yield* addProduct(workspace, { ...square, width: count });
    }
    workspace.heap.release(mark);
  }

  /** What `addScatter` costs, in multiply-adds. */
  get scatterCost(): number {
    return this.store.count * (Math.min(this.#sparseScatterCost, this.width ** 2) + 40 * this.rowLength);
  }

  get #sparseScatterCost(): number {
    return this.store.starts ? 50 * this.rowLength ** 2 : Number.POSITIVE_INFINITY;
  }

  #addSquare(i: number, weight: number, { values: out, stride }: Submatrix): void {
    const { features, starts } = this.store as Required<RowStore>;
    const values = this.#values;
    for (let at = starts[i]; at < starts[i + 1]; at++) {
      const line = features[at] * stride;
      const scale = weight * values[at];
      for (let other = starts[i]; other <= at; other++) out[line + features[other]] += scale * values[other];
    }
    if (this.constant !== 0) this.addRow(out, this.store.width * stride, 1, i, weight * this.constant);
  }

  *#inBatches(visit: (first: number, end: number) => void): Work {
    const batch = Math.ceil(PAUSE_EVERY / (this.rowLength + 1));
    for (let first = 0; first < this.store.count; first += batch) {
      visit(first, Math.min(this.store.count, first + batch));
      yield;
    }
  }
}
