import { nonZeroPositions, range, sum } from '../../base/vectors.ts';
import type { Dataset } from '../dataset.ts';
import { selectFeatureRows } from '../features.ts';
import { equalRows } from '../splits/copies.ts';

// The rule of five rows: whatever a model stores about a column is shared by five different rows or more, or is an
// average over that many, or is rounded until it is nobody's own. This file says which rows are different.

export const FIVE = 5;
/** Fewer different rows than this cannot be split into two fives, so the rule does not hold for them. */
export const FEWEST_ROWS = 2 * FIVE;

export interface Owners {
  /** How many different rows each row stands for: 0 for a later copy or a weight of 0, and mostly 1. */
  readonly counts: Float64Array;
  /** The sum of `counts`. */
  readonly total: number;
  /** Each row's weight, with those of its later copies. */
  readonly weights: Float64Array;
  /** The rows of one group, who may be one person, count once for each value that they hold. */
  readonly groups?: Int32Array;
}

/** Equal rows are taken for chance where a distinct row would have this many equals by chance. Half is a full grid. */
const EQUALS_BY_CHANCE = 0.25;

/**
 * Copies count once, and so does a row of any weight. But where a few columns have a few values each, equal rows are
 * different rows, and a whole weight is as many. That is judged by the distinct rows alone, so that a weight of 2 stays
 * the same as a repeated row.
 */
export function ownersOf({ x, weights: given, groups }: Pick<Dataset, 'x' | 'weights' | 'groups'>): Owners {
  const [rows] = x.shape;
  const present = given ? nonZeroPositions(given) : range(rows);
  const { firsts, distinct, chance } = equalRows(present.length < rows ? selectFeatureRows(x, present) : x);
  const repeats = given?.map((weight) => (Number.isInteger(weight) ? weight : 1)) ?? new Float64Array(rows).fill(1);
  const areCopies =
    sum(repeats) > distinct.length && distinct.length >= FIVE && chance() * distinct.length < EQUALS_BY_CHANCE;
  const [counts, weights] = [new Float64Array(rows), new Float64Array(rows)];
  for (let at = 0; at < present.length; at++) {
    const row = present[at];
    const owner = areCopies ? present[firsts[at]] : row;
    counts[owner] = areCopies ? 1 : repeats[row];
    weights[owner] += given ? given[row] : 1;
  }
  // A handful of groups are sites or batches, and no persons.
  return { counts, total: sum(counts), weights, ...(groups && new Set(groups).size >= FEWEST_ROWS && { groups }) };
}

const known = new WeakMap<Dataset, Owners>();

/** Undefined where the rule does not hold: in a very small table, a study that follows a paper, and a run that began without it. */
export function protectedOwners(data: Dataset): Owners | undefined {
  if (data.asPublished || data.isExact) return undefined;
  const owners = known.get(data) ?? ownersOf(data);
  known.set(data, owners);
  return owners.total < FEWEST_ROWS ? undefined : owners;
}

/** Adds up the different rows that hold each of `size` values, where `codes` has each row's value or −1. */
export function holdersOf(
  codes: Int32Array,
  size: number,
  { counts, groups }: Pick<Owners, 'counts' | 'groups'>,
): Float64Array {
  const holders = new Float64Array(size);
  const seen = new Set<number>();
  for (let row = 0; row < codes.length; row++) {
    const code = codes[row];
    if (code < 0 || counts[row] === 0) continue;
    if (!groups) holders[code] += counts[row];
    else if (seen.size < seen.add(groups[row] * size + code).size) holders[code]++;
  }
  return holders;
}
