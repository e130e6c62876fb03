import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cutsOf, tallyOf } from '../../../src/data/five-rows/cuts.ts';
import { ownersOf } from '../../../src/data/five-rows/owners.ts';
import { roundBetween, rounded } from '../../../src/data/five-rows/rounding.ts';
import { toDataset } from '../../../src/data/input.ts';

const seeded = { seed: 1, numRuns: 200 };
const counting = (count) => Array.from({ length: count }, (_, at) => at);

function cutsFor(values, most, { copies = 1, groups = undefined } = {}) {
  const x = counting(copies).flatMap(() => values.map((value, row) => [value, row + 0.5]));
  const cells = Float64Array.from(x, ([value]) => value);
  return [...cutsOf(tallyOf(cells, ownersOf(toDataset({ x, groups }))), most)];
}

test('copies count once, as a heavy row does, but rows that are equal by chance all count', () => {
  const people = counting(12).map((at) => [at * 1.37, at * at]);
  const grid = counting(12).map((at) => [at % 3, at % 4]);
  const totals = (x) =>
    [{ x: [...x, ...x, ...x] }, { x, weights: x.map(() => 3) }].map((data) => ownersOf(toDataset(data)).total);
  expect([totals(people), totals(grid)]).toEqual([
    [12, 12],
    [36, 36],
  ]);
});

test('a cut is no cell, and every bin has five different rows, however often they are copied', () => {
  const cell = fc.oneof(fc.nat(3), fc.nat(1000), fc.double({ min: -1e9, max: 1e9, noNaN: true }).map(Math.fround));
  const column = fc.array(cell, { minLength: 10, maxLength: 300, size: 'max' });
  const property = fc.property(column, fc.integer({ min: 2, max: 64 }), (values, most) => {
    const cuts = cutsFor(values, most);
    const edges = [-Infinity, ...cuts, Infinity];
    const sizes = edges.slice(1).map((edge, at) => values.filter((value) => value > edges[at] && value <= edge).length);
    expect(Math.min(...sizes)).toBeGreaterThanOrEqual(5);
    expect(sizes.length).toBeLessThanOrEqual(most);
    expect(cuts.filter((cut) => values.includes(cut))).toEqual([]);
    expect(cutsFor(values, most, { copies: 4 })).toEqual(cuts);
  });
  fc.assert(property, seeded);
});

test('a few shared values each get a bin, and many values fill the bins evenly', () => {
  expect(
    cutsFor(
      counting(400).map((at) => (at < 380 ? 0 : 1 + (at % 3))),
      255,
    ),
  ).toEqual([0.5, 1.5, 2.5]);
  const cuts = cutsFor(counting(1000), 10);
  expect(cuts.map((cut) => Math.round(cut / 100))).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9]);
});

test("a group's rows count once for a value that they all hold", () => {
  const groups = counting(72).map((row) => row % 12);
  expect([cutsFor(groups, 64).length, cutsFor(groups, 64, { groups }).length]).toEqual([11, 1]);
});

test('rounding gives numbers as people write them, at any size', () => {
  expect([rounded(147_800, 8800, 1), rounded(147_800, 8800, -1), rounded(0.31, 0.1), rounded(3.3e-11, 2e-11)]).toEqual([
    150_000, 145_000, 0.3, 4e-11,
  ]);
  expect([roundBetween(37, 61, () => false), roundBetween(41, 42, () => false)]).toEqual([50, 41.5]);
  expect(roundBetween(37, 61, (value) => value === 50)).toBe(40);
});
