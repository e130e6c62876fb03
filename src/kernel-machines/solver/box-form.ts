import { dot } from '../../base/vectors.ts';
import { addProduct, blockAt, cholesky, type Submatrix } from '../../compute/cholesky.ts';
import { STRIP, type Work } from '../../compute/job.ts';
import type { Workspace } from '../../compute/workspace.ts';
import type { StoredGram } from '../gram/gram.ts';
import type { Problem, VarianceTerm } from './problem.ts';
import { ridgesOf } from './variance.ts';

/** Copies K + diag(d) into the first rows of `target`. */
export function copyWithDiagonal(gram: StoredGram, d: Float64Array, target: Float64Array): void {
  target.set(gram.values);
  for (let i = 0; i < gram.size; i++) target[i * gram.stride + i] += d[i];
}

/** Writes the lower triangle of (K + diag(d))⁻¹ = L⁻ᵀ·L⁻¹ to `out`. */
function* invert(workspace: Workspace, gram: StoredGram, d: Float64Array, out: Submatrix): Work<boolean> {
  const { size, stride } = gram;
  const tall = { values: workspace.heap.zeros(Float64Array, 2 * size * stride), stride };
  copyWithDiagonal(gram, d, tall.values);
  const triangle = blockAt(tall, size, 0);
  if (!(yield* cholesky(workspace, tall, size, 0, true))) return false;
  out.values.fill(0);
  // Row i of L⁻ᵀ is zero before column i, so a band of rows needs only the columns from its first on.
  for (let first = 0; first < size; first += 2 * STRIP) {
    const rows = Math.min(2 * STRIP, size - first);
    const [left, right] = [blockAt(triangle, first, first), blockAt(triangle, 0, first)];
    const shape = { rows, columns: first + rows, width: size - first };
    yield* addProduct(workspace, { out: blockAt(out, first, 0), left, right, ...shape });
  }
  return true;
}

function inverseToBoxKernel({ values, stride }: Submatrix, d: Float64Array, signs?: Float64Array): void {
  const size = d.length;
  const y = signs ?? new Float64Array(size);
  const solved = new Float64Array(size);
  for (let i = 0; i < size; i++) {
    let total = values[i * stride + i] * y[i];
    for (let j = 0; j < i; j++) {
      total += values[i * stride + j] * y[j];
      solved[j] += values[i * stride + j] * y[i];
    }
    solved[i] += total;
  }
  const scale = signs ? 1 / dot(y, solved) : 0;
  const h = solved.map((value, i) => y[i] - d[i] * value);
  for (let i = 0; i < size; i++) {
    for (let j = 0; j <= i; j++) {
      const entry = h[i] * h[j] * scale - d[i] * d[j] * values[i * stride + j];
      values[j * stride + i] = entry;
      values[i * stride + j] = entry;
    }
    values[i * stride + i] += d[i];
    values.fill(0, i * stride + size, (i + 1) * stride);
  }
}

/**
 * Eliminates u, at O(rows³). What remains is a problem without a variance term on another kernel, written to `out`:
 *
 *     G = D − D·A⁻¹·D + h·hᵀ / (yᵀA⁻¹y)      with  D = diag(ridgeᵢ),  A = K + D,  h = y − D·A⁻¹y
 *
 * The y are the term's signs; without them the last part is left out. The stronger the term, the easier that problem.
 * Returns false if A is not positive definite.
 */
export function* boxKernel(
  workspace: Workspace,
  gram: StoredGram,
  problem: Problem,
  variance: VarianceTerm,
  out: StoredGram,
): Work<boolean> {
  const d = ridgesOf(problem, variance);
  const block = { values: out.values as Float64Array, stride: out.stride };
  if (!(yield* workspace.scoped(invert(workspace, gram, d, block)))) return false;
  inverseToBoxKernel(block, d, variance.signs);
  out.readDiagonal();
  return true;
}
