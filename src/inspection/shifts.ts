import { describeValue } from '../base/messages.ts';
import { range, scaled, sum } from '../base/vectors.ts';
import { FIVE } from '../data/five-rows/owners.ts';
import type { Column } from '../data/table.ts';
import { cellText } from '../data/table.ts';
import { marginQuantile } from '../margin/order.ts';
import type { Aspect, Bins } from '../model/census.ts';
import { countsOf } from '../model/census.ts';

// Whether one aspect of a column has moved since its census, and how.

export interface Shift {
  /** About the share of the rows that have moved, from 0 to 1. */
  value: number;
  /** Whether that is more than chance explains, and enough to matter. */
  drifted: boolean;
}

export type Finding = Shift & { how: string };

/** With very many rows even a smaller shift would be beyond chance. */
export const LEAST_SHIFT = 0.05;

const percent = (share: number): string => `${Math.round(100 * share)}%`;
const brief = (value: number): number => Number(value.toPrecision(4));

/** −log of a bound on the chance of so large a χ² (Laurent and Massart). */
const surpriseOf = (chiSquare: number, freedom: number): number =>
  chiSquare <= freedom ? 0 : (Math.sqrt(2 * chiSquare - freedom) - Math.sqrt(freedom)) ** 2 / 4;

/** Pearson's two-sample χ². Bins of few rows are joined, and the old counts have the variance of their rounding too. */
function chiSquareOf(old: Float64Array, now: Float64Array): { chiSquare: number; freedom: number; noise: number } {
  const [oldRows, rows] = [sum(old), sum(now)];
  const found = { chiSquare: 0, freedom: 0, noise: 0 };
  let [was, is, joined] = [0, 0, 0];
  for (let bin = 0; bin < old.length; bin++) {
    [was, is, joined] = [was + old[bin], is + now[bin], joined + 1];
    const share = (was + is) / (oldRows + rows);
    if (share * Math.min(oldRows, rows) < 3) continue;
    const variance = share * (1 / oldRows + 1 / rows) + (2 * joined) / oldRows ** 2;
    found.chiSquare += (was / oldRows - is / rows) ** 2 / variance;
    found.freedom++;
    [was, is, joined] = [0, 0, 0];
  }
  // Half of the bins' mean absolute differences by chance.
  found.noise =
    sum(old.map((count, bin) => Math.sqrt(((count + now[bin]) / (oldRows + rows)) * (1 / oldRows + 1 / rows)))) /
    Math.sqrt(2 * Math.PI);
  return found;
}

const ORDERED = {
  values: (isHigher: boolean, cut: number) => [isHigher ? 'higher' : 'lower', `are above ${brief(cut)}`],
  length: (isHigher: boolean, cut: number) => [
    isHigher ? 'longer' : 'shorter',
    `have over ${Math.floor(cut)} characters`,
  ],
  familiarity: (isHigher: boolean) => [`${isHigher ? 'more' : 'less'} familiar words`],
};

/** The greatest of its shifts. `chance` is that of a false alarm. */
export function shiftOf(
  aspect: Aspect,
  { cuts, fives }: Bins,
  column: Column,
  chance: number,
  weights?: Float64Array,
): Finding {
  const [old, now] = [scaled(Float64Array.from(fives), FIVE), countsOf(aspect, cuts, weights)];
  const [oldRows, rows, bins] = [sum(old), sum(now), now.length - 2];
  if (oldRows === 0) return { value: 0, drifted: false, how: '' };
  const [was, is] = [scaled(old, 1 / oldRows), scaled(now, 1 / rows)];
  // Hoeffding's bound holds for one share, and Dvoretzky, Kiefer and Wolfowitz's for all the cuts at once.
  const surprise = Math.log(3 / chance);
  const limit = Math.max(
    LEAST_SHIFT,
    Math.sqrt(((surprise + Math.LN2) * (1 / oldRows + 1 / rows)) / 2) + FIVE / 2 / oldRows,
  );
  const ofShare = (from: number, to: number, what: string, lead?: string): Finding => {
    const value = Math.abs(to - from);
    return {
      value,
      drifted: value > limit,
      how: `${lead ? `${lead}: ` : ''}${percent(to)} ${what}, against ${percent(from)} before`,
    };
  };
  const unknown =
    aspect.name === 'values' ? 'lie far outside the training range' : 'are values that the model does not know';
  const findings = [ofShare(was[bins + 1], is[bins + 1], 'are missing'), ofShare(was[bins], is[bins], unknown)];
  if (aspect.name === 'values' && is[bins] > was[bins] && column.kind === 'number')
    findings[1].how += `; the median is now ${brief(marginQuantile(column.values.filter(Number.isFinite), 0.5))}`;

  if (aspect.name in ORDERED) {
    for (const [at, cut] of cuts.entries()) {
      const [from, to] = [was, is].map((shares) => sum(shares.subarray(at + 1, bins)));
      const [lead, what] = ORDERED[aspect.name as keyof typeof ORDERED](to > from, cut);
      const finding = ofShare(from, to, what, lead);
      findings.push(what ? finding : { ...finding, how: lead });
    }
  }
  const { chiSquare, freedom, noise } = chiSquareOf(old, now);
  const changes = is.map((share, bin) => share - was[bin]);
  const value = Math.max(0, sum(changes.map(Math.abs)) / 2 - noise);
  const risen = range(bins).reduce((best, bin) => (changes[bin] > changes[best] ? bin : best), 0);
  const example = aspect.name === 'categories' && cellText(column, Math.max(0, aspect.cells.indexOf(risen)));
  const how = example
    ? `other shares: ${describeValue(example)} has grown most`
    : aspect.name === 'vocabulary'
      ? 'other words'
      : 'another shape';
  const whole = { value, drifted: value > LEAST_SHIFT && surpriseOf(chiSquare, freedom) > surprise, how };
  // A plain account is preferred, as long as it tells most of the story.
  const plain = greatest(findings);
  return whole.drifted && (!plain.drifted || plain.value < 0.6 * value)
    ? whole
    : { ...plain, value: Math.max(plain.value, value) };
}

export const greatest = <Item extends Shift>(shifts: readonly Item[]): Item =>
  shifts.reduce((best, shift) =>
    Number(shift.drifted) + shift.value > Number(best.drifted) + best.value ? shift : best,
  );
