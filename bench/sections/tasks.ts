import { range } from '../../src/base/vectors.ts';
import { type Dataset, pickRows } from '../../src/data/dataset.ts';
import { train } from '../../src/families/train.ts';
import { evaluateValues } from '../../src/model/evaluation.ts';
import { metricValue } from '../../src/model/metrics.ts';
import { errorsOf } from '../../src/model/regression-errors.ts';
import { meanOf, pairedTTest } from '../../src/selection/statistics.ts';
import { tune } from '../../src/selection/tune.ts';
import { hasPython, PYTHON, PYTHON_ENV, run } from '../processes.ts';
import * as show from '../table.ts';
import { tablesOf } from '../tables.ts';

const MODELS = ['svm', 'ldm', 'odm'] as const;
/** Tuning LDM on more takes many minutes a table. */
const MOST_TUNING_ROWS = 2000;

const meansOf = (rows: number[][]): number[] => rows[0].map((_, at) => meanOf(rows.map((row) => row[at])));

/** Whether a loss on the residuals' distribution predicts better than the tube alone. */
export async function benchRegression(): Promise<void> {
  const row = show.startTable('Test R² after tuning', [
    'Table',
    'Training rows',
    'SVR',
    'LDM',
    'ODM',
    'SVR s',
    'LDM s',
    'ODM s',
  ]);
  const results: number[][] = [];
  for await (const { name, train: all, test } of tablesOf('regression')) {
    const rows = pickRows(all, range(Math.min(MOST_TUNING_ROWS, all.x.shape[0])));
    const [values, seconds]: number[][] = [[], []];
    for (const model of MODELS) {
      const start = performance.now();
      const tuned = await tune(rows, { model, task: 'regression', scale: 'minmax' });
      seconds.push((performance.now() - start) / 1000);
      values.push(errorsOf(await evaluateValues(tuned.model, test, {})).r2);
    }
    results.push(values);
    row(name, rows.x.shape[0], ...values.map(show.percent), ...seconds.map(show.seconds));
  }
  row('Mean', '', ...meansOf(results).map(show.percent));
  const column = (at: number): number[] => results.map((values) => values[at]);
  const tests = await Promise.all([1, 2].map((at) => pairedTTest(column(at), column(0))));
  row(
    'Tables won against SVR',
    '',
    '',
    ...[1, 2].map((at) => results.filter((values) => values[at] > values[0]).length),
  );
  row('p, paired t-test', '', '', ...tests.map(({ p }) => p.toPrecision(2)));
}

/** The AUC, and the share of the normal test rows that are flagged. A label of 1 is an anomaly. */
async function detect(rows: Dataset, test: Dataset, model: 'svm' | 'odm'): Promise<[auc: number, flagged: number]> {
  const scores = Float64Array.from((await train(rows, { task: 'anomaly', model })).scores(test));
  const truth = Int32Array.from(test.y as number[], (label) => 1 - label);
  const normal = scores.filter((_, row) => truth[row] === 1);
  return [
    metricValue('auc', { classCount: 2, truth, predicted: truth, scores }),
    normal.filter((score) => score < 0).length / normal.length,
  ];
}

export async function benchAnomalies(): Promise<void> {
  if (!hasPython('scikit-learn', 'sklearn')) return;
  const models = ['ODM', 'one-class SVM', 'IsolationForest'];
  const headings = ['normal rows', 'all rows'].flatMap((rows) => models.map((model) => `${model}, ${rows}`));
  const row = show.startTable('Test AUC, by the rows trained on', ['Table', ...headings, 'Normal rows that ODM flags']);
  const results: number[][] = [];
  for await (const { name, path, train: all, test } of tablesOf('anomaly', ['tables', 'more-tables'])) {
    const normal = pickRows(
      all,
      range(all.x.shape[0]).filter((at) => all.y?.[at] === 0),
    );
    const forest = JSON.parse(run([PYTHON, 'bench/peers/isolation_forest.py', path], { env: PYTHON_ENV }).stdout);
    const [[clean, flagged], [cleanSvm]] = [await detect(normal, test, 'odm'), await detect(normal, test, 'svm')];
    const [[mixed], [mixedSvm]] = [await detect(all, test, 'odm'), await detect(all, test, 'svm')];
    results.push([clean, cleanSvm, forest[0], mixed, mixedSvm, forest[1], flagged]);
    row(name, ...results[results.length - 1].map(show.percent));
  }
  row('Mean', ...meansOf(results).map(show.percent));
}
