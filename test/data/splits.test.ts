import fc from 'fast-check';
import { expect, test } from 'vitest';
import { deriveSeed, shuffled } from '../../src/base/random.ts';
import { stratifiedFolds, stratifiedSplit } from '../../src/data/splits/stratified.ts';
import { seeded } from './helpers.ts';

const classIndex = fc.array(fc.nat(3), { minLength: 5, maxLength: 60 }).map((classes) => Int32Array.from(classes));
const spread = (counts: number[]) => Math.max(...counts) - Math.min(...counts);
const ascending = (rows: Iterable<number>) => [...rows].sort((a, b) => a - b);

test('consecutive seeds give every order about equally often', () => {
  const counts = new Map<string, number>();
  for (let seed = 0; seed < 6000; seed++) {
    const order = shuffled(3, seed).join('');
    counts.set(order, (counts.get(order) ?? 0) + 1);
  }
  expect([...counts.keys()].sort()).toEqual(['012', '021', '102', '120', '201', '210']);
  for (const count of counts.values()) expect(Math.abs(count - 1000)).toBeLessThan(120);
});

test('derived seeds differ with every part, their order and the high bits', () => {
  const seeds = [
    deriveSeed(0),
    deriveSeed(0, 0),
    deriveSeed(0, 1),
    deriveSeed(1, 0),
    deriveSeed(2 ** 32),
    deriveSeed(-1),
  ];
  expect(new Set(seeds).size).toBe(seeds.length);
});

test('folds test each row once, and are even in size and in every class', () => {
  const property = fc.property(classIndex, fc.integer({ min: 2, max: 5 }), fc.nat(), (index, count, seed) => {
    const folds = stratifiedFolds(index, count, seed);
    expect(stratifiedFolds(index, count, seed)).toEqual(folds);
    expect(ascending(folds.flatMap(({ test }) => [...test]))).toEqual([...index.keys()]);
    for (const { train, test } of folds)
      expect([...train]).toEqual([...index.keys()].filter((row) => !test.includes(row)));
    expect(spread(folds.map(({ test }) => test.length))).toBeLessThan(2);
    for (const c of new Set(index)) {
      expect(spread(folds.map(({ test }) => test.filter((row) => index[row] === c).length))).toBeLessThan(2);
    }
  });
  fc.assert(property, seeded);
});

test('a split parts the rows, tests at least one and trains on every class', () => {
  const property = fc.property(classIndex, fc.integer({ min: 1, max: 99 }), fc.nat(), (index, percent, seed) => {
    const { train, test } = stratifiedSplit(index, percent / 100, seed);
    expect(ascending([...train, ...test])).toEqual([...index.keys()]);
    expect(test.length).toBeGreaterThan(0);
    expect(new Set(train.map((row) => index[row]))).toEqual(new Set(index));
  });
  fc.assert(property, seeded);
});

test('a split holds out the fraction of each class', () => {
  const index = Int32Array.from({ length: 100 }, (_, row) => Number(row < 20));
  const { test } = stratifiedSplit(index, 0.25, 0);
  expect([test.length, test.filter((row) => index[row] === 1).length]).toEqual([25, 5]);
});

test('impossible folds and fractions are refused', () => {
  expect(() => stratifiedFolds(Int32Array.of(0, 1), 3, 0)).toThrow(/`folds`/);
  expect(() => stratifiedSplit(Int32Array.of(0, 1, 1), 1, 0)).toThrow(/between 0 and 1/);
  expect(() => stratifiedSplit(Int32Array.of(0, 1), 0.5, 0)).toThrow(/second row/);
});
