import { expect, test } from 'vitest';
import { toDataset } from '../../src/data/input.ts';
import { farColumns } from '../../src/data/preparation/far-columns.ts';
import { fitPreparation } from '../../src/data/preparation/fit.ts';

const prices = (change) => toDataset(Array.from({ length: 50 }, (_, row) => ({ price: change(3.2 + row / 250) })));

test.each([
  ['has risen by a fifth', (price) => 1.2 * price, 0],
  ['has fallen by a quarter', (price) => 0.75 * price, 0],
  ['is in kilometres for miles', (price) => 1.609 * price, 1],
  ['is in cents', (price) => 100 * price, 1],
  ['is in thousands', (price) => price / 1000, 1],
  ['has turned its sign', (price) => -price, 1],
])('only a jump as large as a change of unit is refused: a column that %s', (_, change, count) => {
  const { preparation } = fitPreparation(prices(Number), 'robust');
  expect(farColumns(preparation, prices(change)).length).toBe(count);
});
