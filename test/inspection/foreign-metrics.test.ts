import { expect, test } from 'vitest';
import { classificationMetrics } from '../../src/index.ts';

// As naive Bayes gives them: the other class's probability is exactly 1 in every row.
const TINY = [1e-300, 1e-80, 1e-40, 1e-18];

test.each([0, 1])('probabilities under 1e-17 of the positive class, %d, still rank the rows', (positive) => {
  const truth = [false, true, false, true].map((is) => (is ? positive : 1 - positive));
  const probabilities = TINY.map((tiny) => (positive === 1 ? [1, tiny] : [tiny, 1]));
  expect(classificationMetrics(truth, { probabilities }, { positive })).toMatchObject({
    accuracy: 0.5,
    auc: 0.75,
    averagePrecision: expect.closeTo(5 / 6),
  });
});
