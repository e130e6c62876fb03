import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { train } from '../../src/index.ts';
import { refusalOf } from '../support/expectations.ts';
import { temporaryFolder } from '../support/folder.ts';
import { parquetOf } from '../support/parquet.ts';
import { cli, cliJson } from '../support/processes.ts';
import { columnsOf, parse } from './helpers.ts';

const folder = temporaryFolder();
const records = Array.from({ length: 40 }, (_, row) => ({
  size: row % 9 === 0 ? null : ((row * 37) % 11) / 10,
  count: row % 4,
  colour: ['red', 'grün', null][row % 3],
  day: new Date(Date.UTC(2024, 0, 1 + row)),
  label: row % 4 < 2 ? 'low' : 'high',
}));
const names = Object.keys(records[0]);
const columns = Object.fromEntries(names.map((name) => [name, records.map((record) => record[name])]));
const csv = [names, ...records.map((record) => Object.values(record).map((cell) => cell?.toJSON?.() ?? cell))].join(
  '\n',
);
const jsonLines = records.map((record) => `${JSON.stringify(record)}\n`).join('');
const modelOf = async (content) => JSON.stringify(await train(await parse(content), { model: 'ldm' }));

test.each([
  ['a list of records', JSON.stringify(records)],
  ['indented, with a byte-order mark and CRLF', `\ufeff${JSON.stringify(records, null, 2).replaceAll('\n', '\r\n')}`],
  ["Python's NaN", JSON.stringify(records).replaceAll('null', 'NaN')],
  ['a list under a key', JSON.stringify({ total: 40, results: records })],
  ['columns', JSON.stringify(columns)],
  ["pandas' columns", JSON.stringify(Object.fromEntries(names.map((name) => [name, { ...columns[name] }])))],
  ["pandas' split", JSON.stringify({ columns: names, data: records.map(Object.values) })],
  ['lists under a header', JSON.stringify([names, ...records.map(Object.values)])],
  ['JSON lines', jsonLines],
  ['JSON lines under a comment', `// Exported today\n${jsonLines}`],
  ['Parquet', parquetOf(columns)],
  [
    'Parquet in single precision and several groups',
    parquetOf({ ...columns, count: columns.count.map(BigInt) }, { size: 'FLOAT' }, { rowGroupSize: 16 }),
  ],
])('%s gives the model of the CSV', async (_, content) => {
  expect(await modelOf(content)).toBe(await modelOf(csv));
});

test('nested values become columns, and long whole numbers keep their digits', async () => {
  const data = await parse(
    '[{"a":{"b":1},"e":[2,3],"label":9007199254740993},{"a":{},"e":[4,5],"label":9007199254740992}]',
  );
  expect(columnsOf(data)).toEqual({ 'a.b': [1, Number.NaN], 'e.0': [2, 4], 'e.1': [3, 5] });
  expect(data.y).toEqual(['9007199254740993', '9007199254740992']);
});

test.each([
  ['{"a":1}\n{"a":2,}\n', /line 2: it is not valid JSON/],
  ['[\n{"a":1}\n{"a":2}]', /line 3: it is not valid JSON/],
  ['[{"a":1},3]', /row 2: expected a record/],
  ['{"train":[{"a":1}],"test":[{"a":1},{"a":2}]}', /"train", "test".*`sheet`/],
  ['{"format":"marginkit-model"}', /order of the arguments/],
  [`[{"a":${'['.repeat(99)}${']'.repeat(99)}}]`, /nested more than 16/],
  [`[[${'0,'.repeat(2 ** 24)}0]]`, /limit of 16777216 values/],
  [parquetOf(columns).subarray(0, 300), /cut-off, damaged or encrypted Parquet/],
])('a faulty file is refused (%#)', async (content, message) => {
  expect(await refusalOf(() => parse(content))).toMatch(message);
});

test('predict reads a record that lacks a key, writes JSON lines, and replaces only its own', async () => {
  const [model, data, out] = [folder.path('m.json'), folder.write('rows.jsonl', jsonLines), folder.path('out.jsonl')];
  await cliJson(['train', data, '--out', model]);
  const { stdout } = await cli(['predict', model, '-', '--jsonl'], { input: '{"count":0}' });
  expect(JSON.parse(stdout)).toMatchObject({ label: 'low', score: expect.any(Number) });
  for (const _ of [1, 2]) await cliJson(['predict', model, data, '--out', out]);
  expect(
    readFileSync(out, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).label),
  ).toEqual(columns.label);
  expect((await cli(['predict', model, data, '--out', folder.write('mine.jsonl', jsonLines)])).status).toBe(2);
});
