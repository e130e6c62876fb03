import { basename } from 'node:path';
import { deriveSeed, shuffled } from '../../src/base/random.ts';
import { pickRows } from '../../src/data/dataset.ts';
import { drift, evaluate, type Metric, train } from '../../src/index.ts';
import { readData } from '../../src/node/read-data.ts';
import { meanOf } from '../../src/selection/statistics.ts';
import type { Coverage } from '../coverage.ts';
import { fieldTables, of } from '../field.ts';
import * as show from '../table.ts';
import { pathsOf } from '../tables.ts';

const COLLECTIONS = ['tables', 'more-tables', 'field'];
const TABLE_FOLDERS = ['', 'large-', 'mixed-'].flatMap((kind) => [`${kind}classification`, `${kind}regression`]);
const MOST_IN_A_HALF = 3000;

/** Each half of a table is trained on, and the other is checked against it. */
export async function benchDrift(): Promise<void> {
  const row = show.startTable('False alarms of drift, on random halves', ['Kind', 'Checks', 'Alarms', 'Which']);
  for (const [kind, folders] of Object.entries({
    Tables: [...TABLE_FOLDERS, 'anomaly', 'time', 'embedding'],
    Text: ['text'],
  })) {
    const [paths, alarms] = [folders.flatMap((folder) => pathsOf(folder, COLLECTIONS)), [] as string[]];
    for (const path of paths) {
      const data = await readData(path);
      const order = shuffled(data.x.shape[0], 1).subarray(0, 2 * MOST_IN_A_HALF);
      const halves = [0, 1].map((half) => pickRows(data, order.filter((_, at) => at % 2 === half).sort()));
      for (const [known, fresh] of [halves, halves.toReversed()]) {
        const { drifted, columns } = await drift(await train(known, { effort: 'quick' }), fresh);
        if (drifted) alarms.push(`${basename(path)} (${columns[0].drifted ? columns[0].column : 'the scores'})`);
      }
    }
    row(kind, 2 * paths.length, alarms.length, alarms.join(', '));
  }
}

export async function benchSets(): Promise<void> {
  const row = show.startTable('Sets at a coverage of 0.9; a class counts if it has 30 test rows', [
    'Table',
    'Coverage',
    'Worst class',
    'Classes in a set',
  ]);
  const paths = [...pathsOf('classification', ['tables', 'more-tables']), ...fieldTables().map(({ path }) => path)];
  const all: number[][] = [];
  for (const path of paths.filter((each) => each.includes('classification'))) {
    const { overall, parts, size } = (await of('normal', path)).coverage as Required<Coverage>;
    if (parts.length > 0) all.push([overall, Math.min(...parts), size]);
    if (parts.length > 0) row(basename(path), ...[overall, Math.min(...parts)].map(show.percent), size.toFixed(2));
  }
  const [overall, worst, size] = [0, 1, 2].map((at) => meanOf(all.map((figures) => figures[at])));
  row(`Mean of ${all.length}`, ...[overall, worst].map(show.percent), size.toFixed(2));
}

const TRIALS = 300;

interface Setting {
  metric: Metric;
  /** The share of the rows in the positive class; none for an amount. */
  share?: number;
  /** Rows come in groups of so many, which are near copies. */
  group?: number;
}

/** Two columns tell of the label alike, but that the first has `lead` times its signal more. */
function rowsOf(
  { share, group = 1 }: Setting,
  rows: number,
  lead: number,
  seed: number,
): { x: number[][]; y: number[]; groups?: number[] } {
  const uniform = (row: number, draw: number): number => (deriveSeed(seed, row, draw) + 0.5) / 2 ** 32;
  const normal = (row: number, draw: number): number =>
    Math.sqrt(-2 * Math.log(uniform(row, draw))) * Math.cos(2 * Math.PI * uniform(row, draw + 1));
  const groups = Array.from({ length: rows }, (_, row) => Math.floor(row / group));
  const signals = groups.map((own) => (share ? 1.5 * Number(uniform(own, 0) < share) : normal(own, 0)));
  const x = groups.map((own, row) =>
    [1 / (1 + lead), 1].map(
      (noise, at) => signals[row] + noise * normal(own, 2 + 2 * at) + 0.1 * normal(row, 6 + 2 * at),
    ),
  );
  return {
    x,
    y: signals.map((signal) => (share ? Number(signal > 0) : Math.exp(signal))),
    ...(group > 1 && { groups }),
  };
}

/** The two models are one model with its columns swapped, so without a lead they are exactly as good. */
export async function benchVersus(): Promise<void> {
  const row = show.startTable(`evaluate with versus, in ${TRIALS} trials`, [
    'Metric',
    'Rows',
    'Winner named among equals',
    'A true lead',
    'Found',
  ]);
  const settings: Setting[] = [
    { metric: 'accuracy', share: 0.5 },
    { metric: 'accuracy', share: 0.5, group: 5 },
    { metric: 'auc', share: 0.1 },
    { metric: 'mae' },
    { metric: 'r2' },
  ];
  for (const setting of settings) {
    const { x, y } = rowsOf(setting, 1000, 0, -1);
    const task = setting.share ? 'classification' : 'regression';
    const [first, second] = await Promise.all(
      [0, 1].map((used) =>
        train(
          { x: x.map(([value]) => (used === 0 ? [value, 0] : [0, value])), y },
          { model: 'odm', kernel: 'linear', scale: 'none', task },
        ),
      ),
    );
    for (const rows of [200, 1000]) {
      const found = [[], []] as { verdict: string; difference: number }[][];
      for (const [at, lead] of [0, 0.25].entries())
        for (let trial = 0; trial < TRIALS; trial++) {
          const { versus } = await evaluate(first, rowsOf(setting, rows, lead, trial), {
            versus: second,
            metric: setting.metric,
          });
          if (versus) found[at].push(versus);
        }
      const [named, better] = found.map((own, at) =>
        meanOf(own.map(({ verdict }) => Number(at === 0 ? verdict !== 'tie' : verdict === 'better'))),
      );
      const title = `${setting.metric}${setting.group ? `, groups of ${setting.group}` : ''}`;
      row(
        title,
        rows,
        show.percent(named),
        show.thousandths(meanOf(found[1].map(({ difference }) => difference))),
        show.percent(better),
      );
    }
  }
}
