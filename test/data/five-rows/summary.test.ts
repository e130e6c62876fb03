import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toDataset } from '../../../src/data/input.ts';
import { toSparse } from '../../../src/data/matrix.ts';
import { fitPreparation } from '../../../src/data/preparation/fit.ts';
import { randomNumbers } from '../../support/data.ts';

const prepared = (data, scale = 'robust') => fitPreparation(toDataset(data), scale).preparation;
/** The second column makes every row a different one. */
const rowsOf = (values) => values.map((value, row) => [value, row + 0.5]);
const cell = fc.oneof(
  fc.nat(5),
  fc.integer({ min: -99, max: 999 }),
  fc.nat(1e9).map((cents) => cents / 100),
);
const column = fc.array(cell, { minLength: 10, maxLength: 150, size: 'max' });

test("a column's ends and knots are five rows' or nobody's, its range leaves out under five at each end, and its line rises", () => {
  const property = fc.property(column, fc.constantFrom('robust', 'blend'), fc.boolean(), (values, scale, isSparse) => {
    const x = toDataset(rowsOf(values)).x;
    const { low, high, ranks } = prepared({ x: isSparse ? toSparse(x) : x }, scale);
    const line = (name) => (ranks?.columns[0] === 0 ? [...ranks[name].subarray(0, ranks.starts[1])] : []);
    const holders = [low?.[0], high?.[0], ...line('knots')]
      .filter((stored) => ![0, 1, -1].includes(stored))
      .map((stored) => values.filter((value) => value === stored).length);
    expect(holders.filter((count) => count > 0 && count < 5)).toEqual([]);
    if (low) {
      const outside = [values.filter((value) => value < low[0]), values.filter((value) => value > high[0])];
      expect(Math.max(...outside.map(({ length }) => length))).toBeLessThan(5);
    }
    for (const name of ['knots', 'levels'])
      expect(line(name).every((value, at, all) => at === 0 || value > all[at - 1])).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('the greatest value can move without moving what is stored, unless five rows share it', () => {
  const others = [20, 31, 37, 44, 52, 58, 63, 71, 76, 80, 84].map((value) => 1000 * value + 7);
  const highOf = (...values) => prepared(rowsOf([...others, ...values])).high[0];
  expect([highOf(91_234), highOf(98_765), highOf(...new Array(5).fill(98_765))]).toEqual([90_000, 90_000, 98_765]);
});

test('one person in many rows of a group shares a value with nobody', () => {
  const groups = Array.from({ length: 120 }, (_, row) => row % 20);
  const x = rowsOf(groups.map((person) => 30_011 + 997 * person));
  expect([prepared({ x }).high[0], prepared({ x, groups }).high[0]]).toEqual([48_954, 49_000]);
});

test('in a large table no knot is a whole number that only the rows outside the sample have', () => {
  const { ranks } = prepared(rowsOf(Array.from({ length: 5000 }, (_, row) => row + 2)), 'blend');
  const inner = ranks.knots.subarray(1, ranks.starts[1] - 1);
  expect([inner.length > 20, [...inner].filter(Number.isInteger)]).toEqual([true, []]);
});

test.each(['robust', 'blend'])('under %s, columns of size 1e-11 or 1e11 are prepared as those of size 1', (scale) => {
  const random = randomNumbers(1);
  const x = Array.from({ length: 80 }, () => [random(), Math.exp(9 * random()), random() - 0.5]);
  const [usual, ...others] = [1, 1e-11, 1e11].map(
    (size) => fitPreparation(toDataset(x.map((row) => row.map((value) => size * value))), scale).matrix.data,
  );
  for (const other of others) expect([...other]).toEqual([...usual].map((value) => expect.closeTo(value, 9)));
});
