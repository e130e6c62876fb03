import { describe, expect, test } from 'vitest';
import * as margin from '../../src/margin/index.ts';

function expectRangeError(call: () => unknown, message: string) {
  expect(call).toThrow(RangeError);
  expect(call).toThrow(message);
}

describe.each<[string, (margins: number[]) => unknown]>([
  ['summarizeMargins', margin.summarizeMargins],
  ['summarizeMargins with weights', (margins) => margin.summarizeMargins(margins, { weights: [1, 0] })],
  ['summarizeMarginsByClass', (margins) => margin.summarizeMarginsByClass(margins, ['a', 'b'])],
  ['kthMargin', (margins) => margin.kthMargin(margins, 1)],
  ['marginQuantile', (margins) => margin.marginQuantile(margins, 0.5)],
  ['marginHistogram', margin.marginHistogram],
  ['marginCdf', margin.marginCdf],
])('%s', (_, call) => {
  test('refuses no margins', () => expectRangeError(() => call([]), 'margins is empty'));
  test.each([NaN, Infinity, '2' as never])('names the place of %s', (value) => {
    expectRangeError(() => call([1, value]), 'margins[1]: expected a finite number');
  });
});

test.each<[string, () => unknown]>([
  ['weights[1]: expected 0 or more', () => margin.summarizeMargins([1, 2], { weights: [1, -1] })],
  ['weights are all 0', () => margin.summarizeMargins([1, 2], { weights: [0, 0] })],
  ['weights: expected 2 entries', () => margin.summarizeMargins([1, 2], { weights: [1] })],
  ['k: expected a whole number from 1 to 2 but found 0', () => margin.kthMargin([1, 2], 0)],
  ['p: expected a number from 0 to 1 but found 50', () => margin.marginQuantile([1, 2], 50)],
  ['bins: expected a whole number', () => margin.marginHistogram([1], { bins: 1.5 })],
  ['range: expected [low, high]', () => margin.marginHistogram([1], { range: [1, 1] })],
  ['maxPoints: expected a whole number of at least 2', () => margin.marginCdf([1], { maxPoints: 1 })],
  ['labels[1]: expected a string', () => margin.summarizeMarginsByClass([1, 2], [1, NaN])],
  ['labels is empty', () => margin.marginsFromScores([], [])],
  ['at least two classes', () => margin.marginsFromScores(['a'], [1])],
  ['serves two classes, not 3', () => margin.marginsFromScores([1, 2, 3], [1, 1, 1])],
  ['scores[1]: expected a finite number', () => margin.marginsFromScores([1, 2], [1, NaN])],
  ['scores[0][1]: expected a finite number', () => margin.marginsFromScores([1], [[1, NaN]], [1, 2])],
  ['scores[0]: expected 2 scores', () => margin.marginsFromScores([1], [[1, 2, 3]], [1, 2])],
  ['labels[0]: "c" is not among the classes', () => margin.marginsFromScores(['c'], [1], ['a', 'b'])],
  ['"a" is listed twice', () => margin.marginsFromScores(['a'], [1], ['a', 'a'])],
])('%s', (message, call) => expectRangeError(call, message));
