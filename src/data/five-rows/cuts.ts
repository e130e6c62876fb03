import { pick, placeAmong, sum } from '../../base/vectors.ts';
import type { Owners } from './owners.ts';
import { FIVE, holdersOf } from './owners.ts';
import { roundBetween } from './rounding.ts';

/** The distinct values of a column, ascending. */
export interface Tally {
  readonly values: Float64Array;
  /** How many different rows hold each. */
  readonly holders: Float64Array;
  readonly weights: Float64Array;
}

type Counted = Omit<Owners, 'total'>;

const someOwners = ({ counts, weights, groups }: Counted, rows: ArrayLike<number>): Counted => ({
  counts: pick(counts, rows),
  weights: pick(weights, rows),
  groups: groups && pick(groups, rows),
});

/** `cells[i]` is the value of row `rows[i]`, or of row i; NaN is passed over. A random sample of the rows will do. */
export function tallyOf(cells: Float64Array, owners: Counted, rows?: ArrayLike<number>): Tally {
  const own = rows ? someOwners(owners, rows) : owners;
  const sorted = cells.filter((value, at) => own.counts[at] > 0 && !Number.isNaN(value)).sort();
  const values = sorted.filter((value, at) => value !== sorted[at - 1]);
  const [codes, weights] = [new Int32Array(cells.length), new Float64Array(values.length)];
  for (let at = 0; at < cells.length; at++) {
    codes[at] = placeAmong(values, cells[at]);
    if (codes[at] >= 0) weights[codes[at]] += own.weights[at];
  }
  return { values, holders: holdersOf(codes, values.length, own), weights };
}

/** Half of the last decimal place that the values use, which none of them ends in; 0 if they use more than six. */
function halfPlace(values: Float64Array): number {
  for (let unit = 1; unit <= 1e6; unit *= 10) {
    let at = 0;
    while (at < values.length && Math.round(values[at] * unit) / unit === values[at]) at++;
    if (at === values.length) return 0.5 / unit;
  }
  return 0;
}

/**
 * Gives a round number strictly between two others that is not in the tally. Where the column has few decimals, it
 * cannot be a value of the rows that were not sampled either.
 */
export function rounderOf({ values }: Tally): (low: number, high: number) => number {
  const half = halfPlace(values);
  const isOwn = (value: number): boolean => placeAmong(values, value) >= 0;
  return (low, high) => {
    const round = roundBetween(low, high, isOwn);
    const couldBeOwn = half > 0 && Math.abs(Math.round(round / half)) % 2 === 0;
    return couldBeOwn && round + half < high && !isOwn(round + half) ? round + half : round;
  };
}

/**
 * Cuts a column into at most `most` bins of about equal size, and of five different rows or more. The cuts ascend, and
 * are round numbers that no row has. A value at or below a cut lies left of it.
 */
export function cutsOf(tally: Tally, most: number): Float64Array {
  const { values, holders } = tally;
  const round = rounderOf(tally);
  const cuts: number[] = [];
  let left = sum(holders);
  for (let start = 0; cuts.length < most - 1; ) {
    const bins = most - cuts.length;
    const size = values.length - start <= bins ? FIVE : Math.max(FIVE, left / bins);
    // The bin may end with any value from `first` to `last`, and the roundest cut decides.
    let [first, held] = [start, holders[start]];
    while (first + 1 < values.length && (held < FIVE || (held < 0.9 * size && holders[first + 1] < size)))
      held += holders[++first];
    if (!(left - held >= FIVE)) break;
    let last = first;
    while (held + holders[last + 1] <= Math.min(1.1 * size + 2, left - FIVE)) held += holders[++last];
    const cut = round(values[first], values[last + 1]);
    cuts.push(cut);
    while (values[start] <= cut) left -= holders[start++];
  }
  return Float64Array.from(cuts);
}
