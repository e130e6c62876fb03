import { expect, test } from 'vitest';
import { marginsFromScores } from '../../src/margin/index.ts';

test.each<[string | number | boolean, string | number | boolean]>([
  ['mine', 'rock'],
  [9, 10],
  [false, true],
])('one score is positive for the second of %s and %s', (first, second) => {
  expect(marginsFromScores([second, first, first, first], [2, -3, 0.5, 0])).toEqual([2, 3, -0.5, 0]);
});

test('with one score a class the margin is the lead over the best other', () => {
  const scores = [
    [1, 5, 3],
    [1, 5, 3],
    [-2, -4, -2],
  ];
  expect(marginsFromScores(['b', 'c', 'a'], scores)).toEqual([2, -2, 0]);
});

test('classes gives the order of the scores, and may hold classes that no row has', () => {
  expect(marginsFromScores(['yes'], [2], ['yes', 'no'])).toEqual([-2]);
  expect(marginsFromScores(['a'], [Float32Array.of(1, 2, 7)], ['c', 'b', 'a'])).toEqual([5]);
});
