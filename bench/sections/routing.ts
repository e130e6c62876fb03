import { shuffled } from '../../src/base/random.ts';
import { range } from '../../src/base/vectors.ts';
import { type Dataset, pickRows } from '../../src/data/dataset.ts';
import { compress, evaluate, type Model, predict, type Tagger, train, uncertain } from '../../src/index.ts';
import { readData } from '../../src/node/read-data.ts';
import { meanOf } from '../../src/selection/statistics.ts';
import { coverageOf } from '../coverage.ts';
import { filesOf } from '../messages.ts';
import { hasPython, PYTHON, PYTHON_ENV, run } from '../processes.ts';
import * as show from '../table.ts';
import { pathsOf, splitTable } from '../tables.ts';

const setOf = async (name: string): Promise<Dataset[]> =>
  Promise.all((await filesOf(name)).map((path) => readData(path)));
const accuracyOf = async (model: Model, test: Dataset): Promise<number> =>
  (await evaluate(model, test)).metrics.accuracy;

/** Small models, and how often each finds no class for its own test rows and for trivia questions. */
export async function benchSmallModels(): Promise<void> {
  const [, trivia] = await setOf('trec6');
  const row = show.startTable('Small models, with `abstain` at 0.05 and `coverage` at 0.9', [
    ...[
      'Set',
      'Model',
      'Bytes',
      'Accuracy',
      'No class',
      'No class, trec6',
      'Coverage',
      'Classes in a set',
      'Empty sets, trec6',
    ],
  ]);
  for (const name of ['clinc150', 'banking77']) {
    const [rows, test] = await setOf(name);
    const model = await train(rows);
    const print = async (title: string, own: Model, bytes: number, ...more: string[]): Promise<void> => {
      const withoutClass = async (data: Dataset): Promise<number> =>
        meanOf((await predict(own, data, { abstain: 0.05 })).labels?.map((label) => Number(label === null)) ?? []);
      const shares = [await accuracyOf(own, test), await withoutClass(test), await withoutClass(trivia)];
      row(name, title, bytes, ...shares.map(show.percent), ...more);
    };
    const [{ overall, size }, { sets }] = [
      await coverageOf(model, test),
      await predict(model, trivia, { coverage: 0.9 }),
    ];
    const empty = meanOf(sets?.map(({ length }) => Number(length === 0)) ?? []);
    await print(
      'default, as JSON',
      model,
      JSON.stringify(model).length,
      show.percent(overall),
      show.thousandths(size),
      show.percent(empty),
    );
    for (const json of [false, true]) {
      // It is given the training rows, so that the test rows have no part in it.
      const { model: small, after } = await compress(model, rows, { maxBytes: 150_000, json });
      await print(json ? 'compressed, as JSON' : 'compressed', small, after.bytes);
    }
  }
}

/** What a tenth of the size costs on tables, for every kind of member. */
export async function benchByteBudgets(): Promise<void> {
  const row = show.startTable('Tables: accuracy or R², at shares of the size', [
    'Table',
    'Members',
    'Bytes',
    'Whole',
    '30%',
    '10%',
  ]);
  const paths = ['classification', 'mixed-regression', 'embedding', 'regression'].flatMap((folder) =>
    pathsOf(folder, ['field']).slice(0, 2),
  );
  for (const path of paths) {
    const { name, train: rows, test } = await splitTable(path);
    const model = await train(rows);
    const [bytes, figures] = [model.toBytes().length, [] as string[]];
    for (const share of [1, 0.3, 0.1]) {
      const found = await compress(model, test, { maxBytes: Math.ceil(share * bytes) }).catch((error) => error.message);
      figures.push(found.after ? show.percent(found.after.accuracy ?? found.after.r2) : found);
    }
    row(name, model.spec.chosen?.members.map(({ kind }) => kind).join(', '), bytes, ...figures);
  }
}

const [FIRST_LABELS, ROUND, LAST_LABELS] = [500, 250, 2500];

export async function benchLabelling(): Promise<void> {
  const [pool, test] = await setOf('banking77');
  const row = show.startTable('banking77: accuracy by how the labels are chosen', [
    ...['Seed', `${LAST_LABELS} by uncertain`, `${LAST_LABELS} at random`, `${2 * LAST_LABELS} at random`],
  ]);
  for (const seed of [0, 1, 2]) {
    const order = Array.from(shuffled(pool.x.shape[0], seed));
    const trained = (rows: number[]): Promise<Model> => train(pickRows(pool, rows));
    const labelled = order.slice(0, FIRST_LABELS);
    while (labelled.length < LAST_LABELS) {
      const known = new Set(labelled);
      const others = range(order.length).filter((at) => !known.has(at));
      const { rows } = await uncertain(await trained(labelled), pickRows(pool, others), { count: ROUND });
      labelled.push(...rows.map((each) => others[each.row - 1]));
    }
    const accuracies: number[] = [];
    for (const rows of [labelled, order.slice(0, LAST_LABELS), order.slice(0, 2 * LAST_LABELS)])
      accuracies.push(await accuracyOf(await trained(rows), test));
    row(seed, ...accuracies.map(show.percent));
  }
}

export async function benchTags(): Promise<void> {
  if (!hasPython('scikit-learn', 'sklearn')) return;
  const row = show.startTable('Tags', ['Set', 'Model', 'Micro F1', 'Macro F1', 'Seconds', 'Bytes']);
  for (const path of pathsOf('', ['tags']).filter((file) => file.includes('.jsonl'))) {
    const { name, train: rows, test } = await splitTable(path);
    for (const spec of [{ model: 'auto' }, { model: 'svm' }] as const) {
      const start = performance.now();
      const tagger: Tagger = await train(rows, { ...spec, task: 'tags' });
      const [seconds, { metrics }] = [(performance.now() - start) / 1000, await evaluate(tagger, test)];
      row(
        name,
        spec.model,
        ...[metrics.microF1, metrics.macroF1].map(show.percent),
        show.seconds(seconds),
        tagger.toBytes().length,
      );
    }
    const { micro, macro, seconds } = JSON.parse(
      run([PYTHON, 'bench/peers/tags.py', path], { env: PYTHON_ENV }).stdout,
    );
    row(name, 'scikit-learn', ...[micro, macro].map(show.percent), show.seconds(seconds));
  }
}
