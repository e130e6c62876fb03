import { sum } from '../../base/vectors.ts';
import type { Dataset } from '../dataset.ts';
import type { Owners } from '../five-rows/owners.ts';
import { protectedOwners } from '../five-rows/owners.ts';
import { storableSummary } from '../five-rows/summary.ts';
import { isSparse } from '../matrix.ts';
import type { ColumnSummary } from '../statistics.ts';
import { columnVariances, summarizeColumns } from '../statistics.ts';
import type { DenseMatrix, Matrix } from '../types.ts';
import type { Ranks } from './ranks.ts';
import { fitRanks, rankOf } from './ranks.ts';

export const SCALES = ['robust', 'blend', 'minmax', 'standard', 'none'] as const;

/**
 * `minmax` maps each training column to 0..1, and `standard` to mean 0 and deviation 1. `robust` is `minmax`, but a column
 * with an outlier or a long tail gets its ranks, and one that never varied is ignored.
 * `blend` is the mean of the standardised value and its standardised rank. Only number columns are scaled.
 */
export type Scale = 'robust' | 'blend' | 'minmax' | 'standard' | 'none';

/** Each array has one number for each input column. */
export interface Scaling {
  /** A number becomes (value − shift) / divisor, unless it is ranked. Absent: 0 and 1. An infinite divisor gives a column no say. */
  readonly shift?: Float64Array;
  readonly divisor?: Float64Array;
  /** The training means, which stand in for missing numbers. Absent for sparse input: 0. */
  readonly fill?: Float64Array;
  readonly ranks?: Ranks;
  /** The training range, rounded but under `minmax` and `standard`, for noticing rows in other units. The two are equal where any value is to be expected. */
  readonly low?: Float64Array;
  readonly high?: Float64Array;
}

/** Values this close, relative to their size, differ only by rounding. */
const ROUNDING = 1e-12;

/** `minmax` and `standard` are exact by definition. The others keep the rule of five rows. */
export const isExact = (scale: Scale): boolean => scale === 'minmax' || scale === 'standard';

interface Summaries {
  exact: ColumnSummary;
  /** Where the rule holds: whose the rows are, and what may be stored in place of `exact`. */
  owners?: Owners;
  stored?: ColumnSummary;
}

function summariesOf(matrix: DenseMatrix | Matrix, weights: Float64Array | undefined, owners?: Owners): Summaries {
  const exact = summarizeColumns(matrix, weights);
  const { min, max } = exact;
  const stored = owners && storableSummary(matrix, exact, owners);
  for (let j = 0; j < min.length; j++) {
    if (max[j] - min[j] > ROUNDING * Math.abs(max[j])) continue;
    max[j] = min[j];
    if (stored) stored.min[j] = stored.max[j] = stored.mean[j];
  }
  return { exact, owners, stored };
}

/** Every row for itself. */
function plainOwners(rows: number, weights: Float64Array = new Float64Array(rows).fill(1)): Owners {
  const counts = weights.map(Math.sign);
  return { counts, total: sum(counts), weights };
}

function scalingOf(
  matrix: DenseMatrix | Matrix,
  scale: Scale,
  weights: Float64Array | undefined,
  { exact, owners, stored }: Summaries,
): Scaling {
  const { min, max, mean } = stored ?? exact;
  const ofDense = isSparse(matrix) ? undefined : { fill: mean, low: min, high: max };
  if (scale === 'none') return { ...ofDense };
  const isRanked = !isExact(scale);
  const divisor =
    scale === 'standard' ? columnVariances(matrix, mean, weights).map(Math.sqrt) : max.map((top, j) => top - min[j]);
  for (let j = 0; j < divisor.length; j++) {
    if (max[j] === min[j] || divisor[j] === 0) divisor[j] = isRanked ? Number.POSITIVE_INFINITY : 1;
    else if (divisor[j] === Number.POSITIVE_INFINITY) divisor[j] = Number.NaN;
  }
  const ranks = isRanked
    ? fitRanks(matrix, exact, owners ?? plainOwners(matrix.shape[0], weights), scale === 'blend', stored)
    : undefined;
  return { ...ofDense, shift: ofDense && (scale === 'standard' ? mean : min).slice(), divisor, ranks };
}

const ownersUnder = (scale: Scale, data: Dataset): Owners | undefined =>
  isExact(scale) ? undefined : protectedOwners(data);

/** `matrix` has the rows of `data`. */
export function fitScaling(matrix: DenseMatrix | Matrix, scale: Scale, data: Dataset): Scaling {
  return scalingOf(matrix, scale, data.weights, summariesOf(matrix, data.weights, ownersUnder(scale, data)));
}

/** For one column of `data`. Missing values take the mean first, so the scale is that of the column which the solver sees. */
export function fitColumnScaling(values: Float64Array, scale: Scale, data: Dataset): Scaling {
  const column = { data: values, shape: [values.length, 1] as const };
  if (!values.includes(Number.NaN)) return fitScaling(column, scale, data);
  const owners = ownersUnder(scale, data);
  const present = (each?: Float64Array): Float64Array =>
    values.map((value, row) => (Number.isNaN(value) ? 0 : (each?.[row] ?? 1)));
  const counts = present(owners?.counts);
  const { exact, stored } = summariesOf(
    column,
    present(data.weights),
    owners && { ...owners, counts, total: sum(counts) },
  );
  const [fill] = (stored ?? exact).mean;
  const filled = { ...column, data: values.map((value) => (Number.isNaN(value) ? fill : value)) };
  return !owners ? fitScaling(filled, scale, data) : scalingOf(filled, scale, data.weights, { exact, owners, stored });
}

/** One scaling from those of single columns. A column that has none is left as it is. */
export function joinedScaling(parts: readonly (Scaling | undefined)[], scale: Scale): Scaling {
  const each = (name: Exclude<keyof Scaling, 'ranks'>, otherwise = 0): Float64Array =>
    Float64Array.from(parts, (part) => part?.[name]?.[0] ?? otherwise);
  const ranked = [...parts.keys()].filter((column) => parts[column]?.ranks);
  const lines = ranked.map((column) => parts[column]?.ranks as Ranks);
  const starts = new Int32Array(lines.length + 1);
  for (const [at, { knots }] of lines.entries()) starts[at + 1] = starts[at] + knots.length;
  const [knots, levels] = (['knots', 'levels'] as const).map((name) =>
    Float64Array.from(lines.flatMap((line) => [...line[name]])),
  );
  return {
    ...(scale !== 'none' && { shift: each('shift'), divisor: each('divisor', 1) }),
    fill: each('fill'),
    low: each('low'),
    high: each('high'),
    ranks: lines.length > 0 ? { columns: Int32Array.from(ranked), starts, knots, levels } : undefined,
  };
}

const lines = new WeakMap<Ranks, Int32Array>();

/** For each column up to the last ranked one, its line, or −1. */
export function linesOf(ranks: Ranks): Int32Array {
  let own = lines.get(ranks);
  if (own) return own;
  own = new Int32Array(ranks.columns[ranks.columns.length - 1] + 1).fill(-1);
  for (const [line, column] of ranks.columns.entries()) own[column] = line;
  lines.set(ranks, own);
  return own;
}

/** What scaling does to the values of one column. */
export function scalerOf({ shift, divisor, ranks }: Scaling, column: number): (value: number) => number {
  const line = (ranks && linesOf(ranks)[column]) ?? -1;
  if (ranks && line >= 0) return (value) => rankOf(ranks, line, value);
  const [origin, unit] = [shift?.[column] ?? 0, divisor?.[column] ?? 1];
  return (value) => (value - origin) / unit;
}
