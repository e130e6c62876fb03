import { truncateSync } from 'node:fs';
import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { numbers } from '../../src/cli/number-list.ts';
import { loadModel, train } from '../../src/index.ts';
import { readData } from '../../src/node/index.ts';
import { parse } from '../data/helpers.ts';
import { refusalOf } from '../support/expectations.ts';
import { temporaryFolder } from '../support/folder.ts';
import { npy } from '../support/npy.ts';
import { workbook } from '../support/workbook.ts';

const folder = temporaryFolder();
const ARFF = '@relation r\n@attribute a string\n@attribute class {p,q}\n@data\n';

function zipClaiming(size: number) {
  const bytes = Buffer.from(zipSync({ 'rows.csv': new Uint8Array(size / 512) }, { level: 0 }));
  bytes.writeUInt32LE(size, bytes.indexOf('PK\x01\x02') + 24);
  return bytes;
}

function holeOf(size: number) {
  truncateSync(folder.write('hole.csv', ''), size);
  return folder.path('hole.csv');
}

test.each<[string, () => unknown, RegExp]>([
  ['a file', () => readData(holeOf(2 ** 31)), /hole\.csv is larger than the limit of 2 GB/],
  ['a zip member', () => parse(zipClaiming(2 ** 31)), /f\.csv unpacks to more than the limit of 2 GB/],
  ["a table's rows", () => parse('1\n'.repeat(2 ** 25 + 1)), /f\.csv .* 33554432 rows/],
  ["a table's cells", () => parse(`${'1;'.repeat(2 ** 10)}1${'\n1'.repeat(2 ** 18)}`), /268435456 cells/],
  ["a table's columns", () => parse(`${'1;'.repeat(2 ** 20)}1`), /1048576 columns/],
  ["an ARFF file's rows", () => parse(ARFF + '{}\n'.repeat(2 ** 22)), /4194304 rows/],
  [
    "a worksheet's cells",
    () =>
      parse(
        workbook(
          Array.from({ length: 4097 }, (_, at) => `<row r="${at + 1}"><c r="XFD${at + 1}"><v>1</v></c></row>`).join(''),
        ),
      ),
    /67108864 cells/,
  ],
  ["an array's rows", () => parse(npy('<f8', [1e12, 0], new Uint8Array(8))), /33554432 rows/],
  ['rows in memory', () => train({ x: { data: [], shape: [1e12, 0] } }), /33554432 rows/],
  ['a feature index', () => parse('1 67108864:1\n'), /line 1: the feature index 67108864 is above/],
  [
    'the classes',
    async () => train(await parse(Array.from({ length: 4004 }, (_, i) => `${i},c${i % 1001}\n`).join(''))),
    /limit is 1000/,
  ],
  [
    "a linear model's weights",
    async () =>
      train(
        await parse(
          Array.from(
            { length: 400 },
            (_, i) => `${i % 100} ${Array.from({ length: 300 }, (_, k) => `${199_701 - 300 * i + k}:1`).join(' ')}\n`,
          ).join(''),
        ),
        {
          kernel: 'linear',
        },
      ),
    /4950 scores on 200000 columns.*536870912 weights/,
  ],
  [
    "a model's nesting",
    () =>
      loadModel(
        `{"format":"marginkit-model","formatVersion":1,"arrays":{},"spec":${'['.repeat(1e5)}${']'.repeat(1e5)}}`,
      ),
    /nested too deeply/,
  ],
  ["a grid's range", () => numbers('--C', 'range(1, 1e9)'), /at most 10000/],
  ["a grid's functions", () => numbers('--C', 'zeros(1e5, 1e5)'), /cannot use zeros/],
])('the limit on %s is named', async (_, action, message) => {
  expect(await refusalOf(action)).toMatch(message);
});

test('a grid may call the functions of arithmetic', async () => {
  expect(await numbers('--C', 'sqrt(4) .^ range(0, 2), map(1:2, log2)')).toEqual([1, 2, 4, 0, 1]);
});

test.each([
  ['ARFF', `${ARFF}'${'x'.repeat(1e7)}',p\nz,q\n`],
  ['a table with blanks', `a b\n"${'x'.repeat(1e7)}" p\nz q\n`],
  ['ARFF over many lines', ARFF.replace('string', `{\n${'v,\n'.repeat(1e5)}z}`).concat('v,p\nz,q\n')],
])('a very long value in %s is read', async (_, text) => {
  expect((await parse(text)).y).toEqual(['p', 'q']);
});
