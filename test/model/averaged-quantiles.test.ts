import { expect, test } from 'vitest';
import { averagedQuantiles } from '../../src/model/averaged-quantiles.ts';
import { mean, randomNumbers } from '../support/data.ts';

const ones = (count) => new Float64Array(count).fill(1);

test('rows that change without moving the mean of their five change no quantile', () => {
  const values = Float64Array.from({ length: 20 }, (_, row) => row);
  const moved = values.map((value, row) => value + [0.25, 0, 0, 0, -0.25][row % 5]);
  expect(averagedQuantiles(moved, ones(20), ones(20), 20)).toEqual(averagedQuantiles(values, ones(20), ones(20), 20));
});

test('copies count once', () => {
  const values = Float64Array.from({ length: 50 }, (_, row) => Math.sqrt(2 + Math.floor(row / 5)));
  const counts = values.map((_, row) => Number(row % 5 === 0));
  const quantiles = averagedQuantiles(values, ones(50), counts, 50);
  expect(quantiles.filter((quantile) => values.includes(quantile))).toHaveLength(0);
});

test.each([1, 2, 5, 10])('a new value falls below quantile %i of 49 about that many times in 50', (rank) => {
  const random = randomNumbers(rank);
  // The logarithm of a uniform number lies below q with the chance exp(q).
  const chances = Array.from({ length: 2000 }, () => {
    const values = Float64Array.from({ length: 49 }, () => Math.log(random()));
    return Math.exp(averagedQuantiles(values, ones(49), ones(49), 49)[rank - 1]);
  });
  expect(Math.abs(50 * mean(chances) - rank)).toBeLessThan(0.35);
});

test('equal values stay exact, and weights move the quantiles', () => {
  expect(new Set(averagedQuantiles(ones(30).fill(0.1), ones(30), ones(30), 30))).toEqual(new Set([0.1]));
  const values = Float64Array.from({ length: 1000 }, (_, row) => row);
  const weights = values.map((row) => (row < 500 ? 3 : 1));
  expect(averagedQuantiles(values, weights, ones(1000), 999)[499]).toBeCloseTo(333, -1);
});
