import { InputError } from '../../base/errors.ts';
import { range } from '../../base/vectors.ts';
import { blockAt, cholesky, type Submatrix, solveLower, solveUpper } from '../../compute/cholesky.ts';
import { padded, type Work } from '../../compute/job.ts';
import type { Workspace } from '../../compute/workspace.ts';
import { selectMatrixRows } from '../../data/matrix.ts';
import type { Matrix } from '../../data/types.ts';
import { BuiltInSource, layoutFor } from './built-in.ts';
import { customSource, isBuiltIn, type Kernel } from './of-spec.ts';
import { denseStore, loadRows, type RowStore } from './row-store.ts';
import type { KernelSource } from './source.ts';

/** Rows mapped to φ(x) = L⁻¹·k(landmarks, x), where L·Lᵀ is the landmarks' kernel matrix: φ(a)·φ(b) approximates k(a, b). */
export interface LandmarkFeatures {
  store: RowStore;
  /** The coefficients of the landmarks that give the same scores as the weights `w` on φ. */
  coefficientsOf(w: Float64Array): Float64Array;
  /** Turns kernel values against the landmarks into φ, in place. */
  featuresOf(values: Float64Array): Float64Array;
}

/** Makes the matrix of equal or nearly equal landmarks positive definite. */
const JITTER = 1e-9;

export function landmarkSource(workspace: Workspace, kernel: Kernel, rows: Matrix, columns: Matrix): KernelSource {
  if (kernel.kind === 'custom') return customSource(kernel.value, 0, rows, columns);
  if (!isBuiltIn(kernel)) throw new InputError('A precomputed kernel cannot be approximated by some of its rows.');
  const layout = layoutFor(rows.shape[0] < columns.shape[0] ? columns : rows, kernel);
  const load = (matrix: Matrix): RowStore => loadRows(workspace.heap, matrix, range(matrix.shape[0]), layout, 'f64');
  return new BuiltInSource(workspace, kernel, load(rows), load(columns));
}

/** Nyström's map of some `rows` of a matrix, onto landmarks. It takes 8 · rows · landmarks bytes of the heap. */
export function* landmarkFeatures(
  workspace: Workspace,
  kernel: Kernel,
  matrix: Matrix,
  landmarks: Matrix,
  rows: Int32Array,
): Work<LandmarkFeatures> {
  const { heap } = workspace;
  const [count] = landmarks.shape;
  const stride = padded(count);
  const tall: Submatrix = { values: heap.reserve(Float64Array, (count + rows.length) * stride), stride };
  const features = blockAt(tall, count, 0).values;
  const mark = heap.mark();
  yield* landmarkSource(workspace, kernel, landmarks, landmarks).storeSquare(range(count), tall.values);
  yield* landmarkSource(workspace, kernel, selectMatrixRows(matrix, rows), landmarks).store(
    range(rows.length),
    range(count),
    features,
    stride,
    range(rows.length),
  );
  heap.release(mark);
  for (let i = 0; i < count; i++) tall.values[i * stride + i] = tall.values[i * stride + i] * (1 + JITTER) || 1;
  if (!(yield* cholesky(workspace, tall, count, rows.length))) {
    throw new InputError(
      "The kernel is not positive definite on these rows, so it cannot be approximated. Use `kernel: 'rbf'`.",
    );
  }
  return {
    store: denseStore(heap.reserve(Float64Array, rows.length), features),
    featuresOf: (values) => solveLower(tall, values),
    coefficientsOf: (w) => solveUpper(tall, w.slice(0, count)),
  };
}
