import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import {
  classificationMetrics,
  evaluate,
  loadModel,
  predict,
  regressionMetrics,
  train,
  tune,
} from '../../src/index.ts';
import { blobs, curve } from '../support/data.ts';
import { expectClose, refusalOf } from '../support/expectations.ts';

const overlapping = (rows, classes, seed = 1) => blobs(rows, classes, { spread: 3, seed });
const mean = (values) => values.reduce((total, value) => total + Number(value), 0) / values.length;

const SKLEARN = `
import json, sys
import numpy as np
from sklearn import metrics as m
y, labels, scores, p, w = (np.array(each) for each in json.load(sys.stdin))
two = p.shape[1] == 2
hot = y[:, None] == np.unique(y)
ranked = lambda f: f(hot[:, 1], scores, sample_weight=w) if two else f(hot, scores, sample_weight=w)
print(json.dumps([m.accuracy_score(y, labels, sample_weight=w), m.balanced_accuracy_score(y, labels, sample_weight=w),
  *(f(y, labels, sample_weight=w, **({"pos_label": "b"} if two else {"average": "macro"})) for f in (m.f1_score, m.precision_score, m.recall_score)),
  ranked(m.roc_auc_score), ranked(m.average_precision_score), m.log_loss(y, p, sample_weight=w), m.brier_score_loss(y, p, sample_weight=w, **({"pos_label": "b"} if two else {}))]))`;

test.runIf(process.env.BENCH_PYTHON).each([2, 4])("the metrics of %i classes equal scikit-learn's", async (classes) => {
  const model = await train(overlapping(200, classes));
  const data = { ...overlapping(150, classes, 2), weights: Array.from({ length: 150 }, (_, row) => 1 + (row % 3)) };
  const positive = classes === 2 ? 'b' : undefined;
  const answers = await predict(model, data);
  const input = JSON.stringify([data.y, answers.labels, answers.scores, answers.probabilities, data.weights]);
  const theirs = JSON.parse(execFileSync(process.env.BENCH_PYTHON, ['-c', SKLEARN], { input, encoding: 'utf8' }));
  const { metrics } = await evaluate(model, data, { positive });
  expectClose(Object.values(metrics), theirs, 1e-9);
  expect(classificationMetrics(data.y, answers, { positive, weights: data.weights })).toEqual(metrics);
});

test('the metrics of a few answers are those worked out by hand', () => {
  const metrics = classificationMetrics([0, 0, 1, 1], { scores: [-0.4, -0.1, -0.15, 0.3] });
  expect(metrics).toMatchObject({ accuracy: 0.75, auc: 0.75, averagePrecision: expect.closeTo(5 / 6), logLoss: null });
  expect(regressionMetrics([1, 2, 3], [1, 2, 6])).toMatchObject({ mae: 1, r2: expect.closeTo(-3.5) });
});

test.each([{}, { model: 'svm' }, { model: 'adaboost', rounds: 20 }])(
  '%j: no threshold is cheaper than the one found',
  async (spec) => {
    const [model, data] = [await train(overlapping(200, 2), spec), overlapping(120, 2, 2)];
    const { threshold, cost, positive } = await evaluate(model, data, { cost: { b: 6 } });
    const costAt = async (at) => {
      const { labels } = await predict(await loadModel(model.toBytes()), data, { threshold: at });
      return mean(labels.map((label, row) => (label === data.y[row] ? 0 : data.y[row] === 'b' ? 6 : 1)));
    };
    const { probabilities, scores } = await predict(model, data);
    const all = await Promise.all((probabilities?.map((own) => own[1]) ?? scores).map(costAt));
    expect([positive, cost.atThreshold < cost.asIs]).toEqual(['b', true]);
    expectClose([await costAt(threshold), Math.min(...all)], [cost.atThreshold, cost.atThreshold], 1e-12);
  },
);

test('a detector is measured against labels that mark the anomalies', async () => {
  const normal = blobs(200, 1);
  const detector = await train({ x: normal.x }, { task: 'anomaly' });
  const x = blobs(50, 1, { seed: 2 }).x.map((row, at) => row.map((value) => (at < 5 ? value + 9 : value)));
  const { metrics, positive } = await evaluate(detector, { x, y: x.map((_, at) => Number(at < 5)) });
  expect([positive, metrics.auc]).toEqual(['anomaly', 1]);
});

test.each([{}, { model: 'svm' }, { model: 'ldm', probability: true }])(
  '%j: sets hold the truth as often as asked',
  async (spec) => {
    const trained = await train(overlapping(700, 3), spec, { keepMargins: true });
    const [model, data] = [await loadModel(JSON.stringify(trained)), overlapping(3000, 3, 2)];
    for (const coverage of [0.8, 0.95]) {
      const { sets, top, labels } = await predict(model, data, { coverage, top: 2 });
      expect(Math.abs(mean(sets.map((set, row) => set.includes(data.y[row]))) - coverage)).toBeLessThan(0.04);
      expect(
        mean(top.map(([first, second], row) => first.label === labels[row] && first.score >= second.score)),
      ).toBeGreaterThan(0.97);
    }
  },
);

test('intervals hold the value as often as asked', async () => {
  const [model, data] = [await train(curve(700)), curve(2000, { seed: 2 })];
  const { intervals } = await predict(model, data, { coverage: 0.9 });
  expect(
    Math.abs(mean(intervals.map(([low, high], row) => low <= data.y[row] && data.y[row] <= high)) - 0.9),
  ).toBeLessThan(0.04);
});

test('what cannot be answered is refused with the way out', async () => {
  const data = blobs(30, 3);
  const [svm, auto] = [await train(data, { model: 'svm' }), await train(data)];
  expect(await refusalOf(() => predict(svm, data, { coverage: 0.9 }))).toContain('keepMargins');
  expect(await refusalOf(() => predict(auto, data, { coverage: 0.999 }))).toContain('at most 0.967');
  expect(await refusalOf(() => predict(auto, data, { threshold: 0.5 }))).toContain('positive');
  expect(await refusalOf(() => predict(auto, data, { threshold: 2, positive: 'a' }))).toContain('probability');
  expect(await refusalOf(() => evaluate(auto, data, { cost: { z: 2 } }))).toContain('not a class');
});

test.each(['log-loss', 'brier', 'average-precision'])('tune chooses by %s', async (metric) => {
  const { best, validation, baseline } = await tune(
    overlapping(120, 2),
    { model: 'svm', gamma: [1e4, 0.5], C: 1 },
    { metric, folds: 3 },
  );
  expect([best.gamma, validation.value < baseline.value]).toEqual([0.5, metric !== 'average-precision']);
});
