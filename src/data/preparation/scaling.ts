import { isSparse } from '../matrix.ts';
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
  /** The training range, for noticing rows in other units. The two are equal where any value is to be expected. */
  readonly low?: Float64Array;
  readonly high?: Float64Array;
}

/** Values this close, relative to their size, differ only by rounding. */
const ROUNDING = 1e-12;

export function fitScaling(matrix: DenseMatrix | Matrix, scale: Scale, weights: Float64Array | undefined): Scaling {
  const summary = summarizeColumns(matrix, weights);
  const { min, max, mean } = summary;
  for (let j = 0; j < min.length; j++) if (max[j] - min[j] <= ROUNDING * Math.abs(max[j])) max[j] = min[j];
  const ofDense = isSparse(matrix) ? undefined : { fill: mean, low: min, high: max };
  if (scale === 'none') return { ...ofDense };
  const isRanked = scale === 'robust' || scale === 'blend';
  const divisor =
    scale === 'standard' ? columnVariances(matrix, mean, weights).map(Math.sqrt) : max.map((top, j) => top - min[j]);
  for (let j = 0; j < divisor.length; j++) {
    if (max[j] === min[j] || divisor[j] === 0) divisor[j] = isRanked ? Number.POSITIVE_INFINITY : 1;
    else if (divisor[j] === Number.POSITIVE_INFINITY) divisor[j] = Number.NaN;
  }
  const ranks = isRanked ? fitRanks(matrix, summary, weights, scale === 'blend') : undefined;
  return { ...ofDense, shift: ofDense && (scale === 'standard' ? mean : min).slice(), divisor, ranks };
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
