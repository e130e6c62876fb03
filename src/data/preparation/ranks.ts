import { shuffled } from '../../base/random.ts';
import { addScaled, dot, range, scaled, sum } from '../../base/vectors.ts';
import { isSparse } from '../matrix.ts';
import type { ColumnSummary } from '../statistics.ts';
import type { DenseMatrix, Matrix } from '../types.ts';

/** For some columns, a broken line from their values to their mid-ranks, which is flat beyond its ends. */
export interface Ranks {
  /** Ascending. Column `columns[i]` has the knots from `starts[i]` up to `starts[i + 1]`. */
  readonly columns: Int32Array;
  readonly starts: Int32Array;
  readonly knots: Float64Array;
  readonly levels: Float64Array;
}

const MOST_KNOTS = 48;
/** A column is judged, and ranked, by up to this many of its values. */
const SAMPLED = 1024;
/** The memory for all columns' samples, in values. */
const ALL_SAMPLES = 2 ** 24;

/** The line of `ranks` with that number. */
export function rankOf({ starts, knots, levels }: Ranks, line: number, value: number): number {
  let [low, high] = [starts[line], starts[line + 1] - 1];
  if (value <= knots[low]) return levels[low];
  if (value >= knots[high]) return levels[high];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (knots[middle] <= value) low = middle;
    else high = middle;
  }
  return levels[low] + ((value - knots[low]) / (knots[high] - knots[low])) * (levels[high] - levels[low]);
}

/** Whether the distinct values between their 10th and 90th percentiles span under a quarter of the range. */
function isSqueezed(values: ArrayLike<number>): boolean {
  const last = values.length - 1;
  const range = values[last] - values[0];
  if (last < 3) return last === 2 && 16 * Math.min(values[1] - values[0], values[2] - values[1]) < range;
  return 4 * (values[Math.floor(0.9 * last)] - values[Math.ceil(0.1 * last)]) < range;
}

/**
 * For each column, a random sample of its values other than its base: 0 in sparse rows, and else its least.
 * A mostly empty column thus has as many as a full one. `seen` is the weight of the rows that were gone through for it.
 */
function sample(
  matrix: DenseMatrix | Matrix,
  { min, max }: ColumnSummary,
  weights?: Float64Array,
): { values: number[][]; masses: number[][]; seen: Float64Array } {
  const [rows, width] = matrix.shape;
  const most = Math.max(64, Math.min(SAMPLED, Math.floor(ALL_SAMPLES / width)));
  const [values, masses]: number[][][] = [[], []];
  const seen = new Float64Array(width);
  let [total, open] = [0, range(width).filter((column) => min[column] < max[column])];
  const take = (column: number, value: number, weight: number): void => {
    values[column] ??= [];
    masses[column] ??= [];
    masses[column].push(weight);
    if (values[column].push(value) === most) seen[column] = total;
  };
  const order = rows > most ? shuffled(rows, 0) : range(rows);
  for (let at = 0; at < rows && open.length > 0; at++) {
    const row = order[at];
    const weight = weights ? weights[row] : 1;
    if (weight === 0) continue;
    total += weight;
    if (isSparse(matrix)) {
      for (let k = matrix.indptr[row]; k < matrix.indptr[row + 1]; k++) {
        if (matrix.data[k] !== 0 && seen[matrix.indices[k]] === 0) take(matrix.indices[k], matrix.data[k], weight);
      }
      continue;
    }
    for (let k = 0; k < open.length; k++) {
      const column = open[k];
      if (matrix.data[row * width + column] !== min[column] && seen[column] === 0)
        take(column, matrix.data[row * width + column], weight);
    }
    if (at % 256 === 255) open = open.filter((column) => seen[column] === 0);
  }
  return { values, masses, seen: seen.map((weight) => weight || total) };
}

/** Two values end as far apart as two categories do. */
function blended(distinct: Float64Array, levels: Float64Array, masses: Map<number, number>): Float64Array {
  if (distinct.length === 2) return Float64Array.of(0, Math.SQRT2);
  const shares = distinct.map((value) => masses.get(value) ?? 0);
  const standardised = (values: Float64Array): Float64Array => {
    const mean = dot(values, shares) / sum(shares);
    const deviation =
      Math.sqrt(
        dot(
          values.map((value) => (value - mean) ** 2),
          shares,
        ) / sum(shares),
      ) || 1;
    return values.map((value) => (value - mean) / deviation);
  };
  const spread = distinct.map((value) => (value - distinct[0]) / (distinct[distinct.length - 1] - distinct[0]));
  return scaled(addScaled(standardised(spread), 1, standardised(levels)), 0.5);
}

/** Knots at even steps of rank, and at both sides of any value that many rows share. */
function lineThrough(
  distinct: Float64Array,
  masses: Map<number, number>,
  blends: boolean,
): [knots: number[], levels: number[]] {
  let below = 0;
  const ranks = distinct.map((value) => {
    const mass = masses.get(value) ?? 0;
    below += mass;
    return below - mass / 2;
  });
  const levels = ranks.map((rank) => (rank - ranks[0]) / (ranks[ranks.length - 1] - ranks[0]));
  const stepOf = (at: number): number => Math.floor((levels[at] * MOST_KNOTS) / 2);
  const isKept = (at: number): boolean =>
    distinct.length <= MOST_KNOTS ||
    distinct[at] === 0 ||
    stepOf(at) !== stepOf(at - 1) ||
    stepOf(at) !== stepOf(at + 1);
  const kept = [...distinct.keys()].filter(isKept);
  const heights = blends ? blended(distinct, levels, masses) : levels;
  return [kept.map((at) => distinct[at]), kept.map((at) => heights[at])];
}

/** Lines for the columns that an outlier or a long tail would squeeze, or with `blends` for all. In sparse rows 0 stays 0. */
export function fitRanks(
  matrix: DenseMatrix | Matrix,
  summary: ColumnSummary,
  weights: Float64Array | undefined,
  blends: boolean,
): Ranks | undefined {
  const { min, max } = summary;
  const { values, masses, seen } = sample(matrix, summary, weights);
  const [columns, starts, knots, levels]: number[][] = [[], [0], [], []];
  values.forEach((own, column) => {
    const base = isSparse(matrix) ? 0 : min[column];
    const baseMass = seen[column] - masses[column].reduce((a, b) => a + b);
    const sorted = Float64Array.from([
      ...own,
      min[column],
      max[column],
      baseMass > 1e-9 * seen[column] ? base : min[column],
    ]).sort();
    const distinct = sorted.filter((value, at) => value !== sorted[at - 1]);
    if (!blends && !isSqueezed(distinct)) return;
    const byValue = new Map([[base, Math.max(0, baseMass)]]);
    for (const [at, value] of own.entries()) byValue.set(value, (byValue.get(value) ?? 0) + masses[column][at]);
    const [ownKnots, ownLevels] = lineThrough(distinct, byValue, blends);
    const line = {
      columns: Int32Array.of(0),
      starts: Int32Array.of(0, ownKnots.length),
      knots: Float64Array.from(ownKnots),
      levels: Float64Array.from(ownLevels),
    };
    const origin = isSparse(matrix) ? rankOf(line, 0, 0) : 0;
    columns.push(column);
    starts.push(knots.push(...ownKnots));
    levels.push(...ownLevels.map((level) => level - origin));
  });
  if (columns.length === 0) return undefined;
  return {
    columns: Int32Array.from(columns),
    starts: Int32Array.from(starts),
    knots: Float64Array.from(knots),
    levels: Float64Array.from(levels),
  };
}
