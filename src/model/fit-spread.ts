import { pick, positionsByKey, range, sum } from '../base/vectors.ts';
import { rounded } from '../data/five-rows/rounding.ts';
import { countAtMost, quantileOfSorted } from '../margin/order.ts';
import { averagedQuantiles } from './averaged-quantiles.ts';
import type { HeldOutValues } from './error-sizes.ts';
import { cutsAmong, fitSizes } from './error-sizes.ts';
import { areAmounts } from './logarithms.ts';
import type { Spread } from './spread.ts';
import type { Values } from './targets.ts';
import type { TrainingSet } from './training-set.ts';

const MOST_ROWS = 10_000;
const [MOST_BANDS, FEWEST_IN_BAND] = [5, 100];
/** The tails of all the rows count in a band's as so many rows of its own. */
const POOLED_ROWS = 150;
const QUANTILES = 1000;
/** Of an interval's misses, the share that may lie below it. The even one is taken unless another is narrower at the usual coverage. */
const SHARES_BELOW = [0.5, 0.35, 0.65, 0.2, 0.8];
const [USUAL_MISS, FEWEST_IN_TAIL] = [0.1, 8];

/** Finer where few rows may be missed. */
const MISSES = [
  ...[1, 2, 5, 10, 15, 20, 25].map((count) => count / 1000),
  ...Array.from(range(27), (at) => (3 + at) / 100),
  ...Array.from(range(14), (at) => (6 + at) / 20),
];

/** The errors' quantile function. As in conformal prediction, it leans outwards by what few rows leave unknown. */
function tailsOf(errors: Float64Array, weights: Float64Array, counts: Float64Array): (share: number) => number {
  const quantiles = averagedQuantiles(errors, weights, counts, QUANTILES);
  return (share) => {
    const place = share + (share - 0.5) / errors.length;
    return quantileOfSorted(quantiles, Math.min(1, Math.max(0, (place * QUANTILES - 0.5) / (QUANTILES - 1))));
  };
}

export function spreadOf(rows: HeldOutValues, isAmount: boolean): Spread {
  const { answers, values, weights, counts } = rows;
  const { errors, shift, terms } = fitSizes(rows);
  const tailsAt = (some: ArrayLike<number>): ((share: number) => number) =>
    tailsOf(pick(errors, some), pick(weights, some), pick(counts, some));
  const all = range(answers.length);
  // Rows that are expected to be 0 mostly are, and say nothing of the other rows' errors.
  const little = sum(answers) / answers.length / 50;
  const hasZeros = isAmount && values.includes(0);
  const open = all.filter((row) => !(hasZeros && answers[row] <= little));
  const pooled = tailsAt(open.length < FEWEST_IN_BAND ? all : open);
  const bands = cutsAmong((row) => answers[row], counts, Math.min(MOST_BANDS, Math.floor(all.length / FEWEST_IN_BAND)));
  const members = positionsByKey(all.map((row) => countAtMost(bands, answers[row])));

  const fewest = 1 / (all.length + 1);
  const misses = Float64Array.from(MISSES.filter((miss) => miss >= fewest));
  const typical = shift === undefined ? (end: number): number => end : Math.exp;
  const widthOf = (below: number): number =>
    typical(pooled(1 - (1 - below) * USUAL_MISS)) - typical(pooled(below * USUAL_MISS));
  const below = SHARES_BELOW.filter(
    (share) => share === 0.5 || Math.min(share, 1 - share) * USUAL_MISS * all.length >= FEWEST_IN_TAIL,
  ).reduce((best, other) => (widthOf(other) < 0.98 * widthOf(best) ? other : best));
  const splits = [...misses].flatMap((miss) => [below * miss, 1 - (1 - below) * miss]);
  const ends = Array.from(range(bands.length + 1), (band) => {
    const own = members.get(band) ?? [];
    const [tails, trust] = [bands.length > 0 ? tailsAt(own) : pooled, own.length / (own.length + POOLED_ROWS)];
    const ofBand = splits.map((share) => {
      // Where a band's own rows rule the others' tail out, it counts as the nearest that they allow.
      const doubt = 2 * Math.sqrt((share * (1 - share)) / own.length);
      const [least, most] = [tails(share - doubt), tails(share + doubt)];
      return trust * tails(share) + (1 - trust) * Math.min(most, Math.max(least, pooled(share)));
    });
    // Each interval holds those of a smaller coverage.
    for (let at = ofBand.length - 3; at >= 0; at--)
      ofBand[at] = (at % 2 ? Math.max : Math.min)(ofBand[at], ofBand[at + 2]);
    return ofBand;
  }).flat();
  return {
    shift,
    terms,
    isAmount,
    bands,
    misses,
    ends: Float64Array.from(ends, (end) => rounded(end, Math.abs(end) / 200)),
  };
}

/** `answers` are for those rows of the set, from fits that had not seen them. */
export function fitSpread(set: TrainingSet<Values>, given: Int32Array, answers: Float64Array): Spread {
  const stride = Math.ceil(given.length / MOST_ROWS);
  const some = range(given.length).filter((at) => at % stride === 0);
  const rows = pick(given, some);
  const [values, weights, counts] = [set.values, set.weights, set.owners().counts].map((all) => pick(all, rows));
  const { coded } = set.views.select(rows);
  return spreadOf({ values, weights, counts, answers: pick(answers, some), coded }, areAmounts(set.values));
}
