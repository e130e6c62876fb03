import { tableOf } from '../auto/support.ts';

export const mean = (values: number[]): number => values.reduce((a, b) => a + b, 0) / values.length;

/** Prices whose causes multiply. `expected` gives a row's true mean. */
export function prices(rows: number, seed: number, noise = 0.4) {
  const median = ({ size, age, kind }) =>
    Math.exp(5 + 1.2 * size - 0.6 * age + { plain: 0, fine: 0.7, rare: 1.5 }[kind]);
  const table = tableOf(rows, seed, ({ normal, among }) => {
    const row = { size: normal(), age: normal(), kind: among(['plain', 'fine', 'rare']) };
    return [row, median(row) * Math.exp(noise * normal())];
  });
  return { table, expected: table.x.map((row) => median(row) * Math.exp(noise ** 2 / 2)) };
}

/** Sales that are 0 on cold days. */
export const iceCream = (rows: number, seed: number) =>
  tableOf(rows, seed, ({ normal, uniform }) => {
    const [warmth, sun] = [30 * uniform(), 10 * uniform()];
    return [{ warmth, sun }, Math.max(0, 7 * (warmth - 18) + 3 * sun + 8 * normal())];
  });

/** The share of the labels that lie in their intervals, in each fifth of the rows by `keys`. */
export function coverageByFifth(labels: number[], intervals: number[][], keys: number[]): number[] {
  const order = [...keys.keys()].sort((a, b) => keys[a] - keys[b]);
  const held = order.map((row) => Number(labels[row] >= intervals[row][0] && labels[row] <= intervals[row][1]));
  return [0, 1, 2, 3, 4].map((fifth) => mean(held.slice((fifth * held.length) / 5, ((fifth + 1) * held.length) / 5)));
}

const dateOf = (day: number): string => new Date(Date.UTC(2021, 0, 1 + day)).toISOString().slice(0, 10);

/** Daily sales at the given level, parted into `days` to train on and `ahead` more. */
export function dailySales(
  days: number,
  ahead: number,
  level: (day: number) => number,
  { key = 'date', seed = 1 } = {},
) {
  const { x, y } = tableOf(days + ahead, seed, ({ normal, below }, day) => {
    const promo = below(2);
    return [{ [key]: key === 'date' ? dateOf(day) : day, promo }, level(day) + 20 * promo + 5 * normal()];
  });
  return { past: { x: x.slice(0, days), y: y.slice(0, days) }, future: { x: x.slice(days), y: y.slice(days) } };
}
