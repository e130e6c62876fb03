import { dot, sum } from '../../base/vectors.ts';
import type { Tally } from '../five-rows/cuts.ts';
import { cutsOf, rounderOf } from '../five-rows/cuts.ts';
import { FIVE } from '../five-rows/owners.ts';
import { rounded } from '../five-rows/rounding.ts';

/** A column of up to this many values can have a knot at each. One of more is cut into so many bins. */
const [FEW_VALUES, BINS] = [48, 24];

/** A value, and the weight of the rows below it. */
type Knot = [value: number, rank: number];
type Ends = [low: number, high: number];

function midRanks({ weights }: Tally): Float64Array {
  let below = 0;
  return weights.map((weight) => {
    below += weight;
    return below - weight / 2;
  });
}

/** The column's own values: at even steps of rank, and at both sides of any that many rows share. */
function exactKnots({ values }: Tally, ranks: Float64Array): Knot[] {
  const stepOf = (at: number): number =>
    Math.floor(((ranks[at] - ranks[0]) / (ranks[ranks.length - 1] - ranks[0])) * BINS);
  const isKept = (at: number): boolean =>
    values.length <= FEW_VALUES || values[at] === 0 || stepOf(at) !== stepOf(at - 1) || stepOf(at) !== stepOf(at + 1);
  return [...values.keys()].filter(isKept).map((at) => [values[at], ranks[at]]);
}

/** The edges of bins of five different rows or more, and any shared value that makes up most of its bin. */
function sharedKnots(tally: Tally, [low, high]: Ends): Knot[] {
  const { values, holders, weights } = tally;
  const inner: Knot[] = [];
  let [at, below, wasShared, edge] = [0, 0, true, Number.NEGATIVE_INFINITY];
  for (const cut of [...cutsOf(tally, values.length <= FEW_VALUES ? FEW_VALUES : BINS), Number.POSITIVE_INFINITY]) {
    let [weight, heaviest] = [0, at];
    for (; values[at] <= cut; at++) {
      weight += weights[at];
      if (weights[at] > weights[heaviest]) heaviest = at;
    }
    const isShared = holders[heaviest] >= FIVE && weights[heaviest] > weight / 2;
    if (!(isShared && wasShared)) inner.push([edge, below]);
    if (isShared) inner.push([values[heaviest], below + weight / 2]);
    [below, wasShared, edge] = [below + weight, isShared, cut];
  }
  const endAt = (end: number, rank: number): Knot => inner.find(([value]) => value === end) ?? [end, rank];
  const knots = [endAt(low, 0), ...inner.filter(([value]) => value > low && value < high), endAt(high, below)];
  if (knots.length < 3) return knots;

  // An outlier would squeeze the other rows of the outer bin, so its inner half is taken to be as wide as the next bin.
  const round = rounderOf(tally);
  const halfway = ([[end, endRank], [last, rank], [next]]: Knot[]): Knot[] => {
    const width = last - next;
    if (holders[values.indexOf(end)] >= FIVE || !((end - last) / width > 3)) return [];
    const [from, to] = Float64Array.of(last + 0.8 * width, last + 1.2 * width).sort();
    return [[round(from, to), (rank + endRank) / 2]];
  };
  return [knots[0], ...halfway(knots), ...knots.slice(1, -1), ...halfway(knots.toReversed()), knots[knots.length - 1]];
}

/** A function that standardises the `values`. With `isRounded` it does not show what any one row adds to them. */
function standardiser(values: Float64Array, { weights, holders }: Tally, isRounded = false): (value: number) => number {
  // In units of the range, in which no square overflows.
  const [first, span] = [values[0], values[values.length - 1] - values[0]];
  const shares = values.map((value) => (value - first) / span);
  const centre = dot(shares, weights) / sum(weights);
  const squares = shares.map((share) => (share - centre) ** 2);
  const spread = Math.sqrt(dot(squares, weights) / sum(weights)) || 1;
  if (!isRounded) return (value) => ((value - first) / span - centre) / spread;
  // How far the outermost row moves the mean, and the deviation.
  const outermost = Math.max(centre, 1 - centre);
  const pull = outermost / sum(holders);
  const mean = rounded(first + centre * span, pull * span);
  const deviation = rounded(spread * span, Math.min(spread / 2, (pull * outermost) / (2 * spread)) * span);
  return (value) => (value - mean) / deviation;
}

/**
 * A broken line from a column's values to their ranks from 0 to 1; or with `blends`, to the mean of the standardised
 * value and the standardised rank. Given its `ends`, it keeps the rule of five rows.
 */
export function lineThrough(tally: Tally, blends: boolean, ends?: Ends): [knots: number[], levels: number[]] {
  const { values } = tally;
  // Two values end as far apart as two categories do.
  if (blends && values.length === 2) return [ends ?? [...values], [0, Math.SQRT2]];
  const ranks = midRanks(tally);
  const knots = (ends ? sharedKnots(tally, ends) : exactKnots(tally, ranks)).filter(
    ([value], at, all) => value !== all[at - 1]?.[0],
  );
  const [[, least], [, most]] = [knots[0], knots[knots.length - 1]];
  const [ofValue, ofRank] = [standardiser(values, tally, ends !== undefined), standardiser(ranks, tally)];
  return [
    knots.map(([value]) => value),
    knots.map(([value, rank]) => (blends ? (ofValue(value) + ofRank(rank)) / 2 : (rank - least) / (most - least))),
  ];
}
