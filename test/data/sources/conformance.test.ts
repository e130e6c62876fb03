import { mkdirSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import * as XLSX from '@e965/xlsx';
import * as flechette from '@uwdata/flechette';
import * as arrow from 'apache-arrow';
import fc from 'fast-check';
import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { train } from '../../../src/index.ts';
import { readData } from '../../../src/node/index.ts';
import { randomNumbers } from '../../support/data.ts';
import { temporaryFolder } from '../../support/folder.ts';
import { parquetOf } from '../../support/parquet.ts';
import { bytesOf } from '../helpers.ts';

// A table is a list of [name, cells], since an object would move a name such as 2023 to its front.

const folder = temporaryFolder();
const namesOf = (table) => table.map(([name]) => name);
const rowsOf = (table) => table[0][1].map((_, row) => table.map(([, cells]) => cells[row]));
const recordsOf = (table) =>
  rowsOf(table).map((row) => Object.fromEntries(row.map((cell, at) => [table[at][0], cell])));
const json = JSON.stringify;
const objectText = (entries) => `{${entries.map(([key, text]) => `${json(`${key}`)}:${text}`)}}`;
const recordTexts = (table) =>
  rowsOf(table).map((row) => objectText(row.map((cell, at) => [table[at][0], json(cell)])));
/** As after a shuffle in pandas. */
const indexOf = (row) => (row * 7919) % 10_007;
const csvOf = (table, delimiter = ',') => Papa.unparse([namesOf(table), ...rowsOf(table)], { delimiter });
const part = (table, from, to) => table.map(([name, cells]) => [name, cells.slice(from, to)]);
const parquet = (table) => parquetOf(table, {}, { rowGroupSize: 17 });
const arrowOf = (table) => flechette.tableFromArrays(table);

function workbookOf(table) {
  const book = XLSX.utils.book_new();
  XLSX.utils.book_append_sheet(book, XLSX.utils.aoa_to_sheet([namesOf(table), ...rowsOf(table)], { UTC: true }));
  return XLSX.write(book, { type: 'buffer' });
}

let folders = 0;
function folderOf(table) {
  const name = `parts-${folders++}`;
  mkdirSync(folder.path(name));
  folder.write(`${name}/_SUCCESS`, '');
  for (const at of [8, 9, 10])
    folder.write(
      `${name}/part-${at}.parquet`,
      parquet(part(table, 11 * (at - 8), at < 10 ? 11 * (at - 7) : undefined)),
    );
  return folder.path(name);
}

const file = (write) => (table, options) => readData(bytesOf(write(table)), options);
const inMemory = (make) => (table, options) => ({ x: make(table), ...options });
const FILES = {
  TSV: file((table) => csvOf(table, '\t')),
  'a gzipped CSV': file((table) => gzipSync(csvOf(table))),
  xlsx: file(workbookOf),
  "pandas' records": file((table) => `[${recordTexts(table)}]`),
  "pandas' columns": file((table) =>
    objectText(table.map(([name, cells]) => [name, objectText(cells.map((cell, row) => [indexOf(row), json(cell)]))])),
  ),
  "pandas' index": file((table) => objectText(recordTexts(table).map((text, row) => [indexOf(row), text]))),
  "pandas' split": file((table) =>
    json({ columns: namesOf(table), index: rowsOf(table).map((_, row) => row), data: rowsOf(table) }),
  ),
  "pandas' table": file(
    (table) =>
      `{"schema":${json({ fields: namesOf(table).map((name) => ({ name })) })},"data":[${recordTexts(table)}]}`,
  ),
  'JSON of lists': file((table) => objectText(table.map(([name, cells]) => [name, json(cells)]))),
  'JSON lines': file((table) => recordTexts(table).join('\n')),
  Parquet: file(parquet),
  'an Arrow file': file((table) => flechette.tableToIPC(arrowOf(table), { format: 'file' })),
  'an Arrow stream': file((table) => flechette.tableToIPC(arrowOf(table), { format: 'stream' })),
  'a folder of parts': (table, options) => readData(folderOf(table), options),
  'several files': (table, options) =>
    readData(
      [folder.write('1.csv', csvOf(part(table, 0, 13))), folder.write('2.csv', csvOf(part(table, 13).toReversed()))],
      options,
    ),
  'a buffer beside its options': inMemory((table) => bytesOf(csvOf(table))),
  'lists under a header': (table, options) => ({ x: [namesOf(table), ...rowsOf(table)], header: true, ...options }),
  'a table of flechette': inMemory(arrowOf),
  'a table of apache-arrow': inMemory((table) => arrow.tableFromIPC(flechette.tableToIPC(arrowOf(table), {}))),
};
const OBJECTS = {
  records: inMemory(recordsOf),
  'records of strings': inMemory((table) => Papa.parse(csvOf(table), { header: true }).data),
  'an object of columns': inMemory(Object.fromEntries),
};

/** Each gives a cell from the row's number and a random one. */
const COLUMNS = {
  patient_id: (row) => 1000 + 7 * row,
  size: (_, random) => Math.round(1e6 * random) / 1e3,
  exact: (_, random) => random,
  count: (_, random) => (random < 0.1 ? null : Math.floor(9 * random)),
  colour: (_, random) => ['red', 'grün', 'sky blue', null][Math.floor(4 * random)],
  member: (_, random) => random < 0.5,
  price: (_, random) => `$${(3000 * random).toLocaleString('en', { maximumFractionDigits: 2 })}`,
  share: (_, random) => `${Math.floor(1000 * random) / 10}%`,
  mass: (_, random) => `${Math.floor(900 * random) / 10} kg`,
  zip: (_, random) => ['01234', '98765', '02139'][Math.floor(3 * random)],
  joined: (_, random) => new Date(Date.UTC(2023, 0, 1 + Math.floor(500 * random))),
  note: (row, random) => `parcel ${row} is ${random < 0.5 ? 'late, they say' : 'here and whole'}`,
  email: (row) => `person${row >> 2}@example.com`,
  2023: (_, random) => random - 0.5,
};

function tableOf(names, rows, seed, isQuantity) {
  const random = randomNumbers(seed);
  const column = (cell) => Array.from({ length: rows }, (_, row) => cell(row, random()));
  const outcome = column((_, value) => (isQuantity ? Math.round(1e4 * value) / 100 : value < 0.5 ? 'stays' : 'leaves'));
  return [...names.map((name) => [name, column(COLUMNS[name])]), ['outcome', outcome]];
}

const SPEC = { model: 'svm', kernel: 'linear' };
const stored = async (source, table, options = {}) =>
  (await train(await source(table, { label: 'outcome', ...options }), SPEC)).toJSON();
const ofCsv = (table, options?) => stored(file(csvOf), table, options);
const NAMES = Object.keys(COLUMNS).filter((name) => name !== '2023');

test.each(Object.entries({ ...FILES, ...OBJECTS }))(
  '%s gives the schema and the model of the CSV',
  async (_, source) => {
    const table = tableOf(NAMES, 60, 1, false);
    const expected = await ofCsv(table, { ignore: 'exact' });
    expect(expected.preparation.schema.map(({ kind, role }) => (role === 'feature' ? kind : role)).join(' ')).toBe(
      'id number ignored number category category number number number category date words group label',
    );
    expect(await stored(source, table, { ignore: 'exact' })).toEqual(expected);
  },
);

test('so does any source, for any columns in any order', async () => {
  const property = fc.asyncProperty(
    fc.shuffledSubarray(Object.keys(COLUMNS), { minLength: 3 }),
    fc.integer({ min: 30, max: 80 }),
    fc.nat(),
    fc.boolean(),
    fc.constantFrom(...Object.keys({ ...FILES, ...OBJECTS })),
    async (names, rows, seed, isQuantity, name) => {
      const table = tableOf(name in OBJECTS ? names.filter((each) => each !== '2023') : names, rows, seed, isQuantity);
      expect(await stored(FILES[name] ?? OBJECTS[name], table)).toEqual(await ofCsv(table));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 80 });
});

test('a model answers alike on the rows of every source', async () => {
  const [model, table] = [
    await train(recordsOf(tableOf(NAMES, 60, 1, true)), { label: 'outcome', ...SPEC }),
    tableOf(NAMES, 30, 2, true),
  ];
  const expected = model.predict(recordsOf(table));
  expect(new Set(expected).size).toBe(30);
  for (const [name, source] of Object.entries({ ...FILES, ...OBJECTS })) {
    if (name.includes('buffer')) continue;
    const given = await source(table, {});
    expect([name, model.predict(given)]).toEqual([name, expected]);
    if (given.notices) expect([name, model.predict(await source(table, { like: model }))]).toEqual([name, expected]);
  }
});
