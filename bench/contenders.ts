import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { classIndices } from '../src/data/classes.ts';
import type { Dataset } from '../src/data/dataset.ts';
import { cellText, isTable } from '../src/data/table.ts';
import { evaluateClasses, evaluateValues } from '../src/model/evaluation.ts';
import type { Outcome } from '../src/model/metrics.ts';
import type { Model } from '../src/model/model.ts';
import type { Predictions } from '../src/model/predictions.ts';
import { qualityOf } from '../src/model/quality.ts';
import type { Errors } from '../src/model/regression-errors.ts';
import { errorsOf } from '../src/model/regression-errors.ts';
import { valuesOf } from '../src/model/targets.ts';
import { type Coverage, coverageOf } from './coverage.ts';
import { PYTHON, PYTHON_ENV, run } from './processes.ts';
import type { SplitTable } from './tables.ts';
import { splitTable } from './tables.ts';

/** A contender's figures on a table's test rows. */
export interface Result {
  /** 1 − AUC for two classes, the log loss for more, and the root mean squared error for a quantity. */
  error: number;
  accuracy?: number;
  auc?: number;
  logLoss?: number;
  r2?: number;
  mae?: number;
  /** Of training, once the table is read. */
  seconds?: number;
  /** The rest are ours alone. */
  estimate?: number;
  bytes?: number;
  /** To predict one record. */
  microseconds?: number;
  members?: string[];
  coverage?: Coverage;
}

type Task = SplitTable['task'];
export type Contender = (table: SplitTable, task: Task) => Promise<Result>;

function ofClasses(outcome: Outcome & Predictions): Result {
  const { accuracy, auc: area, logLoss } = qualityOf(outcome);
  const auc = area ?? Number.NaN;
  const figures = { accuracy, logLoss: logLoss ?? undefined };
  return outcome.classCount === 2 ? { ...figures, auc, error: 1 - auc } : { ...figures, error: logLoss ?? Number.NaN };
}

const ofValues = ({ r2, rmse, mae }: Errors): Result => ({ r2, mae, error: rmse });

/** The median over some records, each a plain object, after as many to warm up. */
function microsecondsOf(model: Model, { x }: Dataset): number | undefined {
  if (!isTable(x)) return undefined;
  const times = Array.from({ length: 600 }, (_, at) => {
    const row = at % x.shape[0];
    const cells = x.columns.map((column) => [
      column.name,
      column.kind === 'number' ? column.values[row] : cellText(column, row),
    ]);
    const [records, start] = [[Object.fromEntries(cells)], performance.now()];
    model.predict(records);
    return 1000 * (performance.now() - start);
  });
  return times.slice(300).sort((a, b) => a - b)[150];
}

export const ours =
  (learn: (rows: Dataset, task: Task) => Promise<Model>): Contender =>
  async ({ train: rows, test }, task) => {
    const start = performance.now();
    const model = await learn(rows, task);
    const seconds = (performance.now() - start) / 1000;
    const { estimate } = model.fit;
    return {
      ...(task === 'regression'
        ? ofValues(errorsOf(await evaluateValues(model, test, {})))
        : ofClasses(await evaluateClasses(model, test, {}))),
      seconds,
      // The test rows are of the training rows' groups.
      estimate: estimate?.knownGroups ?? estimate?.value,
      bytes: model.toBytes().length,
      coverage: estimate ? await coverageOf(model, test) : undefined,
      microseconds: microsecondsOf(model, test),
      members: Object(model.spec).chosen?.members.map(({ kind }: { kind: string }) => kind),
    };
  };

export const peer =
  (name: string): Contender =>
  async ({ path, test }, task) => {
    const { seconds, values, classes, probabilities } = JSON.parse(
      run([PYTHON, 'bench/peers/tables.py', name, path, task], { env: PYTHON_ENV }).stdout,
    );
    if (values)
      return { seconds, ...ofValues(errorsOf({ scores: Float64Array.from(values), values: valuesOf(test) })) };
    const rows: number[][] = probabilities;
    const outcome = {
      classCount: classes.length,
      truth: classIndices(test, classes),
      predicted: Int32Array.from(rows, (row) => row.indexOf(Math.max(...row))),
      scores: Float64Array.from(rows.flatMap((row) => (row.length === 2 ? row[1] : row))),
      probabilities: Float64Array.from(rows.flat()),
    };
    return { seconds, ...ofClasses(outcome) };
  };

const KEPT = process.env.BENCH_RESULTS;
const results: Record<string, Result> = KEPT && existsSync(KEPT) ? JSON.parse(readFileSync(KEPT, 'utf8')) : {};

/** With `BENCH_RESULTS`, each result is kept in that file, so that a run which was stopped can go on. */
export async function resultOf(name: string, contender: Contender, path: string): Promise<Result> {
  const key = `${path.split(/[\\/]/).slice(-3).join('/')} ${name}`;
  if (results[key]) return results[key];
  const table = await splitTable(path);
  results[key] = await contender(table, table.task);
  if (KEPT) writeFileSync(KEPT, JSON.stringify(results));
  return results[key];
}
