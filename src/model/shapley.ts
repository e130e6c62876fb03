import { checkCells } from '../base/limits.ts';
import { deriveSeed, shuffled } from '../base/random.ts';
import { placeAmong, range } from '../base/vectors.ts';
import type { Matrix } from '../data/types.ts';

/** One reason, as what it adds to the features of the typical row. */
export interface Change {
  features: number[];
  amounts: number[];
}

/** About so many scores are worked out for a row of that width, and no fewer than two for each change. */
const scoresFor = (width: number): number => Math.min(600, 3e4 / Math.min(width, 300));
const MOST_ORDERS = 16;

/** Random orders of some changes, each followed by its reverse. */
export function ordersOf(changes: number, width: number, seed: number): Int32Array[] {
  const pairs = changes < 3 ? 1 : Math.max(1, Math.min(MOST_ORDERS / 2, Math.floor(scoresFor(width) / 2 / changes)));
  return Array.from(range(pairs), (pair) => shuffled(changes, deriveSeed(seed, pair))).flatMap((order) => [
    order,
    order.toReversed(),
  ]);
}

/** The rows on the way from `typical` as each order makes the changes one by one. `typical` itself comes first. */
export function waysOf(
  typical: Change,
  changes: readonly Change[],
  orders: readonly Int32Array[],
  width: number,
): Matrix {
  const used = Int32Array.from(new Set([typical, ...changes].flatMap(({ features }) => features))).sort();
  const places = (change: Change): number[] => change.features.map((feature) => placeAmong(used, feature));
  const [rows, length, placed] = [1 + orders.length * changes.length, used.length, changes.map(places)];
  checkCells(rows, length, 'The explanation of one row');
  const data = new Float64Array(rows * length);
  for (const [at, place] of places(typical).entries()) data[place] = typical.amounts[at];
  let to = length;
  for (const order of orders) {
    for (let step = 0; step < order.length; step++, to += length) {
      const from = step === 0 ? 0 : to - length;
      data.copyWithin(to, from, from + length);
      const [own, { amounts }] = [placed[order[step]], changes[order[step]]];
      for (let at = 0; at < own.length; at++) data[to + own[at]] += amounts[at];
    }
  }
  if (length === width) return { data, shape: [rows, width] };
  const indices = new Int32Array(data.length);
  for (let row = 0; row < rows; row++) indices.set(used, row * length);
  return { data, indices, indptr: range(rows + 1).map((row) => row * length), shape: [rows, width] };
}

/** Shapley's values, estimated: what each change adds to the score, on average over the orders. `scoreAt` reads the rows of `waysOf`. */
export function meanGains(orders: readonly Int32Array[], scoreAt: (row: number) => number): Float64Array {
  const gains = new Float64Array(orders[0].length);
  let row = 1;
  for (const order of orders) {
    for (let step = 0; step < order.length; step++, row++)
      gains[order[step]] += (scoreAt(row) - scoreAt(step === 0 ? 0 : row - 1)) / orders.length;
  }
  return gains;
}
