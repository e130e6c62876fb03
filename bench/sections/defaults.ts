import { shuffled } from '../../src/base/random.ts';
import { type Dataset, pickRows } from '../../src/data/dataset.ts';
import type { Spec } from '../../src/families/registry.ts';
import { train } from '../../src/families/train.ts';
import { readData } from '../../src/node/read-data.ts';
import type { Grid } from '../../src/selection/grid.ts';
import { meanOf, signedRankTest } from '../../src/selection/statistics.ts';
import { tune } from '../../src/selection/tune.ts';
import { ours, resultOf } from '../contenders.ts';
import { fieldTables } from '../field.ts';
import { THREADS } from '../processes.ts';
import * as show from '../table.ts';
import { pathsOf } from '../tables.ts';

const MOST_ROWS = 800;
const FOLDS = 5;
const COSTS = [1, 2, 4, 8];

/** Each candidate's cross-validated accuracy, by its name. ODM's λ is in units of a problem's rows. */
async function accuraciesOn(whole: Dataset, kernel: 'rbf' | 'linear'): Promise<Map<string, number>> {
  const data = pickRows(whole, shuffled(whole.x.shape[0], 0).slice(0, MOST_ROWS));
  const rows = (2 * (1 - 1 / FOLDS) * data.x.shape[0]) / new Set(data.y).size;
  const first = await train(data, { model: 'svm', task: 'classification', kernel }, { threads: THREADS });
  const shared = { task: 'classification', kernel, gamma: first.spec.gamma, tol: 0.01 } as const;
  const grids: Grid[] = [
    { model: 'svm', C: COSTS },
    { model: 'ldm', C: COSTS, varianceWeight: [1 / 32, 1 / 8], meanWeight: [1 / 8, 1 / 2] },
    {
      model: 'odm',
      lambda: [1 / 8, 1 / 4, 1 / 2, 1, 2].map((share) => share * rows),
      theta: [0.3, 0.6],
      mu: [0.2, 0.5],
    },
  ];
  const found = new Map<string, number>();
  for (const grid of grids) {
    const { trials } = await tune(data, { ...grid, ...shared } as Grid, { folds: FOLDS, threads: THREADS });
    for (const { spec, accuracy } of trials) {
      const settingOf = (key: string): number => Reflect.get(spec, key) / (key === 'lambda' ? rows : 1);
      const settings = Object.keys(grid)
        .slice(1)
        .map((key) => `${key} ${Number(settingOf(key).toPrecision(3))}`);
      found.set([grid.model, ...settings].join(', '), accuracy ?? Number.NaN);
    }
  }
  return found;
}

/** The constants of untuned kernel machines are ranked on some tables, and measured on others. */
export async function benchMachineDefaults(): Promise<void> {
  const groups = [
    [...pathsOf('.', ['uci']).filter((path) => !path.includes('house')), ...pathsOf('classification', ['tables'])],
    pathsOf('classification', ['more-tables', 'field']),
  ];
  const results: Map<string, number>[][][] = [];
  for (const paths of groups) {
    const own: Map<string, number>[][] = [[], []];
    for (const path of paths) {
      const data = await readData(path);
      for (const [at, kernel] of (['rbf', 'linear'] as const).entries()) own[at].push(await accuraciesOn(data, kernel));
    }
    results.push(own);
  }
  const names = [...results[0][0][0].keys()];
  const leads = (name: string, tables: Map<string, number>[]): number[] =>
    tables.map((table) => Number(table.get(name)) - Number(table.get(names[0])));
  const row = show.startTable(
    `Points of accuracy over an SVM at C = 1, on ${groups[0].length} tables that rank and ${groups[1].length} others`,
    [...['Candidate', 'RBF, ranking', 'Linear, ranking', 'RBF, others', 'p', 'Linear, others', 'p']],
  );
  for (const model of ['svm', 'ldm', 'odm']) {
    const merit = (name: string): number => meanOf(leads(name, results[0].flat()));
    const ranked = names.filter((name) => name.startsWith(model)).sort((a, b) => merit(b) - merit(a));
    for (const name of ranked) {
      const [ranking, others] = results.map((kernels) => kernels.map((tables) => leads(name, tables)));
      const lead = (values: number[]): string => (100 * meanOf(values)).toFixed(2);
      row(name, ...ranking.map(lead), ...others.flatMap((values) => [lead(values), signedRankTest(values).toFixed(3)]));
    }
  }
}

/** Default trees with LDM's variance term, on the tables that `auto`'s constants were chosen on and on the others. */
export async function benchTreeVariance(): Promise<void> {
  const tables = fieldTables().filter(({ path }) => /[/-]classification/.test(path) && !path.includes('mixed'));
  const row = show.startTable('Trees with the variance term: their error over that of plain trees', [
    ...['Weight', 'Seen tables', 'Unseen tables', 'Lower on', 'Log loss, unseen'],
  ]);
  const resultWith = (varianceWeight: number, path: string) => {
    const spec: Spec = { model: 'trees', task: 'classification', varianceWeight };
    return resultOf(
      `trees ${varianceWeight}`,
      ours((rows) => train(rows, spec, { threads: THREADS })),
      path,
    );
  };
  for (const weight of [0.001, 0.004, 0.02]) {
    const ratios: { isSeen: boolean; error: number; logLoss: number }[] = [];
    for (const { path, isSeen } of tables) {
      const [plain, own] = [await resultWith(0, path), await resultWith(weight, path)];
      ratios.push({ isSeen, error: own.error / plain.error, logLoss: Number(own.logLoss) / Number(plain.logLoss) });
    }
    const [seen, unseen] = [true, false].map((wanted) => ratios.filter(({ isSeen }) => isSeen === wanted));
    const mean = (some: typeof ratios, figure: 'error' | 'logLoss'): string =>
      show.thousandths(show.geometricMean(some.map((each) => each[figure])));
    const lower = `${unseen.filter(({ error }) => error < 1).length} of ${unseen.length} unseen`;
    row(weight, mean(seen, 'error'), mean(unseen, 'error'), lower, mean(unseen, 'logLoss'));
  }
}
