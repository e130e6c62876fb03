import { basename } from 'node:path';
import { summarizeMargins } from '../../src/margin/summary.ts';
import { valuesOf } from '../../src/model/targets.ts';
import { meanOf } from '../../src/selection/statistics.ts';
import type { Coverage } from '../coverage.ts';
import { fieldTables, of } from '../field.ts';
import { hasPython } from '../processes.ts';
import * as show from '../table.ts';
import { pathsOf, splitTable } from '../tables.ts';

const COLLECTIONS = ['tables', 'more-tables', 'field'];
const nameOf = (path: string): string => basename(path).replace(/\..*/, '');
const regressionPaths = (): string[] =>
  ['regression', 'large-regression', 'mixed-regression'].flatMap((folder) => pathsOf(folder, COLLECTIONS));

async function benchSkewed(): Promise<void> {
  if (!hasPython('CatBoost', 'pandas, catboost')) return;
  const row = show.startTable('Labels that are never negative, with a skewness over 1', [
    ...['Table', 'Skewness', "MAE over CatBoost's", 'MAE over that without logarithms', 'RMSE over the same'],
  ]);
  const all: number[][] = [];
  for (const path of regressionPaths()) {
    const { min, skewness } = summarizeMargins(valuesOf((await splitTable(path)).train));
    if (min < 0 || skewness <= 1) continue;
    const catBoost = fieldTables().find((table) => table.path === path)?.recorded ?? (await of('CatBoost', path));
    const [own, plain] = [await of('normal', path), await of('without logarithms', path)];
    const ratios = [...[catBoost, plain].map(({ mae }) => Number(own.mae) / Number(mae)), own.error / plain.error];
    all.push(ratios);
    row(nameOf(path), skewness.toFixed(1), ...ratios.map(show.thousandths));
  }
  row('Geometric mean', '', ...[0, 1, 2].map((at) => show.thousandths(show.geometricMean(all.map((own) => own[at])))));
}

async function benchIntervals(): Promise<void> {
  const row = show.startTable('Intervals at a coverage of 0.9, and in each fifth of the predicted values', [
    ...['Table', 'Coverage', 'Lowest fifth', 'Second', 'Third', 'Fourth', 'Highest', 'Width over one width for all'],
  ]);
  const all: number[][] = [];
  const print = (name: string, figures: number[]): void =>
    row(name, ...figures.slice(0, -1).map(show.percent), show.thousandths(figures.at(-1)));
  for (const path of regressionPaths()) {
    const { overall, parts, width } = (await of('normal', path)).coverage as Required<Coverage>;
    all.push([overall, ...parts, width]);
    print(nameOf(path), [overall, ...parts, width]);
  }
  print(
    'Mean',
    all[0].map((_, at) => meanOf(all.map((figures) => figures[at]))),
  );
}

async function benchLaterRows(): Promise<void> {
  const row = show.startTable('Trained on the first four fifths', [
    'Table',
    'R² or accuracy',
    'AUC',
    'Estimate',
    'Coverage at 0.9',
  ]);
  for (const path of pathsOf('time', COLLECTIONS)) {
    const { r2, accuracy, auc, estimate, coverage } = await of('normal', path);
    row(nameOf(path), ...[r2 ?? accuracy, auc, estimate, coverage?.overall].map(show.percent));
  }
}

export async function benchAmounts(): Promise<void> {
  await benchSkewed();
  await benchIntervals();
  await benchLaterRows();
}
