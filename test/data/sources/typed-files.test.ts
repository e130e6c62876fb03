import { mkdirSync, readFileSync } from 'node:fs';
import { tableFromIPC } from 'apache-arrow';
import { describe, expect, test } from 'vitest';
import { toDataset } from '../../../src/data/input.ts';
import { evaluate, train, validate } from '../../../src/index.ts';
import { readData } from '../../../src/node/index.ts';
import { caseFile } from '../../support/data.ts';
import { refusalOf } from '../../support/expectations.ts';
import { temporaryFolder } from '../../support/folder.ts';
import { parquetOf } from '../../support/parquet.ts';
import { cliJson } from '../../support/processes.ts';
import { columnsOf, parse } from '../helpers.ts';

const folder = temporaryFolder();
const read = (name, options?) => readData(caseFile(name), options);
const firstRows = (data, rows = 3) =>
  Object.entries(columnsOf(data)).map(([name, cells]) => [name, ...cells.slice(0, rows)]);
const SVM = { model: 'svm' };

test.each([
  ['leak.parquet', ['a', 'b'], 'label'],
  ['sampled.parquet', ['a', 'b'], 'churn'],
  ['year-column.parquet', ['a', '2023'], 'churn'],
  ['null-list.parquet', ['emb.0', 'emb.1'], 'churn'],
  ['null-struct.parquet', ['a', 'user.plan'], 'churn'],
])('%s has the features %j and the label %s', async (name, features, label) => {
  const data = await read(name);
  expect([data.x.columns.map((column) => column.name), data.labelName]).toEqual([features, label]);
});

test('a declared string is no number and no gap', async () => {
  expect(firstRows(await read('strings.parquet'), 2)).toEqual([
    ['icd', '250.1', '250.10'],
    ['region', 'NA', 'EU'],
    ['zip', '01234', '98765'],
  ]);
});

test('a column that cannot be read is named, and can be left out', async () => {
  expect(await refusalOf(() => read('interval.parquet'))).toMatch(/column "waited" holds intervals/);
  expect((await read('interval.parquet', { ignore: 'waited' })).x.shape[1]).toBe(1);
  expect(await refusalOf(() => read('no-result.xlsx'))).toMatch(/row 2, column 2: the formula has no stored result/);
});

test('a file of columns that lacks one is refused, as a CSV is', async () => {
  const like = await train(await read('sampled.parquet'), SVM);
  expect(await refusalOf(() => read('lacks-a.parquet', { like }))).toMatch(/needs the column "a"/);
  expect(await refusalOf(() => like.predict({ b: [1] }))).toMatch(/needs the column "a"/);
});

test('times of day, merged cells and the dates of East Asia are read as they are shown', async () => {
  for (const name of ['clock.xlsx', 'clock.parquet']) expect(columnsOf(await read(name)).at[0]).toBe('11:32:00');
  expect(columnsOf(await read('format31.xlsx')).day.slice(0, 2)).toEqual(['2024-01-01', '2024-01-02']);
  expect(columnsOf(await read('merged.xlsx')).region.slice(0, 40)).toEqual(Array(40).fill('north'));
});

describe("Arrow's types", () => {
  const expected = [
    ['size', 0.1, Number.NaN, 2.5],
    ['town', 'Oslo', 'Rome', 'NA'],
    ['price', 1.25, -3.1, Number.NaN],
    ['at', '09:30:00', '17:05:01', null],
    ['day', '2024-03-31', '2024-03-31', '2024-03-31'],
    ['user.plan', 'p', null, 'q'],
  ];

  test.each(['lz4', 'zstd'])('are read from a file that pyarrow packed with %s', async (codec) => {
    expect(firstRows(await read(`typed-${codec}.arrow`))).toEqual(expected);
  });

  test('are read from a table of apache-arrow', () => {
    expect(firstRows(toDataset({ x: tableFromIPC(readFileSync(caseFile('typed.arrow'))), label: 'label' }))).toEqual(
      expected,
    );
  });

  test('a file that is cut off is refused', async () => {
    expect(await refusalOf(() => parse(readFileSync(caseFile('typed.arrow')).subarray(0, 900)))).toMatch(
      /damaged Arrow file/,
    );
  });
});

test.each([
  ['{"a":{"9":1,"2":2},"label":{"9":"p","2":"q"}}', { a: [1, 2] }],
  ['{"a":{"c0":1,"c1":2},"label":{"c0":"p","c1":"q"}}', { a: [1, 2] }],
  ['{"c0":{"a":1,"label":"p"},"c1":{"a":2,"label":"q"}}', { a: [1, 2] }],
  ['{"schema":{"primaryKey":["key"]},"data":[{"key":5,"a":1,"label":"p"},{"key":3,"a":2,"label":"q"}]}', { a: [1, 2] }],
  ['{"a":"x\u2028y","label":"p"}\n{"a":"z\u2028# w","label":"q"}', { a: ['x\u2028y', 'z\u2028# w'] }],
  ['[{"a":null,"label":"p"},{"a":{"b":1},"label":"q"}]', { 'a.b': [Number.NaN, 1] }],
])('the JSON %s is read as pandas reads it', async (text, columns) => {
  const data = await parse(text);
  expect([columnsOf(data), data.y]).toEqual([columns, ['p', 'q']]);
});

test.each(['{"text":["a b","c d"]}', '{"text":{"0":"a b","1":"c d"}}'])(
  '%s is one column of two rows',
  async (text) => {
    expect((await parse(text)).y).toEqual(['a b', 'c d']);
  },
);

describe('records', () => {
  const rows = Array.from({ length: 40 }, (_, row) => ({
    visits: BigInt(row % 7),
    user: { gender: 'fm'[row % 2], since: { toString: () => `2024-01-${10 + (row % 9)}` } },
    embedding: Float32Array.of(row % 3, row % 5),
    churned: row % 7 > 3,
  }));

  test('may hold their label, BigInt, nested objects, values that spell themselves and lists of numbers', async () => {
    const model = await train(rows, { label: 'churned', ...SVM });
    expect(model.schema.map(({ name, kind }) => `${name} ${kind}`)).toEqual([
      'visits number',
      'user.gender category',
      'user.since date',
      'embedding.0 number',
      'embedding.1 number',
      'churned category',
    ]);
    expect(model.classes).toEqual([false, true]);
    expect((await evaluate(model, rows)).rows).toBe(40);
    expect(await validate(rows, { label: 'churned', ...SVM })).toEqual(
      await validate({ x: rows, label: 'churned' }, SVM),
    );
  });

  test('an option beside x has its effect, or is refused', async () => {
    const [x, y] = [
      rows.map(({ visits, user }) => ({ visits, gender: user.gender })),
      rows.map(({ churned }) => churned),
    ];
    expect((await train({ x, y, ignore: ['gender'] }, SVM)).featureNames).toEqual(['visits']);
    expect((await train({ x: y.map((_, row) => [row, row % 2]), y, ignore: '1' }, SVM)).featureNames).toEqual([
      'column 2',
    ]);
    expect(await refusalOf(() => train({ x, y, ignroe: ['gender'] }))).toMatch(/"ignroe" would have no effect/);
    expect(await refusalOf(() => train({ x, y, ignore: ['sex'] }))).toMatch(/no column "sex" for `ignore`/);
    expect(await refusalOf(() => train({ x, y, sheet: 2 }))).toMatch(/`sheet` is for a file/);
    expect(await refusalOf(() => train({ x, y, label: 'gender' }))).toMatch(/given twice/);
    expect(await refusalOf(async () => train({ ...(await read('plain.csv')), ignore: 'age' }))).toMatch(
      /Give it to readData/,
    );
    expect(await refusalOf(() => train(x))).toMatch(/name their column with `label`/);
  });

  test('1 and 0 stand for true and false, in columns and in labels', async () => {
    const x = rows.map(({ churned }, row) => ({ member: churned, size: row % 3 }));
    const model = await train({ x, y: x.map(({ member }) => member) }, SVM);
    const [given, y] = [[1, 0, '1', 'FALSE'].map((member) => ({ member, size: 1 })), [1, 0, 1, 0]];
    expect(model.margins({ x: given, y }).map(Math.sign)).toEqual([1, 1, 1, 1]);
  });
});

describe('several files', () => {
  const [first, second] = [
    folder.write('jan.csv', 'a,label\n1,p\n2,q\n'),
    folder.write('feb.csv', 'label,a\np,1.5\nq,2.5\n'),
  ];

  test('are one table on the command line', async () => {
    expect(await cliJson(['train', first, second, '--model', 'svm'])).toMatchObject({
      rows: 4,
      schema: [{ name: 'a' }, { role: 'label' }],
    });
  });

  test('a fault names its own file and line', async () => {
    expect(await refusalOf(() => readData([first, folder.write('mar.csv', 'a,label\n3,p\ninf,q\n')]))).toMatch(
      /mar\.csv, line 3, column "a"/,
    );
    expect(await refusalOf(() => readData([first, folder.write('apr.csv', 'b,label\n3,p\n')]))).toMatch(
      /apr\.csv lacks column "a"/,
    );
  });

  test('a folder gives back the columns by which it is parted', async () => {
    for (const town of ['New%20York', 'Oslo']) {
      mkdirSync(folder.path(`parted/town=${town}`), { recursive: true });
      folder.write(`parted/town=${town}/0.parquet`, parquetOf({ a: [1], kind: ['p'] }));
    }
    expect(columnsOf(await readData(folder.path('parted')))).toEqual({ town: ['New York', 'Oslo'], a: [1, 1] });
  });
});
