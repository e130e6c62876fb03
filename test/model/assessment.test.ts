import { expect, test } from 'vitest';
import { assess } from '../../src/model/assessment.ts';
import type { LinearWeights } from '../../src/model/model.ts';

const input = {
  name: 'svm',
  classes: ['a', 'b', 'c'],
  truth: Int32Array.of(0, 0, 0, 1, 1, 2, 2, 2),
  predicted: Int32Array.of(0, 1, 0, 1, 0, 2, 0, 2),
  margins: [3, -1, 2, 4, -2, 5, -1, 4],
};

const linearModel = (linearWeights: LinearWeights[], weightNorm: number | null) => ({
  spec: { model: 'svm' },
  featureNames: linearWeights[0].weights.map((_, column) => `x${column}`),
  weightNorm,
  linearWeights,
  fit: { objective: 1, gap: 1, converged: false, supportVectors: 1, warnings: ['Stalled.'], notices: [] },
});

test("accuracy, precision, recall and the confusion matrix are scikit-learn's", () => {
  expect(assess(input)).toMatchObject({
    accuracy: 0.625,
    byClass: [
      { label: 'a', count: 3, precision: 0.5, recall: 2 / 3 },
      { label: 'b', count: 2, precision: 0.5, recall: 0.5 },
      { label: 'c', count: 3, precision: 1, recall: 2 / 3 },
    ],
    confusion: [
      [2, 1, 0],
      [1, 1, 0],
      [1, 0, 2],
    ],
    unseenConfusion: null,
    spec: null,
  });
});

test('the baseline answers the given class, or else the most common one', () => {
  expect(assess(input).baseline).toEqual({ label: 'a', accuracy: 3 / 8 });
  expect(assess({ ...input, baselineClass: 1 }).baseline).toEqual({ label: 'b', accuracy: 2 / 8 });
});

test('an unseen label counts overall and in no class, and an absent class has no recall', () => {
  const result = assess({ ...input, truth: Int32Array.of(2, -1), predicted: Int32Array.of(2, 2), margins: [3, -1] });
  expect(result).toMatchObject({ accuracy: 0.5, unseenConfusion: [0, 0, 1] });
  expect(result.byClass[0]).toEqual({ label: 'a', count: 0, precision: null, recall: null });
  expect(result.byClass[2]).toEqual({ label: 'c', count: 1, precision: 0.5, recall: 1 });
  expect(result.margins.summary.mean).toBe(1);
  expect(result.margins.byClass.map(({ label, summary }) => [label, summary.mean])).toEqual([['c', 3]]);
});

test('only the largest weights of the first pairs are kept, and the rest are counted', () => {
  const weights = Array.from({ length: 500 }, (_, column) => Math.sin(column + 1));
  const pairs = new Array<LinearWeights>(10).fill({ classes: ['a', 'b'], weights, intercept: 2 });
  const result = assess({ ...input, model: linearModel(pairs, 4) });
  const ranked = weights
    .map((weight, column) => ({ name: `x${column}`, weight }))
    .sort((a, b) => Math.abs(b.weight) - Math.abs(a.weight));
  expect(result.linearWeights?.pairs[0]).toMatchObject({ weights: ranked.slice(0, 20), omitted: 480 });
  expect(result).toMatchObject({ linearWeights: { omittedPairs: 4 }, geometricMargin: 0.5, warnings: ['Stalled.'] });
  expect(JSON.parse(JSON.stringify(result))).toEqual(result);
});

test('w = 0 has no geometric margin', () => {
  const model = linearModel([{ classes: ['a', 'b'], weights: [0], intercept: 1 }], 0);
  expect(assess({ ...input, model })).toMatchObject({ weightNorm: 0, geometricMargin: null });
});
