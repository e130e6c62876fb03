import { deriveSeed } from '../../src/base/random.ts';
import type { Spec } from '../../src/families/registry.ts';
import { train } from '../../src/families/train.ts';
import type { Model } from '../../src/model/model.ts';
import { type ComparisonGrid, compare } from '../../src/selection/compare.ts';
import { meanAndStd, meanOf, pairedTTest, SIGNIFICANCE } from '../../src/selection/statistics.ts';
import { tune } from '../../src/selection/tune.ts';
import * as show from '../table.ts';

const TABLES = 200;
const COLUMNS = 10;
const NOISE_ROWS = [40, 60, 80, 100];
const SHIFT = 0.5;

interface Rows {
  x: number[][];
  y: number[];
}

/** Normal columns, each `shift` higher in class 1. The classes alternate, unless `share` gives class 1's chance. */
function tableOf(seed: number, rows: number, shift = 0, share?: number): Rows {
  let drawn = 0;
  const uniform = (): number => (deriveSeed(seed, rows, drawn++) + 0.5) / 2 ** 32;
  const normal = (): number => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  const y = Array.from({ length: rows }, (_, row) => (share === undefined ? row % 2 : Number(uniform() < share)));
  return { x: y.map((label) => Array.from({ length: COLUMNS }, () => normal() + shift * label)), y };
}

const seeds = (count: number): number[] => [...Array(count).keys()];
const noise = (seed: number): Rows => tableOf(seed, NOISE_ROWS[seed % NOISE_ROWS.length]);

/** The share of the tables on which compare, the paired t-test and the corrected resampled one each name a winner. */
async function winnersNamed(tables: Rows[], grid: ComparisonGrid, options = {}, sign?: number): Promise<string[]> {
  const counts = [0, 0, 0];
  for (const data of tables) {
    const [first, second] = Object.values((await compare(data, grid, options)).datasets[0].results);
    const tests = [
      second.versusFirst,
      await pairedTTest(second.values, first.values),
      await pairedTTest(second.values, first.values, 1),
    ];
    for (const [at, test] of tests.entries()) {
      if (test && test.p < SIGNIFICANCE && (sign === undefined || sign * test.difference > 0)) counts[at]++;
    }
  }
  return counts.map((count) => show.percent(count / tables.length));
}

const TESTS = ['compare', 'Paired t-test', 'Corrected resampled t-test'];
const FIXED = { C: 1, gamma: 2 };
/** With one candidate the folds choose nothing. */
const FEW_FOLDS = { folds: 2 };

async function benchLevel(): Promise<void> {
  const row = show.startTable(`Winners named on ${TABLES} tables of noise`, ['Models', ...TESTS]);
  const tables = seeds(TABLES).map(noise);
  const boosted = { models: ['svm', 'adaboost'], ...FIXED, depth: 1, rounds: 50 };
  row('SVM and LDM, fixed', ...(await winnersNamed(tables, { ...FIXED, varianceWeight: 1 / 8 }, FEW_FOLDS)));
  row('SVM and AdaBoost, fixed', ...(await winnersNamed(tables, boosted, FEW_FOLDS)));
  row('The same, 3 splits', ...(await winnersNamed(tables, boosted, { ...FEW_FOLDS, repeats: 3 })));
  const uneven = seeds(TABLES).map((seed) => tableOf(seed, 150, 0, 0.15));
  row('The same, AUC, 15% in one class', ...(await winnersNamed(uneven, boosted, { ...FEW_FOLDS, metric: 'auc' })));
  row('SVM and LDM, tuned', ...(await winnersNamed(tables, {})));
  row('SVM and AdaBoost, tuned', ...(await winnersNamed(tables, { models: ['svm', 'adaboost'] })));
}

function accuracyOnFresh(model: Model, seed: number, shift: number): number {
  const { x, y } = tableOf(-1 - seed, 2000, shift);
  return show.agreement(model.predict(x), y) as number;
}

async function trueAccuracy(spec: Spec, rows: number): Promise<number> {
  const accuracies: number[] = [];
  for (const seed of seeds(60)) {
    const model = await train(tableOf(TABLES + seed, rows, SHIFT), spec);
    accuracies.push(accuracyOnFresh(model, seed, SHIFT));
  }
  return meanOf(accuracies);
}

async function benchPower(): Promise<void> {
  const row = show.startTable('True leads found, SVM over AdaBoost, on 100 tables', [
    'Rows',
    'Rounds',
    'True lead',
    ...TESTS,
  ]);
  for (const rows of [200, 500, 1000]) {
    // AdaBoost gets the rounds that leave it nearest to 5 points behind, when both train on half of the rows.
    const svm = await trueAccuracy({ model: 'svm', ...FIXED }, rows / 2);
    const leads: { rounds: number; lead: number }[] = [];
    for (const rounds of [6, 8, 10, 12, 15, 20, 30, 50]) {
      leads.push({ rounds, lead: svm - (await trueAccuracy({ model: 'adaboost', rounds }, rows / 2)) });
    }
    const [{ rounds, lead }] = leads.sort((a, b) => Math.abs(a.lead - 0.05) - Math.abs(b.lead - 0.05));
    const tables = seeds(100).map((seed) => tableOf(seed, rows, SHIFT));
    const grid = { models: ['svm', 'adaboost'], ...FIXED, depth: 1, rounds };
    row(rows, rounds, show.percent(lead), ...(await winnersNamed(tables, grid, FEW_FOLDS, -1)));
  }
}

async function benchEstimate(): Promise<void> {
  const row = show.startTable(`tune, mean over ${TABLES} tables`, [
    'Tables',
    "The winner's own score",
    'Estimate',
    'Its standard error',
    'On new rows',
  ]);
  const kinds: [name: string, shift: number, table: (seed: number) => Rows][] = [
    ['Noise', 0, noise],
    ['Noise, 40 rows, labels by a coin', 0, (seed) => tableOf(seed, 40, 0, 0.5)],
    ['Shifted classes, 100 rows', SHIFT, (seed) => tableOf(seed, 100, SHIFT)],
  ];
  for (const [name, shift, table] of kinds) {
    const [own, estimates, fresh]: number[][] = [[], [], []];
    for (const seed of seeds(TABLES)) {
      const { validation, estimate, model } = await tune(table(seed));
      own.push(validation.value);
      estimates.push(estimate.value);
      fresh.push(accuracyOnFresh(model, seed, shift));
    }
    const { mean, std } = meanAndStd(estimates);
    row(name, ...[meanOf(own), mean, std / Math.sqrt(TABLES), meanOf(fresh)].map(show.percent));
  }
}

/** Whether the figures of tune and compare mean what they say, on made-up tables whose truth is known. */
export async function benchHonesty(): Promise<void> {
  await benchEstimate();
  await benchPower();
  await benchLevel();
}
