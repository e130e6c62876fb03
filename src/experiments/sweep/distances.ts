import { InputError } from '../../base/errors.ts';
import { range } from '../../base/vectors.ts';
import type { Submatrix } from '../../compute/cholesky.ts';
import { padded, type Work } from '../../compute/job.ts';
import type { Workspace } from '../../compute/workspace.ts';
import { addRow } from '../../data/matrix.ts';
import type { Matrix } from '../../data/types.ts';
import { BuiltInSource } from '../../kernel-machines/gram/built-in.ts';
import { chooseLayout, type Layout } from '../../kernel-machines/gram/layout.ts';
import { distancesTo } from '../../kernel-machines/gram/plain.ts';
import { loadRows, type RowStore } from '../../kernel-machines/gram/row-store.ts';
import type { KernelName } from '../../kernel-machines/spec.ts';

const DOT_PRODUCT = { kind: 'linear', gamma: 0, degree: 0, coef0: 0, offset: 0 } as const;

/** What δ multiplies: the distances to a fixed set of rows, as a kernel measures them. Euclidean ones come from ‖a‖² + ‖b‖² − 2a·b. */
export class Distances {
  readonly #workspace: Workspace;
  readonly #layout: Layout;
  readonly #centres: RowStore;
  readonly #matrix: Matrix;
  readonly #kernel: KernelName;

  constructor(workspace: Workspace, centres: Matrix, kernel: KernelName) {
    this.#matrix = centres;
    this.#kernel = kernel;
    this.#workspace = workspace;
    this.#layout = chooseLayout(centres, true);
    this.#centres = loadRows(workspace.heap, centres, range(centres.shape[0]), this.#layout, 'f64');
  }

  /** A line in the heap for each of `rows`, with a column for each centre. */
  *from(matrix: Matrix, rows: Int32Array): Work<Submatrix> {
    const { heap } = this.#workspace;
    const centres = this.#centres;
    const stride = padded(centres.count);
    const values = heap.reserve(Float64Array, rows.length * stride);
    if (this.#kernel === 'laplacian') {
      const dense = new Float64Array(matrix.shape[1]);
      for (const [line, row] of rows.entries()) {
        addRow(dense.fill(0), 1, matrix, row);
        distancesTo(this.#matrix, dense, true, values.subarray(line * stride, line * stride + centres.count));
        yield;
      }
      return { values, stride };
    }
    const mark = heap.mark();
    const store = loadRows(heap, matrix, rows, this.#layout, 'f64');
    const lines = range(rows.length);
    const source = new BuiltInSource(this.#workspace, DOT_PRODUCT, store, centres);
    yield* source.store(lines, range(centres.count), values, stride, lines);
    for (const line of lines) {
      toDistances(values.subarray(line * stride), store.norms[line], centres, this.#kernel === 'rbf');
      yield;
    }
    heap.release(mark);
    return { values, stride };
  }
}

function toDistances(dots: Float64Array, norm: number, { norms, count }: RowStore, isSquared: boolean): void {
  for (let j = 0; j < count; j++) {
    const both = norm + norms[j];
    if (!Number.isFinite(both)) throw new InputError("The distances between rows overflowed. Use `scale: 'minmax'`.");
    const squared = both - 2 * dots[j];
    // The root would magnify the rounding error between two equal rows, so that error counts as 0.
    if (squared > 64 * Number.EPSILON * both) dots[j] = isSquared ? squared : Math.sqrt(squared);
    else dots[j] = 0;
  }
}
