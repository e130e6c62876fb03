import { addScaled, dot, largest, range, sum } from '../base/vectors.ts';
import { FEWEST_ROWS, FIVE, ownersOf } from '../data/five-rows/owners.ts';
import { rounded } from '../data/five-rows/rounding.ts';
import { storableSummary } from '../data/five-rows/summary.ts';
import { columnVariances, summarizeColumns } from '../data/statistics.ts';
import type { DenseMatrix } from '../data/types.ts';

// A profile says how some numbers were distributed, coarsely enough to hold no row: each signal has its mean, its
// deviation, and the share of the rows at or below a few cuts.

/** In deviations from the mean. */
export const CUTS: readonly number[] = [-1.5, -0.8, -0.35, 0, 0.35, 0.8, 1.5];
/** The deviation of a signal that is always 0. */
const TINY = 1e-300;
export const PROFILE_LENGTH = 2 + CUTS.length;

export interface Profile {
  rows: number;
  /** `PROFILE_LENGTH` numbers for each signal. */
  figures: Float64Array;
}

/** A row for each example, and a column for each signal. */
export type Signals = DenseMatrix<Float64Array>;

/** For each signal, the share of the rows at or below each of the cuts that `figures` sets, once they are moved by so many deviations. */
function sharesAt(
  figures: Float64Array,
  { data, shape: [rows, width] }: Signals,
  weights?: Float64Array,
  move = 0,
): Float64Array {
  const shares = new Float64Array(width * PROFILE_LENGTH);
  const unit = 1 / (weights ? sum(weights) : rows);
  for (let row = 0, at = 0; row < rows; row++) {
    const weight = unit * (weights ? weights[row] : 1);
    for (let from = 0; from < shares.length; from += PROFILE_LENGTH) {
      // The nudge keeps a value that equals the mean on one side, however that was rounded.
      const z = (data[at++] - figures[from]) / figures[from + 1] - 1e-3 - move;
      const cut =
        Number(z > CUTS[0]) +
        Number(z > CUTS[1]) +
        Number(z > CUTS[2]) +
        Number(z > 0) +
        Number(z > CUTS[4]) +
        Number(z > CUTS[5]) +
        Number(z > CUTS[6]);
      if (cut < CUTS.length) shares[from + 2 + cut] += weight;
    }
  }
  for (let from = 0; from < shares.length; from += PROFILE_LENGTH)
    for (let at = from + 3; at < from + PROFILE_LENGTH; at++) shares[at] += shares[at - 1];
  return shares;
}

/** How many equal rows these weights are worth, as Kish counts. */
const rowsWorth = (rows: number, weights?: Float64Array): number =>
  weights ? sum(weights) ** 2 / dot(weights, weights) : rows;

/** The deviation only places the cuts, so it is rounded past what one row adds to it. The shares are rounded to five different rows. */
export function profileOf(signals: Signals, weights?: Float64Array): Profile {
  const exact = summarizeColumns(signals, weights);
  const variances = columnVariances(signals, exact.mean, weights);
  const owners = ownersOf({ x: signals, weights });
  const { mean } = owners.total < FEWEST_ROWS ? exact : storableSummary(signals, exact, owners);
  const figures = new Float64Array(mean.length * PROFILE_LENGTH);
  for (const [signal, centre] of mean.entries()) {
    const deviation = Math.min(Math.max(Math.sqrt(variances[signal]), 1e-9 * Math.abs(centre), TINY), Number.MAX_VALUE);
    figures.set([centre, rounded(deviation, deviation / 2)], signal * PROFILE_LENGTH);
  }
  const steps = Math.max(2, Math.floor(owners.total / FIVE));
  const shares = sharesAt(figures, signals, weights).map((share) => Math.round(share * steps + 1e-7) / steps);
  return { rows: rowsWorth(signals.shape[0], weights), figures: addScaled(figures, 1, shares) };
}

export interface Distances {
  /** For each signal, the greatest difference between the two shares at any cut, from 0 to 1. */
  values: Float64Array;
  /** The distance that chance alone exceeds for one signal with no more than that probability. */
  limitAt(chance: number): number;
}

/** Kolmogorov and Smirnov's distance on the profile's cuts, so that their bound holds. Moving by `slack` deviations counts for nothing. */
export function distancesFrom(
  { rows, figures }: Profile,
  signals: Signals,
  weights?: Float64Array,
  slack = 0,
): Distances {
  const [least, most] = [-slack, slack].map((move) => sharesAt(figures, signals, weights, move));
  const differences = figures.map((share, at) => Math.max(0, least[at] - share, share - most[at]));
  const values = Float64Array.from(range(signals.shape[1]), (signal) =>
    largest(differences.subarray(signal * PROFILE_LENGTH + 2, (signal + 1) * PROFILE_LENGTH)),
  );
  const spread = 1 / rows + 1 / rowsWorth(signals.shape[0], weights);
  return { values, limitAt: (chance) => Math.sqrt((Math.log(2 / chance) * spread) / 2) };
}
