import { deriveSeed } from '../base/random.ts';
import { batchesOf, nonZeroPositions, pick, range } from '../base/vectors.ts';
import type { Work } from '../compute/job.ts';
import { padded } from '../compute/job.ts';
import type { Workspace } from '../compute/workspace.ts';
import { addRow, dotRow, isSparse, selectMatrixRows } from '../data/matrix.ts';
import { columnVariances, summarizeColumns, totalVariance } from '../data/statistics.ts';
import type { Matrix } from '../data/types.ts';
import type { KernelSource } from './gram/source.ts';

/** Of a row, and of its three nearest. They are uneven so that neighbours do not all give one point. */
const SHARES = [0.4, 0.22, 0.2, 0.18];
/** Neighbours are sought among up to this many rows. */
const MOST_CANDIDATES = 8192;
const BATCH_ROWS = 256;

/** One number a row, which is the same for rows that differ only by rounding. */
function signaturesOf(matrix: Matrix, unit: number): Float64Array {
  const direction = Float64Array.from(range(matrix.shape[1]), (k) => 1 + deriveSeed(k) / 2 ** 32);
  return Float64Array.from(range(matrix.shape[0]), (row) => Math.round((1e9 * dotRow(matrix, row, direction)) / unit));
}

/** The places of the greatest values, but for `own`, which comes first. */
function nearest(values: Float64Array, own: number): number[] {
  const found = [own];
  values[own] = Number.POSITIVE_INFINITY;
  for (let j = 0, least = -0.5; j < values.length; j++) {
    if (values[j] <= least || j === own) continue;
    let at = Math.min(found.length, SHARES.length - 1);
    for (; values[found[at - 1]] < values[j]; at--) found[at] = found[at - 1];
    found[at] = j;
    if (found.length === SHARES.length) least = values[found[SHARES.length - 1]];
  }
  return found;
}

/** A point for each list of rows, in the rows' own form. */
export function blend(matrix: Matrix, lists: number[][]): Matrix {
  const width = matrix.shape[1];
  const shape = [lists.length, width] as const;
  const addBlend = (point: Float64Array, rows: number[]): void => {
    const total = rows.reduce((all, _, rank) => all + SHARES[rank], 0);
    for (const [rank, row] of rows.entries()) addRow(point, SHARES[rank] / total, matrix, row);
  };
  if (!isSparse(matrix)) {
    const data = new Float64Array(lists.length * width);
    for (const [at, rows] of lists.entries()) addBlend(data.subarray(at * width), rows);
    return { data, shape };
  }
  const point = new Float64Array(width);
  const [data, indices, indptr]: number[][] = [[], [], [0]];
  for (const rows of lists) {
    addBlend(point.fill(0), rows);
    for (const column of nonZeroPositions(point)) {
      indices.push(column);
      data.push(point[column]);
    }
    indptr.push(data.length);
  }
  return { data: Float64Array.from(data), indices: Int32Array.from(indices), indptr: Int32Array.from(indptr), shape };
}

/** A blend of unrelated values has about half their deviation. Stretching further would turn the points of a tiny table back into its rows. */
const MOST_STRETCH = 2;

/** Blending draws the points in, most of all along columns that count for little in a distance. This gives each column the variance that it has in `rows`. */
function restoreSpread(points: Matrix, rows: Matrix): void {
  const { mean } = summarizeColumns(points);
  const [own, wanted] = [columnVariances(points, mean), columnVariances(rows, mean)];
  const factors = own.map((variance, k) =>
    variance > 1e-12 * wanted[k] ? Math.min(MOST_STRETCH, Math.sqrt(wanted[k] / variance)) : 1,
  );
  const { data } = points;
  for (let at = 0, k = 0; at < data.length; at++, k = at % mean.length)
    data[at] = mean[k] + factors[k] * (data[at] - mean[k]);
}

export interface Blending {
  /** The rows, in the order in which they get a point. */
  order: Int32Array;
  most: number;
  /** Values among some rows that are not negative, and greater for nearer ones. */
  nearness(rows: Matrix): KernelSource;
}

export interface Blended {
  points: Matrix;
  /** The row that has the greatest share in each. */
  anchors: Int32Array;
  /** Whether every different row has had its turn. */
  isAll: boolean;
}

/** Points that each blend one row with its nearest. None equals a row that occurs fewer than four times. */
export function* blendedPoints(workspace: Workspace, x: Matrix, blending: Blending): Work<Blended> {
  const unit = Math.sqrt(totalVariance(x)) || 1;
  const signatures = signaturesOf(x, unit);
  const counts = new Map<number, number>();
  const distinct = blending.order.filter(
    (row) => counts.set(signatures[row], (counts.get(signatures[row]) ?? 0) + 1).get(signatures[row]) === 1,
  );
  const isRareRow = (signature: number): boolean => (counts.get(signature) ?? SHARES.length) < SHARES.length;
  const candidates = selectMatrixRows(x, distinct.subarray(0, Math.max(blending.most, MOST_CANDIDATES)));
  const [size] = candidates.shape;
  const count = Math.min(blending.most, size);

  const source = blending.nearness(candidates);
  const stride = padded(size);
  const values = workspace.heap.reserve(Float64Array, BATCH_ROWS * stride);
  const lists: number[][] = [];
  for (const batch of batchesOf(count, BATCH_ROWS)) {
    yield* source.store(batch, range(size), values, stride, range(batch.length));
    for (const [at, row] of batch.entries()) {
      const isRare = isRareRow(signatures[distinct[row]]);
      lists.push(isRare ? nearest(values.subarray(at * stride, at * stride + size), row) : [row]);
    }
  }
  const points = blend(candidates, lists);
  if (!isSparse(points)) restoreSpread(points, selectMatrixRows(candidates, range(count)));
  const own = signaturesOf(points, unit);
  const kept = range(count).filter((point) => ![-1, 0, 1].some((slack) => isRareRow(own[point] + slack)));
  return { points: selectMatrixRows(points, kept), anchors: pick(distinct, kept), isAll: count === distinct.length };
}
