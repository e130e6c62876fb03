import { dot, pick, range, scaled, sum } from '../../base/vectors.ts';
import type { Precision } from '../../compute/job.ts';
import type { Workspace } from '../../compute/workspace.ts';
import { selectMatrixRows } from '../../data/matrix.ts';
import { BuiltInSource, layoutFor } from '../gram/built-in.ts';
import type { RowStore } from '../gram/row-store.ts';
import { loadRows } from '../gram/row-store.ts';
import type { Dense, KernelMetric } from './kernel-sum.ts';
import { kernelOfMetric } from './kernel-sum.ts';

/** Rows to fit by least squares. */
export interface Examples {
  x: Dense;
  /** For each output, a target a row: ±1 for a class, or the standardised value. */
  targets: Float64Array[];
  /** Their mean is 1. */
  weights: Float64Array;
  /** 0 for a row that is a copy of an earlier one. */
  counts: Float64Array;
}

export function selectExamples({ x, targets, weights, counts }: Examples, rows: Int32Array): Examples {
  const own = pick(weights, rows);
  return {
    x: selectMatrixRows(x, rows) as Dense,
    targets: targets.map((values) => pick(values, rows)),
    weights: scaled(own, own.length / sum(own)),
    counts: pick(counts, rows),
  };
}

/** Each output's weighted mean, and its targets less that. */
export function centred({ targets, weights }: Examples): { means: Float64Array; residuals: Float64Array[] } {
  const means = Float64Array.from(targets, (values) => dot(values, weights) / weights.length);
  return { means, residuals: targets.map((values, output) => values.map((value) => value - means[output])) };
}

/** Kernel values between two lists of transformed rows, which it puts in the heap. */
export function sourceOf(
  workspace: Workspace,
  metric: KernelMetric,
  rows: Dense,
  columns: Dense = rows,
  precision: Precision = 'f64',
): BuiltInSource {
  const kernel = kernelOfMetric(metric);
  // In single precision, a small Euclidean distance is lost unless it comes from the differences themselves.
  const layout =
    precision === 'f32' && metric.kernel === 'exponential'
      ? { sparse: false, byDifferences: true }
      : layoutFor(rows, kernel);
  const load = (matrix: Dense): RowStore => loadRows(workspace.heap, matrix, range(matrix.shape[0]), layout, precision);
  const store = load(rows);
  return new BuiltInSource(workspace, kernel, store, columns === rows ? store : load(columns));
}
