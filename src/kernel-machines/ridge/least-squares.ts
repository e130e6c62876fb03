import { batchesOf, largest, pick, range } from '../../base/vectors.ts';
import { addProduct, blockAt, cholesky, solveUpper } from '../../compute/cholesky.ts';
import type { Work } from '../../compute/job.ts';
import { padded } from '../../compute/job.ts';
import type { Workspace } from '../../compute/workspace.ts';
import { selectMatrixRows } from '../../data/matrix.ts';
import { BuiltInSource, layoutFor } from '../gram/built-in.ts';
import { loadRows } from '../gram/row-store.ts';
import type { Examples } from './examples.ts';
import { centred, sourceOf } from './examples.ts';
import type { Dense, KernelMetric } from './kernel-sum.ts';
import { kernelOfMetric, transformed } from './kernel-sum.ts';

const BATCH_ROWS = 256;

/**
 * Least squares on landmarks Z that are not the rows: with A = K(X, Z), it solves (AᵀWA + ρ·K(Z, Z))·α = AᵀWy. The rows
 * pass through in batches, so time grows as they do, and memory does not. It gives a coefficient for each landmark and output.
 */
export function* fitOnLandmarks(
  workspace: Workspace,
  examples: Examples,
  landmarks: Dense,
  metric: KernelMetric,
  ridge: number,
  onShare: (share: number) => void,
): Work<Float64Array> {
  const { heap } = workspace;
  const { x, weights } = examples;
  const { residuals } = centred(examples);
  const [[rows], [count], outputs] = [x.shape, landmarks.shape, residuals.length];
  if (count === 0) return new Float64Array(0);
  const kernel = kernelOfMetric(metric);
  const z = transformed(landmarks, metric);
  const layout = layoutFor(z, kernel);
  const store = loadRows(heap, z, range(count), layout, 'f64');
  // The targets are further lines of Aᵀ, so one product gives both sides of the equations.
  const stride = padded(count);
  const normal = { values: heap.zeros(Float64Array, (count + outputs) * stride), stride };
  yield* workspace.scoped(new BuiltInSource(workspace, kernel, store, store).storeSquare(range(count), normal.values));
  for (let i = 0; i < count; i++) {
    for (let j = 0; j <= i; j++) normal.values[i * stride + j] *= ridge;
    // Landmarks may nearly coincide.
    normal.values[i * stride + i] += 1e-11 * rows + 1e-8;
  }
  const lines = { values: heap.reserve(Float64Array, (count + outputs) * BATCH_ROWS), stride: BATCH_ROWS };
  const isWeighted = weights.some((weight) => weight !== weights[0]);
  function* addBatch(batch: Int32Array): Work {
    const own = range(batch.length);
    const columns = loadRows(heap, transformed(selectMatrixRows(x, batch) as Dense, metric), own, layout, 'f64');
    yield* new BuiltInSource(workspace, kernel, store, columns).store(
      range(count),
      own,
      lines.values,
      BATCH_ROWS,
      range(count),
    );
    for (const [output, targets] of residuals.entries())
      lines.values.set(pick(targets, batch), (count + output) * BATCH_ROWS);
    const roots = pick(weights, batch).map(Math.sqrt);
    for (let line = 0; isWeighted && line < count + outputs; line++)
      for (let at = 0; at < roots.length; at++) lines.values[line * BATCH_ROWS + at] *= roots[at];
    yield* addProduct(workspace, {
      out: normal,
      left: lines,
      right: lines,
      rows: count + outputs,
      columns: count,
      width: batch.length,
      lowerOnly: true,
    });
  }
  for (const batch of batchesOf(rows, BATCH_ROWS)) {
    yield* workspace.scoped(addBatch(batch));
    onShare(batch[0] / rows);
  }
  if (!(yield* cholesky(workspace, normal, count, outputs)))
    throw new Error('The least-squares matrix is not positive definite.');
  const coefficients = new Float64Array(count * outputs);
  for (let output = 0; output < outputs; output++) {
    const alpha = solveUpper(normal, blockAt(normal, count + output, 0).values.slice(0, count));
    for (let landmark = 0; landmark < count; landmark++) coefficients[landmark * outputs + output] = alpha[landmark];
    yield;
  }
  return coefficients;
}

/**
 * About how much of a row's own kernel function the landmarks cannot express: the mean of 1 − k(row, nearest landmark).
 * Among the rows themselves that part absorbs noise, as a ridge does.
 */
export function* unexplainedShare(
  workspace: Workspace,
  sample: Dense,
  landmarks: Dense,
  metric: KernelMetric,
): Work<number> {
  const [[rows], [count]] = [sample.shape, landmarks.shape];
  if (count === 0) return 0;
  const stride = padded(count);
  const values = workspace.heap.reserve(Float64Array, rows * stride);
  yield* sourceOf(workspace, metric, transformed(sample, metric), transformed(landmarks, metric)).store(
    range(rows),
    range(count),
    values,
    stride,
    range(rows),
  );
  return (
    1 - range(rows).reduce((total, row) => total + largest(values.subarray(row * stride, (row + 1) * stride)), 0) / rows
  );
}
