import fc from 'fast-check';
import Papa from 'papaparse';
import { describe, expect, test } from 'vitest';
import { parseNumber, scanNumber, scanned } from '../../src/data/cells/numbers.ts';
import { encodeClasses } from '../../src/data/classes.ts';
import { tableOfColumns } from '../../src/data/sources/records.ts';
import { cellText } from '../../src/data/table.ts';
import { columnsOf, parse, seeded } from './helpers.ts';

const plain = 'size,town,mass,kind\n1.5,Zürich,1200,a\n-2.25,New York,30,b\n3,Oslo,4,a\n';
const columns = { size: [1.5, -2.25, 3], town: ['Zürich', 'New York', 'Oslo'], mass: [1200, 30, 4] };
const german = plain.replaceAll(',', ';').replaceAll('.', ',');
const eachLine = (change: (line: string) => string) => plain.replace(/.+/g, change);
const many = (row: (i: number) => string) => Array.from({ length: 30 }, (_, i) => row(i)).join('\n');

test.each(
  Object.entries({
    plain,
    tabs: plain.replaceAll(',', '\t'),
    'doubled tabs': plain.replaceAll(',', '\t').replace('\t30', '\t\t30'),
    pipes: plain.replaceAll(',', '|'),
    'runs of blanks': plain.replace('New York', '"New York"').replaceAll(',', '   '),
    'blanks after commas': plain.replace('New York', '"New York"').replaceAll(',', ', '),
    'decimal commas': german,
    'thousands points': german.replace('1200', '1.200'),
    'thousands commas': plain.replace('1200', '"1,200"'),
    'every cell quoted': plain.replace(/[^,\n]+/g, '"$&"'),
    'a sep= line': `sep=:\n${plain.replaceAll(',', ':')}`,
    'a BOM and CRLF': `\ufeff${plain.replaceAll('\n', '\r\n')}`,
    CR: plain.replaceAll('\n', '\r'),
    'UTF-16': Buffer.from(`\ufeff${plain}`, 'utf16le'),
    'UTF-16 big-endian': Buffer.from(`\ufeff${plain}`, 'utf16le').swap16(),
    'Windows-1252': Buffer.from(plain, 'latin1'),
    'a title': `Survey of towns, spring\n\n${plain}`,
    'a padded title': `Survey,,,\nExported:,2024,,\n,,,\n${plain}`,
    'comments and a note': `# made by hand\n${plain}\nSource: survey\n`,
    'a commented header': `# ${plain}`,
    'a row of totals': `${plain}Total,,1234,\n`,
    'a row of units': plain.replace('\n', '\n(cm),,[kg],\n'),
    'a repeated header': plain.replace('3,Oslo', 'size,town,mass,kind\n3,Oslo'),
    'empty rows and columns': eachLine((line) => `,${line},,\n,,,,,,`),
    'a header that ends in a comma': plain.replace('kind', 'kind,'),
    "pandas' index": ',size,town,mass,kind\n0,1.5,Zürich,1200,a\n1,-2.25,New York,30,b\n2,3,Oslo,4,a',
    "R's row names": 'size town mass kind\n"1" 1.5 Zürich 1200 a\n"2" -2.25 "New York" 30 b\n"3" 3 Oslo 4 a',
  }),
)('%s reads as the same table', async (_, content) => {
  const data = await parse(content);
  expect([columnsOf(data), data.y]).toEqual([columns, ['a', 'b', 'a']]);
});

test.each([
  [
    '1,5;2,5;a\n3,5;4;b',
    [
      [1.5, 3.5],
      [2.5, 4],
    ],
  ],
  [
    '1,5 2,5 1\n3,5 4,5 2',
    [
      [1.5, 3.5],
      [2.5, 4.5],
    ],
  ],
  [
    '1.5  2.5\t"a b"\n3.5  4\t"c"',
    [
      [1.5, 3.5],
      [2.5, 4],
    ],
  ],
  [
    'y,n,p\nn,n,q\ny,y,p',
    [
      ['y', 'n', 'y'],
      ['n', 'n', 'y'],
    ],
  ],
  [
    ',,1\n2,3,0\n4,5,1',
    [
      [Number.NaN, 2, 4],
      [Number.NaN, 3, 5],
    ],
  ],
])('the first row of %j is data', async (content, values) => {
  expect(Object.values(columnsOf(await parse(content)))).toEqual(values);
});

test('a first row of stray words is not taken for units, and a separator may be long', async () => {
  expect((await parse('a,b,y\nx,z,p\n1,2,p\n3,4,q')).y).toEqual(['p', 'p', 'q']);
  expect(columnsOf(await parse('a::b::y\n1::x:z::p\n2::::q', { separator: '::' }))).toEqual({
    a: [1, 2],
    b: ['x:z', null],
  });
});

test('numbers can be names', async () => {
  expect(columnsOf(await parse('0,1,2\n0.5,7,1\n1.5,8,0'))).toEqual({ 0: [0.5, 1.5], 1: [7, 8] });
  expect(columnsOf(await parse('400,410,label\n1,2,a\n3,4,b'))).toEqual({ 400: [1, 3], 410: [2, 4] });
  expect(columnsOf(await parse('7,9\n1,0\n3,1', { header: true }))).toEqual({ 7: [1, 3] });
});

test('missing markers, repeated names and Windows-1252 punctuation', async () => {
  const data = await parse(Buffer.from('a,a,y\n?,none,0\nNA,N/A,1\n-,\x80,0\n1,,1', 'latin1'));
  expect(columnsOf(data)).toEqual({ a: [Number.NaN, Number.NaN, Number.NaN, 1], 'a.1': ['none', null, '€', null] });
});

test.each([
  ['1 234,5', ',', 1234.5],
  ["1'234.5", '.', 1234.5],
  ['12,34,567', '.', 1234567],
  ['12.5%', '.', 0.125],
  ['-$5', '.', -5],
  ['(3)', '.', -3],
  ['−2', '.', -2],
  ['2.5-', '.', -2.5],
  ['１２', '.', 12],
  ['1,5E-3', ',', 0.0015],
  ['1.0D+02', '.', 100],
  ['0x1f', '.', Number.NaN],
  ['1.2.3', '.', Number.NaN],
  ['2024-01-02', '.', Number.NaN],
  ['.', '.', Number.NaN],
] as const)('%s with the decimal mark %s is %d', (text, mark, value) => {
  expect(parseNumber(text, mark)).toBe(value);
});

test('a cell that is kept as a number loses nothing of its spelling', () => {
  const property = fc.property(fc.stringMatching(/^-?[0-9]{1,7}\.?[0-9]{0,8}$/), (text) => {
    expect(cellText(tableOfColumns([['a', [text]]]).columns[0], 0)).toBe(text);
  });
  fc.assert(property, { ...seeded, numRuns: 2000 });
});

test('a number of any length is rounded as JavaScript rounds it', () => {
  const texts = fc.oneof(
    fc.double({ min: 1e-9, max: 1e14, noNaN: true }).map(String),
    fc.stringMatching(/^[1-9][0-9]{0,17}\.[0-9]{1,12}(e[+-][0-9]{1,2})?$/),
    // Halfway between two doubles.
    fc.bigInt(2n ** 52n, 2n ** 53n).map((whole) => `${whole}.5`),
  );
  const property = fc.property(texts, (text) => scanNumber(text, 0) === text.length && scanned[0] === Number(text));
  fc.assert(property, { ...seeded, numRuns: 20_000 });
});

test('any table that a CSV writer saves is read back', async () => {
  const row = fc.tuple(
    fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0),
    fc.stringMatching(/^x[a-z ,;"\n]{0,6}z$/),
  );
  const property = fc.asyncProperty(
    fc.array(row, { minLength: 2, maxLength: 8 }),
    fc.constantFrom(',', ';', '\t'),
    async (rows, delimiter) => {
      const data = await parse(
        Papa.unparse([['a', 'b', 'label'], ...rows.map((cells) => [...cells, 'k'])], { delimiter }),
        { decimal: '.' },
      );
      expect(columnsOf(data)).toEqual({ a: rows.map(([a]) => a), b: rows.map(([, b]) => b) });
    },
  );
  await fc.assert(property, seeded);
});

describe('column roles', () => {
  test('a named label wins over the last column, and the choice is reported', async () => {
    const data = await parse('Class,a,y\np,1,2\nq,3,4');
    expect([data.y, data.labelName, data.notices]).toEqual([
      ['p', 'q'],
      'Class',
      [expect.stringMatching(/Took "Class"/)],
    ]);
  });

  test('label, ignore, weights and text take names, numbers and ranges', async () => {
    const data = await parse('a,b,c,d,e,f,g\n1,2,3,4,5,06,7\n0,2,3,4,2,NA,8', {
      label: 1,
      ignore: '2-3,d',
      weightColumn: 'e',
      text: [6],
    });
    expect([columnsOf(data), data.y, data.weights]).toEqual([
      { f: ['06', 'NA'], g: [7, 8] },
      [1, 0],
      Float64Array.of(5, 2),
    ]);
  });

  test('an id is left out with a notice, kept for output, and usable on request', async () => {
    const content = `PatientID,a,y\n${many((i) => `0${i},${i % 7},${i % 2}`)}`;
    const data = await parse(content);
    expect([Object.keys(columnsOf(data)), data.ids?.values[1]]).toEqual([['a'], '01']);
    expect(data.notices[1]).toMatch(/Left out column "PatientID".*`keep: PatientID`/);
    expect((await parse(content, { keep: 'PatientID' })).x.shape).toEqual([30, 2]);
  });

  test('without a header, case numbers are ids but prices and repeated keys are features', async () => {
    expect((await parse(many((i) => `${842301 + 37 * i},${i % 7},${i % 2}`))).x.shape).toEqual([30, 1]);
    expect((await parse(many((i) => `${250000 + 500 * i},${i % 7},${i % 2}`))).x.shape).toEqual([30, 2]);
    expect((await parse(`shop_id,a,y\n${many((i) => `${i % 6},${i},${i % 2}`)}`)).x.shape).toEqual([30, 2]);
  });

  test('a missing label is an error only once labels are needed', async () => {
    const data = await parse('a,kind\n1,p\n\n2,\n3,q');
    expect(() => encodeClasses(data)).toThrow(/f.csv, line 4, column "kind": the label is missing/);
  });
});

test.each([
  ['a,b,y\n1,2,p\n3,q\n4,5,p', {}, /f.csv, line 3: expected 3 cells, as in the header, but found 2/],
  ['a,b,y\n1,"x\ny",p\n3,4,5,q\n4,5,p', {}, /line 4: expected 3 cells.* found 4/],
  ['1,2\n1,2,0\n3,4,1\n5,6,1', {}, /line 1: expected 3 cells/],
  ['a,b,c,y\n1,2,0\n3,4,1\n5,6,1', {}, /line 2: expected 4 cells/],
  ['a,y\n1,"p\n2,q', {}, /line 2: a quoted cell/],
  [
    `age,y\n${many((i) => `${i},1`)}\nforty,0`,
    {},
    /line 32, column "age": expected a number but found "forty".*`ignore: age`/,
  ],
  ['a,y\n1,p\n-inf,q', {}, /line 3, column "a": expected a finite number/],
  ['a,y\n1,p\n1e999,q', {}, /line 3, column "a": expected a finite number/],
  ['a;y\n1,234;p\n2,345;q', {}, /line 2, column "a": "1,234" may be 1234 or 1.234.*`decimal: /],
  ['a,w,y\n1,-1,p', { weightColumn: 'w' }, /line 2, column "w": a weight/],
  [`${plain}1,a\0b,2,a\n`, {}, /line 5: found a NUL byte/],
  [plain, { label: 'colour' }, /no column "colour" for `label`. Its columns are "size"/],
  [plain, { ignore: '3-9' }, /4 columns, counted from 1, so `ignore` cannot be 9/],
  ['a,b,y\n', {}, /no rows of data/],
  ['\n \n', {}, /is empty/],
  ['<!DOCTYPE html><p>Not found', {}, /web page/],
  [Uint8Array.from({ length: 256 }, (_, i) => 255 - i * 7), {}, /not in a format/],
])('refuses a faulty file, naming the place (%#)', async (content, options, message) => {
  await expect(parse(content, options)).rejects.toThrow(message);
});

test('one accent at the end of a long Windows-1252 file is read, and UTF-16 without its mark is named', async () => {
  const text = `a,label\n${'1,tea\n'.repeat(50_000)}2,café\n`;
  expect((await parse(Buffer.from(text, 'latin1'))).y.at(-1)).toBe('café');
  await expect(parse(Buffer.from(text, 'utf16le'))).rejects.toThrow(/UTF-16 without a byte-order mark/);
});
