import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import Papa from 'papaparse';
import { describe, expect, test } from 'vitest';
import { train } from '../../src/index.ts';
import { internalsOf } from '../../src/model/internals.ts';
import { caseFile } from '../support/data.ts';
import { workbook } from '../support/workbook.ts';
import { columnsOf, parse } from './helpers.ts';

const escaped = (text: string) => text.replace(/[&<]/g, (mark) => (mark === '&' ? '&amp;' : '&lt;'));
const cellXml = (text: string) => `<c t="inlineStr"><is><t>${escaped(text)}</t></is></c>`;
const delimited = (delimiter: string) => (rows: string[][]) => `${Papa.unparse(rows, { delimiter, newline: '\n' })}\n`;
const WRITERS = {
  commas: delimited(','),
  semicolons: delimited(';'),
  tabs: delimited('\t'),
  xlsx: (rows: string[][]) =>
    workbook(rows.map((row, at) => `<row r="${at + 1}">${row.map(cellXml).join('')}</row>`).join('')),
};

const LOOK_ALIKES = [
  '',
  '',
  '',
  '# 12',
  '#',
  '# note: x',
  '% 5',
  '// x',
  '```',
  'Total',
  'Totals:',
  'Source: a survey of ours',
];
const ODD = [
  'New York',
  'city',
  'kind',
  'label',
  '(cm)',
  '-',
  'NA',
  '?',
  '7',
  '1 2',
  'a,b',
  'a;b',
  'a|b',
  'x"y',
  'two\nlines',
];
const words = fc.oneof(
  { weight: 3, arbitrary: fc.constantFrom(...LOOK_ALIKES, ...ODD) },
  { weight: 1, arbitrary: fc.stringMatching(/^[!-&(-<>-~][ -~]{0,5}$/) },
);
const numbers = fc.constantFrom('', '', '30', '-1.5', 'NA', '-', '?');
const CELLS = { city: words, kind: words, age: numbers, label: fc.constantFrom('yes', 'no', ''), unused: words };

describe.each([
  [
    ['city', 'age'],
    ['city', 'age'],
  ],
  [
    ['city', 'age'],
    ['age', 'city', 'label'],
  ],
  [
    ['city', 'kind'],
    ['city', 'kind'],
  ],
  [
    ['city', 'kind', 'age'],
    ['unused', 'age', 'kind', 'city'],
  ],
  [['city'], ['city']],
])('a model of %j, on the columns %j', async (features, header) => {
  const record = (row: number) => ({ city: ['Paris', 'New York'][row % 2], kind: 'pq'[row % 3 ? 0 : 1], age: row });
  const rows = Array.from({ length: 8 }, (_, row) => [
    ...features.map((name) => record(row)[name]),
    ['yes', 'no'][row % 2],
  ]);
  const model = await train(await parse(WRITERS.commas([[...features, 'label'], ...rows])));

  test.each(Object.keys(WRITERS))(
    'answers each row that is not wholly empty, whatever its cells hold: %s',
    async (format) => {
      const tables = fc.array(fc.tuple(...header.map((name) => CELLS[name])), { minLength: 1, maxLength: 8 });
      const property = fc.asyncProperty(tables, async (table) => {
        const write = WRITERS[header.length === 1 && format !== 'xlsx' ? 'commas' : format];
        const data = await parse(write([header, ...table]), { like: internalsOf(model).preparation });
        let line = 2;
        const lines = table.flatMap((row) => {
          const own = line;
          line += format === 'xlsx' ? 1 : row.join('').split('\n').length;
          return row.some(Boolean) ? [own] : [];
        });
        expect([model.predict(data).length, [...data.lines]]).toEqual([lines.length, lines]);
        const isInStep = table.slice(0, lines.length).every((row) => row.some(Boolean));
        expect(data.isOutOfStep).toBe(!isInStep);
      });
      await fc.assert(property, { seed: 1, numRuns: 300 });
    },
  );
});

test('without a header too, each row gets its answer', async () => {
  const model = await train(await parse('Paris,1,yes\nRome,2,no\nParis,3,yes\nRome,4,no'));
  const tables = fc.array(fc.tuple(fc.constantFrom('Paris', 'Oslo', '# 12', 'Total', 'New York', 'a: b'), numbers), {
    minLength: 1,
    maxLength: 6,
  });
  const property = fc.asyncProperty(tables, async (table) => {
    const data = await parse(WRITERS.commas(table), { like: internalsOf(model).preparation });
    expect(model.predict(data)).toHaveLength(table.length);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each(Object.keys(WRITERS))(
  'rows that start like "# 12" are trained on, with or without a header: %s',
  async (format) => {
    const rows = Papa.parse<string[]>(readFileSync(caseFile('hash-rows.csv'), 'utf8').trim()).data;
    const onlyHashes = rows.filter(([size]) => size.startsWith('#'));
    const counts = await Promise.all(
      [rows, rows.slice(1), onlyHashes].map(async (table) => (await parse(WRITERS[format](table))).y.length),
    );
    expect(counts).toEqual([90, 90, 67]);
  },
);

test('rows of a value that looks like a note are kept without a model too', async () => {
  expect((await parse(readFileSync(caseFile('footer.new.csv')))).lines).toHaveLength(5);
  expect(columnsOf(await parse('firm,size,label\nShell,1,a\nBP,2,b\nEni,3,a\nTotal,,b')).firm).toContain('Total');
});

test('a line that cannot be a row is named by its place and its kind, and not by its cells', async () => {
  const data = await parse('ssn,b,label\n1,2,x\n# 123-45,2,x\n3,4,y\n5,6,x\nTotal,12,', { ignore: 'ssn' });
  expect([[...data.lines], data.isOutOfStep]).toEqual([[2, 4, 5], true]);
  expect(data.notices[0]).toBe('Skipped what is not data in f.csv: line 3 (a comment), line 6 (a row of totals).');
});

test.each([
  ['LIBSVM', '1 1:1\n\n# note\n2 1:2\n', 2],
  ['ARFF', '@relation r\n@attribute a numeric\n@attribute class {x,y}\n@data\n1,x\n%,y\n2,y\n', 1],
])('lines without a row in %s are reported', async (_, text, count) => {
  const { isOutOfStep, notices } = await parse(text);
  expect([isOutOfStep, notices[0]]).toEqual([true, expect.stringContaining(`Passed over ${count} line`)]);
});
