import { auto } from '../../src/auto/family.ts';
import type { FilledAutoSpec } from '../../src/auto/spec.ts';
import { trainAuto } from '../../src/auto/train.ts';
import { targetsFor } from '../../src/families/registry.ts';
import { marginQuantile } from '../../src/margin/order.ts';
import type { Labelled } from '../../src/model/targets.ts';
import { prepareTraining } from '../../src/model/training-set.ts';
import { meanAndStd, meanOf } from '../../src/selection/statistics.ts';
import type { Contender, Result } from '../contenders.ts';
import { ours, resultOf } from '../contenders.ts';
import { type FieldTable, fieldTables, of } from '../field.ts';
import { hasPython, THREADS } from '../processes.ts';
import * as show from '../table.ts';
import { geometricMean, thousandths } from '../table.ts';
import { pathsOf } from '../tables.ts';

/** Where CatBoost was recorded to take longer than this on one thread, it is not run again, and the table is not timed. */
const SLOW_SECONDS = 50;

/** The error is the recorded one, for which CatBoost read free text as text. Only the time is this run's. */
const catBoostOf = async ({ path, recorded }: FieldTable): Promise<Result> => ({
  ...recorded,
  seconds: (recorded.seconds as number) > SLOW_SECONDS ? undefined : (await of('CatBoost', path)).seconds,
});

const known = (values: (number | undefined)[]): number[] =>
  values.filter((value): value is number => Number.isFinite(value));
const median = (values: (number | undefined)[]): number => marginQuantile(known(values), 0.5);
const over = (above = Number.NaN, below = Number.NaN): number => above / below;

/** Prints each table's errors over CatBoost's and its seconds, and then their summaries. */
async function fieldContest(names: string[], tables = fieldTables()): Promise<void> {
  if (tables.length === 0 || !hasPython('CatBoost and LightGBM', 'pandas, catboost, lightgbm')) return;
  const row = show.startTable("Error over CatBoost's, and seconds", [
    'Table',
    'Seen',
    'CatBoost s',
    ...names,
    'Members',
  ]);
  const lines: { isSeen: boolean; catBoost: Result; results: Record<string, Result> }[] = [];
  for (const table of tables) {
    const [catBoost, results] = [await catBoostOf(table), {} as Record<string, Result>];
    for (const name of new Set([...names, 'LightGBM'])) results[name] = await of(name, table.path);
    lines.push({ isSeen: table.isSeen, catBoost, results });
    const cells = names.map(
      (name) => `${thousandths(results[name].error / catBoost.error)}, ${show.seconds(results[name].seconds)}`,
    );
    row(
      table.name,
      table.isSeen ? 'yes' : '',
      show.seconds(catBoost.seconds),
      ...cells,
      results[names[0]].members?.join(', '),
    );
  }
  const errors = show.startTable("Geometric means over CatBoost's, and medians of the ratios of times", [
    ...['Model', 'Error, unseen tables', 'Error, all', 'Lower on', 'At worst', 'Log loss'],
    ...["Time over CatBoost's", "Time over LightGBM's"],
  ]);
  for (const name of names) {
    const ratios = (figure: 'error' | 'logLoss' | 'seconds', some = lines): number[] =>
      known(some.map(({ catBoost, results }) => over(results[name][figure], catBoost[figure])));
    const all = ratios('error');
    errors(
      name,
      ...[
        ratios(
          'error',
          lines.filter(({ isSeen }) => !isSeen),
        ),
        all,
      ]
        .map(geometricMean)
        .map(thousandths),
      `${all.filter((ratio) => ratio < 1).length} of ${all.length}`,
      ...[Math.max(...all), geometricMean(ratios('logLoss')), median(ratios('seconds'))].map(thousandths),
      median(lines.map(({ results }) => over(results[name].seconds, results.LightGBM.seconds))).toFixed(1),
    );
  }
  const models = show.startTable('The models', [
    ...['Effort', 'Median MB', 'Most MB', 'One record, median µs', 'Most µs'],
    ...['Estimate less test result, points', 'Its deviation'],
  ]);
  for (const name of names.filter((each) => each !== 'LightGBM')) {
    const own = lines.map(({ results }) => results[name]);
    const [sizes, times] = [
      known(own.map(({ bytes }) => over(bytes, 1e6))),
      known(own.map(({ microseconds }) => microseconds)),
    ];
    const gaps = own.map(({ estimate, accuracy, r2 }) => 100 * (Number(estimate) - Number(accuracy ?? r2)));
    models(
      name,
      ...[median(sizes), Math.max(...sizes)].map((size) => size.toFixed(2)),
      ...[median(times), Math.max(...times)].map(show.whole),
      ...Object.values(meanAndStd(gaps)).map((value) => value.toFixed(2)),
    );
  }
}

export const benchTables = (): Promise<void> => fieldContest(['normal', 'quick', 'LightGBM']);
/** The large tables, and those with long texts, would take an hour. */
export const benchBestEffort = (): Promise<void> =>
  fieldContest(
    ['best', 'normal'],
    fieldTables().filter(({ path }) => !/(large|mixed)-\w+[\\/][^\\/]+$/.test(path)),
  );

/** Smaller tables, most of them of numbers alone. */
export async function benchSmallTables(): Promise<void> {
  const names = ['normal', 'quick', ...(hasPython('LightGBM', 'pandas, lightgbm') ? ['LightGBM'] : [])];
  const figures = ['accuracy', 'auc', 'r2'] as const;
  const row = show.startTable('Means, in percent', [
    'Tables',
    'Model',
    'Accuracy',
    'AUC',
    'R²',
    'Estimate less test result',
  ]);
  for (const collection of ['tables', 'more-tables']) {
    const paths = ['classification', 'regression'].flatMap((folder) => pathsOf(folder, [collection]));
    for (const name of names) {
      const results: Result[] = [];
      for (const path of paths) results.push(await of(name, path));
      const gaps = known(results.map(({ estimate, accuracy, r2 }) => Number(estimate) - Number(accuracy ?? r2)));
      const means = [...figures.map((figure) => known(results.map((result) => result[figure]))), gaps].map((own) =>
        own.length > 0 ? meanOf(own) : undefined,
      );
      row(collection, name, ...means.map(show.percent));
    }
  }
}

/** The blend at its normal effort, without one kind of member. */
const without = (kind: string): Contender =>
  ours((rows, task) => {
    const whole = targetsFor([{ model: 'auto', task }], rows);
    const set = prepareTraining(whole.data, auto.scale({}, whole.data), whole as Labelled);
    return trainAuto(auto.fill({}, set) as FilledAutoSpec, set, { threads: THREADS }, (name) => name !== kind);
  });

export async function benchAutoParts(): Promise<void> {
  const tables = fieldTables();
  if (tables.length === 0) return;
  const row = show.startTable('What each kind of member is worth', [
    'Member',
    'In the blend of',
    'Error without it, over that with it',
    'At most',
  ]);
  for (const kind of ['kernel', 'additive', 'linear']) {
    const ratios: number[] = [];
    let used = 0;
    for (const { path } of tables) {
      const { error, members = [] } = await of('normal', path);
      used += Number(members.includes(kind));
      ratios.push(members.includes(kind) ? (await resultOf(`without ${kind}`, without(kind), path)).error / error : 1);
    }
    row(kind, `${used} of ${tables.length}`, ...[geometricMean(ratios), Math.max(...ratios)].map(thousandths));
  }
}
