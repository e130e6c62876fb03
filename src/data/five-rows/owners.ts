import { nonZeroPositions, sum } from '../../base/vectors.ts';
import type { Dataset } from '../dataset.ts';
import { selectFeatureRows } from '../features.ts';
import { chanceOfEquality } from '../splits/copies.ts';
import { equalRows } from '../splits/equal-rows.ts';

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

type Counted = Pick<Dataset, 'x' | 'weights' | 'groups'>;

const known = new WeakMap<Dataset['x'], { given?: Float64Array; groups?: Int32Array; owners: Owners }>();

const ones = new WeakMap<Dataset['x'], Float64Array>();

/** A 1 for each row. All who ask share them, so never write to them. */
export function unitWeights(x: Dataset['x']): Float64Array {
  if (!ones.has(x)) ones.set(x, new Float64Array(x.shape[0]).fill(1));
  return ones.get(x) as Float64Array;
}

/**
 * Copies count once, and so does a row of any weight. But where a few columns have a few values each, equal rows are
 * different rows, and a whole weight is as many. That is judged by the distinct rows alone, so that a weight of 2 stays
 * the same as a repeated row.
 */
export function ownersOf(data: Counted): Owners {
  const last = known.get(data.x);
  if (last && last.given === data.weights && last.groups === data.groups) return last.owners;
  const owners = findOwners(data);
  known.set(data.x, { given: data.weights, groups: data.groups, owners });
  return owners;
}

function findOwners({ x: all, weights: given, groups }: Counted): Owners {
  const [rows] = all.shape;
  const present = given?.includes(0) ? nonZeroPositions(given) : undefined;
  const x = present ? selectFeatureRows(all, present) : all;
  const { firsts, distinct } = equalRows(x);
  const repeats = given?.map((weight) => (Number.isInteger(weight) ? weight : 1)) ?? unitWeights(all);
  let [counts, weights] = [repeats, given ?? repeats];
  if (sum(repeats) > distinct && distinct >= FIVE && chanceOfEquality(x) * distinct < EQUALS_BY_CHANCE) {
    [counts, weights] = [new Float64Array(rows), new Float64Array(rows)];
    for (let at = 0; at < x.shape[0]; at++) {
      const first = firsts ? firsts[at] : at;
      const owner = present ? present[first] : first;
      counts[owner] = 1;
      weights[owner] += given ? given[present ? present[at] : at] : 1;
    }
  }
  // A handful of groups are sites or batches, and no persons.
  return { counts, total: sum(counts), weights, ...(groups && new Set(groups).size >= FEWEST_ROWS && { groups }) };
}

/** Undefined where the rule does not hold: in a very small table, a study that follows a paper, and a run that began without it. */
export function protectedOwners(data: Dataset): Owners | undefined {
  if (data.asPublished || data.isExact) return undefined;
  const owners = ownersOf(data);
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
