import { checkCells } from '../base/limits.ts';
import { deriveSeed, shuffled } from '../base/random.ts';
import { placeAmong, range } from '../base/vectors.ts';
import type { Matrix } from '../data/types.ts';

/** One reason, as what it adds to the features of the typical row. */
export interface Change {
  features: number[];
  amounts: number[];
}

/** Made-up rows that stand for the training rows. */
export interface Background {
  /** Their mean. */
  typical: Change;
  /** So many of them, each as how far its features lie from that mean. A feature past the end of one does not vary. */
  offsets(count: number): Float64Array[];
}

/** About so many scores are worked out for a row of that width, and no fewer than two for each change. */
const scoresFor = (width: number): number => Math.min(600, 3e4 / Math.min(width, 300));
const MOST_ORDERS = 32;

/** Random orders of some changes, each followed by its reverse. */
export function ordersOf(changes: number, width: number, seed: number): Int32Array[] {
  const pairs = Math.max(1, Math.min(MOST_ORDERS / 2, Math.floor(scoresFor(width) / 2 / changes)));
  return Array.from(range(pairs), (pair) => shuffled(changes, deriveSeed(seed, pair))).flatMap((order) => [
    order,
    order.toReversed(),
  ]);
}

/** For each order, a row of the background, and then the rows on the way from it as the changes are made one by one. */
export function waysOf(
  background: Background,
  changes: readonly Change[],
  orders: readonly Int32Array[],
  width: number,
): Matrix {
  const [{ typical }, offsets] = [background, background.offsets(orders.length)];
  const used = Int32Array.from(new Set([typical, ...changes].flatMap(({ features }) => features))).sort();
  const places = (change: Change): number[] => change.features.map((feature) => placeAmong(used, feature));
  const [rows, length, placed] = [orders.length * (1 + changes.length), used.length, changes.map(places)];
  checkCells(rows, length, 'The explanation of one row');
  const data = new Float64Array(rows * length);
  const usual = places(typical);
  for (let way = 0, to = 0; way < orders.length; way++, to += length) {
    const offset = offsets[way];
    for (const [at, place] of usual.entries()) data[to + place] = typical.amounts[at] + (offset[used[place]] ?? 0);
    for (const change of orders[way]) {
      data.copyWithin(to + length, to, to + length);
      to += length;
      const [own, { features, amounts }] = [placed[change], changes[change]];
      for (let at = 0; at < own.length; at++) data[to + own[at]] += amounts[at] - (offset[features[at]] ?? 0);
    }
  }
  if (length === width) return { data, shape: [rows, width] };
  const indices = new Int32Array(data.length);
  for (let row = 0; row < rows; row++) indices.set(used, row * length);
  return { data, indices, indptr: range(rows + 1).map((row) => row * length), shape: [rows, width] };
}

/** Shapley's values, estimated: what each change adds to the score, on average over the orders. `scoreAt` reads the rows of `waysOf`. */
export function meanGains(
  orders: readonly Int32Array[],
  scoreAt: (row: number) => number,
): { baseline: number; gains: Float64Array } {
  const gains = new Float64Array(orders[0].length);
  let [row, baseline] = [0, 0];
  for (const order of orders) {
    baseline += scoreAt(row++) / orders.length;
    for (let step = 0; step < order.length; step++, row++)
      gains[order[step]] += (scoreAt(row) - scoreAt(row - 1)) / orders.length;
  }
  return { baseline, gains };
}
