import { writeFileSync } from 'node:fs';
import { deriveSeed, shuffled } from '../../src/base/random.ts';
import { range } from '../../src/base/vectors.ts';
import { type Dataset, pickRows } from '../../src/data/dataset.ts';
import { type NumberColumn, ownSchema, type Table } from '../../src/data/table.ts';
import { train } from '../../src/families/train.ts';
import { drift } from '../../src/inspection/drift.ts';
import { explain } from '../../src/inspection/explain.ts';
import { suspects } from '../../src/inspection/suspects.ts';
import { sortedClasses } from '../../src/margin/classes.ts';
import { marginQuantile } from '../../src/margin/order.ts';
import { momentsOf } from '../../src/model/regression-errors.ts';
import { readData } from '../../src/node/read-data.ts';
import { meanOf } from '../../src/selection/statistics.ts';
import { hasPython, PYTHON, PYTHON_ENV, run, scratch } from '../processes.ts';
import * as show from '../table.ts';
import { tablesOf } from '../tables.ts';

const deviationOf = (values: ArrayLike<number>): number =>
  Math.sqrt(momentsOf(Float64Array.from(values).filter(Number.isFinite)).variance);

function withColumns(data: Dataset, columns: Table['columns']): Dataset {
  return { ...data, x: { columns, named: true, shape: [data.x.shape[0], columns.length], schema: ownSchema(columns) } };
}

/** With a last column of noise. */
function planted(data: Dataset, seed: number): Dataset {
  const { columns } = data.x as Table;
  const values = Float64Array.from(range(data.x.shape[0]), (row) => deriveSeed(seed, row) / 2 ** 32);
  return withColumns(data, [...columns, { kind: 'number', name: 'planted', position: columns.length + 1, values }]);
}

/** `auto` is trained on up to 2,000 rows of each table, with a useless column added, and tried on its test third. */
export async function benchDecisions(): Promise<void> {
  const figures = new Map<string, number[]>();
  const note = (name: string, value: number | boolean): unknown =>
    figures.get(name)?.push(Number(value)) ?? figures.set(name, [Number(value)]);
  for (const task of ['classification', 'regression'] as const) {
    for await (const table of tablesOf(task)) {
      const some = pickRows(table.train, shuffled(table.train.x.shape[0], 0).subarray(0, 2000));
      const [model, test] = [await train(planted(some, 1), { task }), planted(table.test, 2)];
      const y = test.y ?? [];
      const { columns } = test.x as Table;
      const numbers = columns.filter(
        (column): column is NumberColumn => column.kind === 'number' && deviationOf(column.values) > 0,
      );
      const chosen = numbers[deriveSeed(y.length) % numbers.length];
      const step = deviationOf(chosen.values);
      const shifted = {
        ...chosen,
        values: chosen.values.map((value) => value + step),
        texts: undefined,
        decimals: undefined,
      };
      const found = await drift(
        model,
        withColumns(
          test,
          columns.map((column) => (column === chosen ? shifted : column)),
        ),
      );
      note(
        'drift: a shifted column found and named first',
        found.columns[0].drifted && found.columns[0].column === chosen.name,
      );

      const { importance } = await explain(model, pickRows(test, shuffled(y.length, 0).subarray(0, 30)));
      note(
        "explain: the planted column's importance",
        importance.find(({ column }) => column === 'planted')?.value ?? Number.NaN,
      );
      const start = performance.now();
      for (const row of range(3)) await explain(model, pickRows(test, [row]));
      if (some.x.shape[0] === 2000)
        note('explain: milliseconds for one row, on 2,000 rows', (performance.now() - start) / 3);
    }
  }
  const row = show.startTable('From a model to a decision', ['Figure', 'Tables', 'Mean', 'Least', 'Median', 'Most']);
  for (const [name, values] of figures)
    row(
      name,
      values.length,
      ...[meanOf(values), ...[0, 0.5, 1].map((share) => marginQuantile(values, share))].map((value) =>
        value.toFixed(3),
      ),
    );
}

/** On up to 1,000 rows of each table, of which 5% get another label. */
export async function benchSuspects(): Promise<void> {
  if (!hasPython('LightGBM', 'lightgbm, pandas')) return;
  const row = show.startTable('The share of the changed labels among as many suspects', [
    'Table',
    'suspects',
    'LightGBM',
  ]);
  const shares: number[][] = [];
  for await (const { name, path } of tablesOf('classification')) {
    const whole = await readData(path);
    const rows = shuffled(whole.x.shape[0], 1).subarray(0, 1000);
    const data = pickRows(whole, rows);
    const [classes, changed] = [sortedClasses(data.y ?? []), Math.round(rows.length / 20)];
    const y = (data.y ?? []).map((label, at) =>
      at < changed
        ? classes[(classes.indexOf(label) + 1 + (deriveSeed(at) % (classes.length - 1))) % classes.length]
        : label,
    );
    writeFileSync(scratch('labels.json'), JSON.stringify([Array.from(rows), y]));
    const theirs: number[] = JSON.parse(
      run([PYTHON, 'bench/peers/suspects.py', path, scratch('labels.json')], { env: PYTHON_ENV }).stdout,
    );
    const ours = (await suspects({ ...data, y }, { task: 'classification' })).suspects.map(
      (suspect) => suspect.row - 1,
    );
    const own = [ours, theirs].map(
      (ranking) => ranking.slice(0, changed).filter((at) => at < changed).length / changed,
    );
    shares.push(own);
    row(name, ...own.map(show.percent));
  }
  const count = (sign: number): number => shares.filter(([ours, theirs]) => Math.sign(ours - theirs) === sign).length;
  row(
    `Mean (${count(1)} wins, ${count(-1)} losses)`,
    ...[0, 1].map((at) => show.percent(meanOf(shares.map((own) => own[at])))),
  );
}
