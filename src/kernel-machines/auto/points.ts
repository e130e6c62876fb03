import { deriveSeed, shuffled } from '../../base/random.ts';
import { dot, range } from '../../base/vectors.ts';
import type { Work } from '../../compute/job.ts';
import { padded } from '../../compute/job.ts';
import type { Workspace } from '../../compute/workspace.ts';
import { addRow, selectMatrixRows } from '../../data/matrix.ts';
import { columnVariances, summarizeColumns } from '../../data/statistics.ts';
import type { Matrix } from '../../data/types.ts';
import { sourceOf } from './examples.ts';
import type { Dense, KernelMetric } from './members.ts';
import { stretched } from './members.ts';

/** Of a row, and of its three nearest. They are uneven so that neighbours do not all give one point. */
const SHARES = [0.4, 0.22, 0.2, 0.18];
/** Neighbours are sought among up to this many rows. */
const MOST_CANDIDATES = 8192;
const BATCH_ROWS = 256;

/** One number a row, which is the same for rows that differ only by rounding. */
function signaturesOf({ data, shape: [rows, width] }: Dense): Float64Array {
  const direction = Float64Array.from(range(width), (k) => 1 + deriveSeed(k) / 2 ** 32);
  return Float64Array.from(range(rows), (row) =>
    Math.round(1e9 * dot(direction, data.subarray(row * width, (row + 1) * width))),
  );
}

/** The places of the greatest values, but for `own`, which comes first. */
function nearest(values: Float64Array, own: number): number[] {
  const found: number[] = [];
  let least = -1;
  for (let j = 0; j < values.length; j++) {
    if (values[j] <= least || j === own) continue;
    found.splice(found.findLastIndex((other) => values[other] >= values[j]) + 1, 0, j);
    if (found.length === SHARES.length) found.pop();
    if (found.length === SHARES.length - 1) least = values[found[found.length - 1]];
  }
  return [own, ...found];
}

/** A blend of unrelated values has about half their deviation. Stretching further would turn the points of a tiny table back into its rows. */
const MOST_STRETCH = 2;

/** Blending draws the points in, most of all along columns that the metric ignores. This gives each column the variance that it has in `rows`. */
function restoreSpread(points: Dense, rows: Matrix): void {
  const { mean } = summarizeColumns(points);
  const [own, wanted] = [columnVariances(points, mean), columnVariances(rows, mean)];
  const factors = own.map((variance, k) =>
    variance > 1e-12 * wanted[k] ? Math.min(MOST_STRETCH, Math.sqrt(wanted[k] / variance)) : 1,
  );
  const { data } = points;
  for (let at = 0, k = 0; at < data.length; at++, k = at % mean.length)
    data[at] = mean[k] + factors[k] * (data[at] - mean[k]);
}

/**
 * Up to `most` points, each a blend of one row with its nearest by `metric`. None equals a row that occurs fewer than
 * four times. `isAll` says that every different row has had its turn.
 */
export function* blendedPoints(
  workspace: Workspace,
  x: Dense,
  metric: KernelMetric,
  most: number,
  seed: number,
): Work<{ points: Dense; isAll: boolean }> {
  const [rows, width] = x.shape;
  const signatures = signaturesOf(x);
  const counts = new Map<number, number>();
  const distinct = shuffled(rows, seed).filter(
    (row) => counts.set(signatures[row], (counts.get(signatures[row]) ?? 0) + 1).get(signatures[row]) === 1,
  );
  const candidates = selectMatrixRows(x, distinct.subarray(0, MOST_CANDIDATES)) as Dense;
  const [size] = candidates.shape;
  const count = Math.min(most, size);
  const source = sourceOf(workspace, metric, stretched(candidates, metric));
  const stride = padded(size);
  const values = workspace.heap.reserve(Float64Array, BATCH_ROWS * stride);
  const data = new Float64Array(count * width);
  for (let first = 0; first < count; first += BATCH_ROWS) {
    const slots = range(Math.min(BATCH_ROWS, count - first));
    yield* source.store(
      slots.map((at) => first + at),
      range(size),
      values,
      stride,
      slots,
    );
    for (const at of slots) {
      const point = data.subarray((first + at) * width, (first + at + 1) * width);
      const isCommon = (counts.get(signatures[distinct[first + at]]) as number) >= SHARES.length;
      const blended = isCommon ? [first + at] : nearest(values.subarray(at * stride, at * stride + size), first + at);
      const total = blended.reduce((all, _, rank) => all + SHARES[rank], 0);
      for (const [rank, row] of blended.entries()) addRow(point, SHARES[rank] / total, candidates, row);
    }
  }
  const points: Dense = { data, shape: [count, width] };
  restoreSpread(points, selectMatrixRows(candidates, range(count)));
  const own = signaturesOf(points);
  const isRareRow = (signature: number): boolean => (counts.get(signature) ?? SHARES.length) < SHARES.length;
  const kept = range(count).filter((point) => ![-1, 0, 1].some((slack) => isRareRow(own[point] + slack)));
  return { points: selectMatrixRows(points, kept) as Dense, isAll: count === distinct.length };
}
