import { zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { parseData } from '../../src/data/formats/parse.ts';
import { npy } from '../support/npy.ts';
import { workbook } from '../support/workbook.ts';
import { bytesOf, columnsOf, parse, rowsOf } from './helpers.ts';

const withLabels = (data: Uint8Array, labels: string | Uint8Array) =>
  parseData({ source: 'x', bytes: data }, { labels: 'y' }, { source: 'y', bytes: bytesOf(labels) });
const x = npy('<f8', [2, 1], Float64Array.of(1, 2));

describe('npy and npz', () => {
  test.each([
    ['<f4', Float32Array.of(1, -2)],
    ['<f2', Uint16Array.of(0x3c00, 0xc000)],
    ['<i8', BigInt64Array.of(1n, -2n)],
    ['|i1', Int8Array.of(1, -2)],
    ['>i2', Uint8Array.of(0, 1, 255, 254)],
  ])('the type %s', async (type, values) => {
    expect(rowsOf((await parse(npy(type, [1, 2], values))).x)).toEqual([[1, -2]]);
  });

  test('Fortran order of any rank gives the rows of C order', async () => {
    const data = await parse(npy('|u1', [2, 2, 2], Uint8Array.of(0, 4, 2, 6, 1, 5, 3, 7), true));
    expect(rowsOf(data.x)).toEqual([
      [0, 1, 2, 3],
      [4, 5, 6, 7],
    ]);
  });

  test('NaN is a missing value', async () => {
    expect(columnsOf(await parse(npy('<f8', [2], Float64Array.of(1, Number.NaN))))).toEqual({
      'column 1': [1, Number.NaN],
    });
  });

  test.each([
    [npy('|b1', [2, 3], Uint8Array.of(0, 0, 1, 1, 0, 0)), [2, 0]],
    [npy('|b1', [2], Uint8Array.of(1, 0)), [true, false]],
    [npy('<U2', [2], Uint32Array.of(97, 0, 98, 233)), ['a', 'bé']],
    ['label\n3\n4\n', [3, 4]],
  ])('labels (%#)', async (labels, y) => {
    expect((await withLabels(x, labels)).y).toEqual(y);
  });

  test('an npz gives its training part, or the part asked for', async () => {
    const y = (...labels: number[]) => npy('|u1', [2], Uint8Array.from(labels));
    const archive = zipSync({ 'X_train.npy': x, 'y_train.npy': y(0, 1), 'X_test.npy': x, 'y_test.npy': y(1, 1) });
    expect((await parse(archive)).y).toEqual([0, 1]);
    expect((await parse(archive, { sheet: 'test' })).y).toEqual([1, 1]);
  });

  test.each([
    [x.subarray(0, -1), /cut off/],
    [npy('<f8', [1e9, 1e9], new Uint8Array(8)), /cut off/],
    [npy('|O', [1], new Uint8Array(8)), /pickled/],
    [npy('<f8', [1, 2], Float64Array.of(0, 1 / 0)), /row 1, column 2: expected a finite number/],
    [zipSync({ 'rows.npy': x }), /x and y, or x_train and y_train, but it has rows/],
    [zipSync({ 'x.npy': x }).subarray(0, 60), /cut off or damaged/],
  ])('refuses a faulty file (%#)', async (content, message) => {
    await expect(parse(content)).rejects.toThrow(message);
  });
});

test('IDX images stay bytes, and need as many labels as rows', async () => {
  const images = Uint8Array.of(0, 0, 8, 3, 0, 0, 0, 2, 0, 0, 0, 1, 0, 0, 0, 2, 1, 2, 3, 255);
  const data = await withLabels(images, Uint8Array.of(0, 0, 8, 1, 0, 0, 0, 2, 7, 0));
  expect([data.x, data.y]).toEqual([{ data: Uint8Array.of(1, 2, 3, 255), shape: [2, 2] }, [7, 0]]);
  await expect(withLabels(images, '1\n2\n3')).rejects.toThrow(/x has 2 rows but y has 3 labels/);
});

describe('xlsx', () => {
  const text = (at: string, value: string) => `<c r="${at}" t="inlineStr"><is><t>${value}</t></is></c>`;
  const cover = `<row r="1">${text('A1', 'Notes')}</row>`;
  const table = (cell: string) =>
    `${cover}<row r="3"><c r="B3" t="s"><v>0</v></c>${text('C3', 'b')}${text('D3', 'kind')}</row>` +
    `<row r="4"><c r="B4"><f>1+1</f><v>2</v></c><c r="D4" t="b"><v>1</v></c></row>` +
    `<row r="5">${cell}<c><v>1.5E-3</v></c><c t="b"><v>0</v></c></row>`;

  test('the first sheet with a table is read, below its title', async () => {
    const data = await parse(workbook(cover, table('<c r="B5" t="e"><v>#N/A</v></c>')));
    expect([columnsOf(data), data.y]).toEqual([{ 'R&D': [2, Number.NaN], b: [Number.NaN, 0.0015] }, ['TRUE', 'FALSE']]);
    expect(data.notices).toContainEqual(expect.stringMatching(/sheet "S1".*`sheet`/));
  });

  test('an unknown sheet, an uncomputed formula and a lost text are refused', async () => {
    await expect(parse(workbook(cover), { sheet: 'Data' })).rejects.toThrow(/no sheet "Data".*"S0"/);
    await expect(parse(workbook(table('<c r="B5"><f>1+1</f></c>')))).rejects.toThrow(/row 5, column 2: the formula/);
    await expect(parse(workbook(table('<c r="B5" t="s"><v>5</v></c>')))).rejects.toThrow(/damaged workbook/);
  });
});

test('a zip that holds one table is that table', async () => {
  expect((await parse(zipSync({ 'data.csv': bytesOf('a,y\n1,p') }))).y).toEqual(['p']);
});

test('a changed value in a zip fails its checksum', async () => {
  // From Python's zipfile with ZIP64_LIMIT = 0: a folder, a stored table, zip64 records and a comment.
  const zip64 = Buffer.from(
    'UEsDBBQAAAAAAAAAIQAAAAAAAAAAAAAAAAACAAAAZC9QSwMELQAAAAAAAAAhAI2qIRf//////////wcAFABkL3QuY3N2AQAQAAcAAAAAAAAABw' +
      'AAAAAAAABhLHkKMSxwUEsBAhQDFAAAAAAAAAAhAAAAAAAAAAAAAAAAAAIAAAAAAAAAAAAAAIABAAAAAGQvUEsBAi0DLQAAAAAAAAAhAI2qIRf/' +
      '/////////wcAHAAAAAAAAAAAAIAB/////2QvdC5jc3YBABgABwAAAAAAAAAHAAAAAAAAACAAAAAAAAAAUEsGBiwAAAAAAAAALQAtAAAAAAAAAA' +
      'AAAgAAAAAAAAACAAAAAAAAAIEAAAAAAAAAYAAAAAAAAABQSwYHAAAAAOEAAAAAAAAAAQAAAFBLBQYAAAAAAgACAIEAAABgAAAAAgBoaQ==',
    'base64',
  );
  const npz = Buffer.from(zipSync({ 'y.npy': npy('|u1', [2], Uint8Array.of(0, 1)), 'x.npy': x }, { level: 0 }));
  for (const [archive, value] of [
    [zip64, '1,p'],
    [npz, x.subarray(-8)],
  ]) {
    await parse(archive);
    archive[archive.indexOf(value)] ^= 1;
    await expect(parse(archive)).rejects.toThrow(/cut off or damaged/);
  }
});
