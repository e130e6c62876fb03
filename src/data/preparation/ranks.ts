import { shuffled } from '../../base/random.ts';
import { pick, placeAmong, range } from '../../base/vectors.ts';
import type { Tally } from '../five-rows/cuts.ts';
import { tallyOf } from '../five-rows/cuts.ts';
import type { Owners } from '../five-rows/owners.ts';
import { isSparse } from '../matrix.ts';
import type { ColumnSummary } from '../statistics.ts';
import type { DenseMatrix, Matrix } from '../types.ts';
import { lineThrough } from './rank-line.ts';

/** For some columns, a broken line from their values to their mid-ranks, which is flat beyond its ends. */
export interface Ranks {
  /** Ascending. Column `columns[i]` has the knots from `starts[i]` up to `starts[i + 1]`. */
  readonly columns: Int32Array;
  readonly starts: Int32Array;
  readonly knots: Float64Array;
  readonly levels: Float64Array;
}

/** A column is judged, and ranked, by up to this many of its values. */
const SAMPLED = 1024;
/** The memory for all columns' samples, in values. */
const ALL_SAMPLES = 2 ** 24;

/** The line of `ranks` with that number. */
export function rankOf({ starts, knots, levels }: Omit<Ranks, 'columns'>, line: number, value: number): number {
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

function distinctOf(values: number[]): Float64Array {
  const sorted = new Float64Array(values).sort();
  let count = 0;
  for (let at = 0; at < sorted.length; at++)
    if (count === 0 || sorted[at] !== sorted[count - 1]) sorted[count++] = sorted[at];
  return sorted.subarray(0, count);
}

/** Whether the distinct values between their 10th and 90th percentiles span under a quarter of the range. */
function isSqueezed(values: ArrayLike<number>): boolean {
  const last = values.length - 1;
  const range = values[last] - values[0];
  if (last < 3) return last === 2 && 16 * Math.min(values[1] - values[0], values[2] - values[1]) < range;
  return 4 * (values[Math.floor(0.9 * last)] - values[Math.ceil(0.1 * last)]) < range;
}

/** Some of a column's values other than its base: 0 in sparse rows, and else its least. */
interface Sample {
  readonly values: number[];
  readonly rows: number[];
  /** The weight of the rows that had the base while it was drawn, and how many different ones they were. */
  baseWeight: number;
  baseCount: number;
}

/** A random sample for each column that varies. A mostly empty column has as many values as a full one. */
function samplesOf(matrix: DenseMatrix | Matrix, { min, max }: ColumnSummary, { counts, weights }: Owners): Sample[] {
  const [rows, width] = matrix.shape;
  const most = Math.max(64, Math.min(SAMPLED, Math.floor(ALL_SAMPLES / width)));
  const samples: Sample[] = [];
  const isFull = new Uint8Array(width);
  let [weight, count, open] = [0, 0, range(width).filter((column) => min[column] < max[column])];
  const close = (sample: Sample): void => {
    sample.baseWeight += weight;
    sample.baseCount += count;
  };
  const take = (column: number, value: number, row: number): void => {
    samples[column] ??= { values: [], rows: [], baseWeight: 0, baseCount: 0 };
    const sample = samples[column];
    sample.rows.push(row);
    sample.baseWeight -= weights[row];
    sample.baseCount -= counts[row];
    if (sample.values.push(value) < most) return;
    isFull[column] = 1;
    close(sample);
  };
  const order = rows > most ? shuffled(rows, 0) : range(rows);
  for (let at = 0; at < rows && open.length > 0; at++) {
    const row = order[at];
    if (counts[row] === 0) continue;
    weight += weights[row];
    count += counts[row];
    if (isSparse(matrix)) {
      for (let k = matrix.indptr[row]; k < matrix.indptr[row + 1]; k++) {
        if (matrix.data[k] !== 0 && !isFull[matrix.indices[k]]) take(matrix.indices[k], matrix.data[k], row);
      }
      continue;
    }
    for (let k = 0; k < open.length; k++) {
      const column = open[k];
      if (matrix.data[row * width + column] !== min[column] && !isFull[column])
        take(column, matrix.data[row * width + column], row);
    }
    if (at % 256 === 255) open = open.filter((column) => !isFull[column]);
  }
  samples.forEach((sample, column) => {
    if (!isFull[column]) close(sample);
  });
  return samples;
}

/** Of a sample and the `unsampled` values, which count as one row of no weight. */
function tallyWith({ values, rows }: Sample, unsampled: number[], { counts, weights, groups }: Owners): Tally {
  const padded = [...rows, ...unsampled.map(() => 0)];
  return tallyOf(new Float64Array(values.concat(unsampled)), {
    counts: pick(counts, padded).fill(1, rows.length),
    weights: pick(weights, padded).fill(0, rows.length),
    groups: groups && pick(groups, padded),
  });
}

/**
 * Lines for the columns that an outlier or a long tail would squeeze, or with `blends` for all. In sparse rows 0 stays 0.
 * With `stored`, the lines keep the rule of five rows, and end where that summary does.
 */
export function fitRanks(
  matrix: DenseMatrix | Matrix,
  summary: ColumnSummary,
  owners: Owners,
  blends: boolean,
  stored?: ColumnSummary,
): Ranks | undefined {
  const { min, max } = summary;
  const [columns, starts, knots, levels]: number[][] = [[], [0], [], []];
  samplesOf(matrix, summary, owners).forEach((sample, column) => {
    const { baseWeight, baseCount } = sample;
    const base = isSparse(matrix) ? 0 : min[column];
    const unsampled = [min[column], max[column], baseCount > 0 ? base : min[column]].filter(
      (value, at, all) => all.indexOf(value) === at && !sample.values.includes(value),
    );
    if (!blends && !isSqueezed(distinctOf(sample.values.concat(unsampled)))) return;
    const tally = tallyWith(sample, unsampled, owners);
    if (baseCount > 0) {
      const at = placeAmong(tally.values, base);
      tally.weights[at] = Math.max(0, baseWeight);
      // Many rows may be one group's, and a least value that is shared is stored as it is.
      if (base === 0 || base === (stored ?? summary).min[column]) tally.holders[at] = baseCount;
    }
    const [ownKnots, ownLevels] = lineThrough(tally, blends, stored && [stored.min[column], stored.max[column]]);
    const line = {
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
