import { isIndex } from '../base/checks.ts';
import type { CodedColumn } from '../data/preparation/coded.ts';
import { codedShapes } from '../data/preparation/coded.ts';
import type { Preparation } from '../data/preparation/shape.ts';
import type { Views } from '../data/preparation/views.ts';
import { countAtMost } from '../margin/order.ts';
import { ArrayReader } from './array-reader.ts';
import type { StoredModel } from './stored.ts';
import { demand } from './stored.ts';

/** Sorts rows into bins: by a coded column, or without one by the answer. Numbers have `cuts`, and a category is its own bin. */
export interface Binning {
  column?: number;
  cuts?: readonly number[];
}

/** Multiplies a row's size by its bin's factor. The first is for gaps, and a bin without one counts as 1. */
export interface SizeTerm extends Binning {
  factors: readonly number[];
}

/** How large a regression's errors usually are, row by row. */
export interface Sizes {
  /** With it, errors are measured in log(label + `shift`), and so grow with the answer. */
  shift?: number;
  /** A row's size is the product of these. */
  terms: readonly SizeTerm[];
}

/** How far labels lie from a regression's answers. */
export interface Spread extends Sizes {
  /** Whether no training label was negative, so that no interval reaches below 0. */
  isAmount: boolean;
  /** They part the answers into bands, each with tails of its own. */
  bands: readonly number[];
  /** Ascending: the shares of the rows that an interval may miss. */
  misses: Float64Array;
  /** For each band and then each of those shares, where an interval starts and ends, in sizes. */
  ends: Float64Array;
}

/** A value's bin is 1 or more, and a gap's is 0. */
const binOf = (cuts: readonly number[], value: number): number =>
  Number.isNaN(value) ? 0 : 1 + countAtMost(cuts, value);

export function binsOf(
  { column, cuts = [] }: Binning,
  answers: Float64Array,
  coded: () => readonly CodedColumn[],
): Int32Array {
  const [own, bins] = [column === undefined ? undefined : coded()[column], new Int32Array(answers.length)];
  if (own?.kind === 'codes') return own.codes.map((code) => code + 1);
  for (let row = 0; row < bins.length; row++)
    bins[row] = binOf(cuts, own?.kind === 'numbers' ? own.values[own.offset + row * own.stride] : answers[row]);
  return bins;
}

/** An answer of 0 or less has no logarithm where nothing is added, and is then taken to be this. */
const TINY = 1e-300;

export const measured = (shift: number | undefined, value: number): number =>
  shift === undefined ? value : Math.log(Math.max(TINY, Math.max(0, value) + shift));

/** The widest share of misses that is no more than 1 − `coverage`, by its place; −1 if there is none. */
export const placeOfCoverage = ({ misses }: Spread, coverage: number): number =>
  countAtMost(misses, 1 - coverage + 1e-9 / (misses.length + 1)) - 1;

export function intervalsOf(spread: Spread, place: number, answers: Float64Array, rows: Views): [number, number][] {
  if (answers.length === 0) return [];
  const { shift, terms, isAmount, bands, misses, ends } = spread;
  const sizes = new Float64Array(answers.length).fill(1);
  for (const term of terms)
    for (const [row, bin] of binsOf(term, answers, () => rows.coded).entries()) sizes[row] *= term.factors[bin] ?? 1;
  return Array.from(answers, (answer, row) => {
    const at = 2 * (countAtMost(bands, answer) * misses.length + place);
    const [low, high] = [ends[at], ends[at + 1]].map((end) => {
      const reached = measured(shift, answer) + end * sizes[row];
      return shift === undefined ? reached : Math.exp(Math.min(700, reached)) - shift;
    });
    // Under a long tail, a narrow interval could lie wholly below the expected value.
    const [least, most] = [Math.min(low, answer), Math.max(high, answer)];
    return isAmount ? [Math.max(0, least), Math.max(0, most)] : [least, most];
  });
}

export function storeSpread({ misses, ends, ...head }: Spread, name: string): StoredModel {
  return { head, arrays: { [`${name}Misses`]: misses, [`${name}Ends`]: ends } };
}

export function restoreSpread(
  head: unknown,
  name: string,
  arrays: StoredModel['arrays'],
  preparation: Preparation,
): Spread {
  const { shift, terms, isAmount, bands } = Object(head);
  const areNumbers = (list: unknown): boolean => Array.isArray(list) && list.every(Number.isFinite);
  const isTerm = ({ column, cuts = [], factors }: SizeTerm): boolean =>
    areNumbers(cuts) &&
    areNumbers(factors) &&
    (column === undefined || isIndex(column, codedShapes(preparation).length));
  demand(
    areNumbers([shift ?? 0]) &&
      typeof isAmount === 'boolean' &&
      areNumbers(bands) &&
      Array.isArray(terms) &&
      terms.every((term) => isTerm(Object(term))),
    'it does not say how wide its intervals are',
  );
  const read = new ArrayReader(arrays);
  const misses = read.numbers(`${name}Misses`, arrays[`${name}Misses`]?.length || 1);
  const ends = read.numbers(`${name}Ends`, 2 * misses.length * (bands.length + 1));
  return { shift, terms, isAmount, bands, misses, ends };
}
