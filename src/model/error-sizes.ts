import { dot, pick, range, sum } from '../base/vectors.ts';
import { cutsOf, tallyOf } from '../data/five-rows/cuts.ts';
import { rounded } from '../data/five-rows/rounding.ts';
import type { CodedColumn } from '../data/preparation/coded.ts';
import { marginQuantile } from '../margin/order.ts';
import { areAmounts, gentleShift, leastShift } from './logarithms.ts';
import type { Binning, Sizes, SizeTerm } from './spread.ts';
import { binsOf, measured } from './spread.ts';

// Sizes are fitted to the errors' square roots, whose means neither a long tail nor an error of 0 upsets.

/** Labels, beside the answers of models that had not seen them. */
export interface HeldOutValues {
  values: Float64Array;
  answers: Float64Array;
  weights: Float64Array;
  /** How many different rows each stands for. */
  counts: Float64Array;
  coded: readonly CodedColumn[];
}

export interface FittedSizes extends Sizes {
  /** Each row's error over its size, which was fitted without it. */
  errors: Float64Array;
}

/** A bin with fewer different rows gets no factor of its own. */
const FEWEST_IN_BIN = 20;
const [MOST_BINS, MOST_COLUMNS, MOST_CATEGORIES, MOST_CELLS] = [8, 4, 200, 4e5];
/** Cuts are placed among about this many rows. */
const SAMPLED_ROWS = 1000;
/** The least that a term multiplies a size's square root by, and the factor below which answers count as nearly exact. */
const [LEAST_FACTOR, NEARLY_EXACT] = [0.15, 0.6];
const PARTS = 5;

interface Candidate extends Binning {
  bins: Int32Array;
  count: number;
}

export function cutsAmong(valueAt: (row: number) => number, counts: Float64Array, most: number): number[] {
  const stride = Math.ceil(counts.length / SAMPLED_ROWS);
  const rows = range(Math.ceil(counts.length / stride)).map((at) => at * stride);
  return most < 2
    ? []
    : [...cutsOf(tallyOf(Float64Array.from(rows, valueAt), { counts, weights: counts }, rows), most)];
}

/** The answer comes first, and then as many columns as are cheap to try. */
function candidatesOf({ answers, counts, coded }: HeldOutValues): Candidate[] {
  const most = Math.min(MOST_BINS, Math.floor(Math.sqrt(answers.length / 10)));
  const candidate = (binning: Binning, count: number): Candidate => ({
    ...binning,
    count,
    bins: binsOf(binning, answers, () => coded),
  });
  const ofNumbers = (valueAt: (row: number) => number, bins: number, column?: number): Candidate => {
    const cuts = cutsAmong(valueAt, counts, bins);
    return candidate({ column, cuts }, cuts.length + 2);
  };
  const ofColumns = coded.slice(0, MOST_CELLS / answers.length).flatMap((own, column) => {
    if (own.kind === 'numbers') return ofNumbers((row) => own.values[own.offset + row * own.stride], most, column);
    return own.kind === 'codes' && own.count <= MOST_CATEGORIES ? candidate({ column }, own.count + 1) : [];
  });
  return [ofNumbers((row) => answers[row], Math.ceil(1.5 * most)), ...ofColumns];
}

/**
 * The bins' means of `roots` over the mean of all, each shrunk towards 1 as far as chance explains their differences.
 * `evidence` is the χ² of those differences less its mean, in its deviations.
 */
function factorsOf(
  { bins, count }: Candidate,
  roots: Float64Array,
  weights: Float64Array,
  counts: Float64Array,
): { factors: Float64Array; evidence: number } {
  const [totals, shares, holders] = [0, 1, 2].map(() => new Float64Array(count));
  let squares = 0;
  for (let row = 0; row < bins.length; row++) {
    if (weights[row] === 0) continue;
    totals[bins[row]] += weights[row] * roots[row];
    shares[bins[row]] += weights[row];
    holders[bins[row]] += Math.min(1, counts[row]);
    squares += weights[row] * roots[row] ** 2;
  }
  const mean = sum(totals) / sum(shares);
  const noise = squares / sum(shares) / mean ** 2 - 1;
  const filled = range(count).filter((bin) => holders[bin] >= FEWEST_IN_BIN);
  const factors = new Float64Array(count).fill(1);
  if (filled.length < 2 || !(noise > 1e-9)) return { factors, evidence: 0 };
  const excessOf = (bin: number): number => totals[bin] / shares[bin] / mean - 1;
  const [freedom, chiSquare] = [
    filled.length - 1,
    filled.reduce((all, bin) => all + holders[bin] * excessOf(bin) ** 2, 0) / noise,
  ];
  const between = (noise * Math.max(0, chiSquare - freedom)) / sum(pick(holders, filled));
  for (const bin of filled)
    factors[bin] = Math.max(LEAST_FACTOR, 1 + (excessOf(bin) * between) / (between + noise / holders[bin]));
  return { factors, evidence: (chiSquare - freedom) / Math.sqrt(2 * freedom) };
}

function divide(roots: Float64Array, { bins }: Candidate, factors: Float64Array): Float64Array {
  for (let row = 0; row < roots.length; row++) roots[row] /= factors[bins[row]];
  return roots;
}

const errorsIn = (shift: number | undefined, { values, answers }: HeldOutValues): Float64Array =>
  values.map((value, row) => measured(shift, value) - measured(shift, answers[row]));

const rootsOf = (errors: Float64Array): Float64Array => errors.map((error) => Math.sqrt(Math.abs(error)));

/** Logarithms are taken where the labels are likelier so, if the errors' sizes are exponential and follow the answer. */
function shiftFor(rows: HeldOutValues, byAnswer: Candidate): number | undefined {
  const { values, answers, weights, counts } = rows;
  if (!areAmounts(values)) return undefined;
  const gentle = gentleShift(rows);
  const smallest = marginQuantile(values, 0);
  const least = leastShift(values) || (answers.some((answer) => answer < smallest / 10) ? gentle / 20 : 0);
  const costOf = (shift: number | undefined): number => {
    const roots = rootsOf(errorsIn(shift, rows));
    const { factors } = factorsOf(byAnswer, roots, weights, counts);
    const logSizes = values.map(
      (value, row) => 2 * Math.log(factors[byAnswer.bins[row]]) + (shift === undefined ? 0 : measured(shift, value)),
    );
    const sizes = divide(roots, byAnswer, factors).map((root) => root * root);
    return Math.log(dot(sizes, weights) / sum(weights)) + dot(logSizes, weights) / sum(weights);
  };
  const shifts = [undefined, gentle, least];
  const costs = shifts.map(costOf);
  return shifts[costs.indexOf(Math.min(...costs))];
}

/** Fits how large the errors are: by the answer, and by the few columns that clearly tell more. */
export function fitSizes(rows: HeldOutValues): FittedSizes {
  const { weights, counts } = rows;
  const [byAnswer, ...others] = candidatesOf(rows);
  const shift = shiftFor(rows, byAnswer);
  const errors = errorsIn(shift, rows);
  const [chosen, left] = [[byAnswer], rootsOf(errors)];
  const ofAnswer = factorsOf(byAnswer, left, weights, counts).factors;
  divide(left, byAnswer, ofAnswer);
  // Where answers are all but exact, as zeros can be, the errors' ratios are wild and tell nothing of the columns.
  const steady = (some: Float64Array): Float64Array =>
    some.map((weight, row) => (ofAnswer[byAnswer.bins[row]] < NEARLY_EXACT ? 0 : weight));
  const telling = steady(weights);
  // The best of many useless columns looks the better the more there are.
  const leastEvidence = 3 + Math.log(1 + others.length);
  while (chosen.length <= MOST_COLUMNS && others.length > 0) {
    const fits = others.map((other) => factorsOf(other, left, telling, counts));
    const best = fits.reduce((most, { evidence }, at) => (evidence > fits[most].evidence ? at : most), 0);
    if (fits[best].evidence < leastEvidence) break;
    divide(left, others[best], fits[best].factors);
    chosen.push(...others.splice(best, 1));
  }

  const fitOn = (some: Float64Array): { roots: Float64Array; all: Float64Array[] } => {
    const roots = rootsOf(errors);
    const all = chosen.map((candidate) => {
      const { factors } = factorsOf(candidate, roots, candidate === byAnswer ? some : steady(some), counts);
      divide(roots, candidate, factors);
      return factors;
    });
    return { roots, all };
  };
  const relative = new Float64Array(errors.length);
  for (let part = 0; part < PARTS; part++) {
    const { roots } = fitOn(weights.map((weight, row) => (row % PARTS === part ? 0 : weight)));
    for (let row = part; row < roots.length; row += PARTS) relative[row] = Math.sign(errors[row]) * roots[row] ** 2;
  }
  const terms = fitOn(weights).all.map(
    (factors, at): SizeTerm => ({
      column: chosen[at].column,
      cuts: chosen[at].cuts,
      factors: Array.from(factors, (factor) => rounded(factor ** 2, factor ** 2 / 50)),
    }),
  );
  return { shift, terms: terms.filter(({ factors }) => factors.some((factor) => factor !== 1)), errors: relative };
}
