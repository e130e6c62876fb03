import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { train } from '../../src/index.ts';
import { blobs, toCsv } from '../support/data.ts';
import { temporaryFolder } from '../support/folder.ts';
import { cli } from '../support/processes.ts';

const folder = temporaryFolder();
const data = blobs(40);
const good = toCsv(data);
const withLine = (text: string) => good.split('\n').with(20, text).join('\n');
const model = JSON.stringify(await train(data, { model: 'ldm' }));

for (const [name, content] of Object.entries({
  'good.csv': good,
  'ragged.csv': withLine('1,2,a'),
  'word.csv': withLine('1,forty,3,4,a'),
  'infinite.csv': withLine('1,2,inf,4,a'),
  'one-class.csv': toCsv(blobs(10, 1)),
  'narrow.csv': '1,2\n3,4\n',
  'escape.csv': good.replace('f0', '\u009b2J').replace(/\n[^,]*/, '\nforty'),
  'model.json': model,
  'cut.json': model.slice(0, 500),
})) {
  folder.write(name, content);
}

test.concurrent.each([
  ['train ragged.csv', /ragged\.csv, line 21: expected 5 cells.*found 3/],
  ['train one-class.csv', /one-class\.csv.*only one class, "a"/],
  ['train good.csv --label f0 --model adaboost', /column "f0".*continuous/],
  ['train word.csv', /word\.csv, line 21, column "f1".*"forty".*--ignore f1/],
  ['train infinite.csv', /infinite\.csv, line 21, column "f2".*finite/],
  ['train escape.csv', /^\P{Cc}*$/u],
  ['predict model.json narrow.csv', /narrow\.csv.*expects 4.*found 2/],
  ['predict cut.json good.csv', /cut\.json.*cut off/],
  ['predict good.csv model.json', /good\.csv.*not a marginkit model/],
  ['train good.csv --test absent.csv', /absent\.csv does not exist/],
  ['train good.csv --out good.csv', /would replace the input/],
  ['train good.csv --out absent/model.json', /folder does not exist/],
  ['train good.csv --out=', /name/],
  ['train good.csv --out -', /name/],
  ['train good.csv --C 1,2', /marginkit tune/],
  ['train good.csv --model svm --lambda1 1', /lambda1 is not an option of svm/],
  ['train good.csv --class-weight z=2', /"z" is not a class/],
  ['train good.csv --test-labels good.csv', /--test-labels.*--test\b/],
  ['train good.csv --threads 0', /--threads/],
  ['train good.csv --zzz', /unknown option/],
  ['tune good.csv --C 1:1e9', /--C.*at most/],
  ['compare - -', /Only one file/],
  ['margins model.json', /--scores/],
  ['margins model.json good.csv --kth 41', /41/],
])('%s exits 2 with one message', async (line, message) => {
  const { status, stdout, stderr } = await cli([...line.split(' '), '--json'], { cwd: folder.root, input: good });
  const lines = stderr.split('\n').filter((text) => text !== '' && !text.startsWith('note: '));
  expect({ status, stdout, lines }).toEqual({ status: 2, stdout: '', lines: [expect.stringMatching(/^error: /)] });
  expect(lines[0]).toMatch(message);
  expect(readFileSync(folder.path('good.csv'), 'utf8')).toBe(good);
});
