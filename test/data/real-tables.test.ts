import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { train, validate } from '../../src/index.ts';
import { readData } from '../../src/node/index.ts';
import { caseFile, shareEqual } from '../support/data.ts';
import { refusalOf } from '../support/expectations.ts';
import { temporaryFolder } from '../support/folder.ts';
import { CLI, cli, cliJson, startNode } from '../support/processes.ts';
import { columnsOf, parse, rowsOf } from './helpers.ts';

const folder = temporaryFolder();
const LDM = { model: 'ldm' };
const read = (name: string, options = {}) => readData(caseFile(name), options);

async function testAccuracy(name: string, testName: string, spec = LDM, options = {}) {
  const model = await train(await read(name, options), spec);
  const margins = model.margins(await read(testName, { like: model }));
  return margins.filter((margin) => margin > 0).length / margins.length;
}

describe('a column as people write it', () => {
  test.each([
    'near-constant',
    'was-constant',
    'tick-box',
    'region-NA',
    'cat-case',
    'trailing-dot',
    'comma',
    'censored',
  ])('%s', async (name) => {
    expect(await testAccuracy(`${name}.csv`, `${name}.test.csv`)).toBeGreaterThanOrEqual(0.95);
  });

  test.each(['svm', 'ldm', 'odm'])('one age of 9999 does not spoil %s', async (model) => {
    expect(await testAccuracy('outlier.csv', 'plain.test.csv', { model })).toBeGreaterThanOrEqual(0.95);
  });

  test.each([
    // The branch alone tells the label, and one of the 80 test rows has none.
    ['float-codes.csv', 'float-codes.test.csv', { text: 'branch' }, 79 / 80],
    ['dates-1900.xlsx', 'dates-1904.xlsx', {}, 1],
    ['index-base.npz', 'index-base.test.svm', {}, 1],
  ])('a model of %s is right on %s', async (name, other, options, least) => {
    expect(await testAccuracy(name, other, LDM, options)).toBeGreaterThanOrEqual(least);
  });

  test('a key that a record lacks is a gap, whatever else is in the batch', async () => {
    const { train: rows, test: held } = JSON.parse(readFileSync(caseFile('word-records.json'), 'utf8'));
    const model = await train(rows, LDM);
    expect(shareEqual(model.predict(held.x), held.y)).toBe(1);
    expect(model.prepare([held.x[0]])).toEqual(model.prepare(held.x).slice(0, 1));
  });

  test('a model reads one row with the mark and the unit that it learnt', async () => {
    const model = await train(await parse('w;label\n1,5 kg;a\n2,5 kg;a\n3,5 kg;b\n5,5 kg;b\n'), LDM);
    const prepared = async (cell) =>
      model.prepare(await readData(folder.write('one.csv', `w;other\n${cell};0\n`), { like: model }));
    for (const cell of ['2,500 kg', '2,500', '<2,5 KG']) expect(await prepared(cell)).toEqual([[0.25]]);
    expect(await refusalOf(() => prepared('3 lb'))).toMatch(/line 2, column "w": expected a number in kg/);
  });

  test('mixed units are refused', async () => {
    const text = readFileSync(caseFile('units.csv'), 'utf8');
    expect((await validate(await parse(text), LDM)).metrics.accuracy).toBeGreaterThanOrEqual(0.96);
    expect(await refusalOf(() => parse(text.replace(/kg(?![\s\S]*kg)/, 'lb')))).toMatch(/line 61, .*lb" is not in kg/);
  });

  test('emails and rare categories are not in the model', async () => {
    expect(JSON.stringify(await train(await read('visits.csv'), LDM))).not.toContain('@');
    const x = Array.from({ length: 100 }, (_, row) => ({
      size: row % 7,
      town: row < 4 ? 'Tiny' : ['Big', 'Vast'][row % 2],
    }));
    const model = await train({ x, y: x.map(({ size }) => size > 3) }, LDM);
    expect(model.featureNames).toEqual(['size', 'town=Big', 'town=Vast', 'town=(rare)']);
  });

  test('names match across case and punctuation', async () => {
    const model = await train({ x: [{ sepal_length: 1 }, { sepal_length: 3 }], y: ['a', 'b'] }, LDM);
    expect(model.predict([{ 'Sepal Length': 3 }])).toEqual(['b']);
  });
});

describe('labels', () => {
  test.each([
    ['spelt.csv', ['no', 'yes']],
    ['pandas-int-header.csv', [0, 1]],
    ['xy.csv', ['blue', 'red']],
    ['label-merge.csv', ['1.1', '1.10', '1.2']],
    ['label-zeros.csv', ['007', '010']],
    ['int64-labels.npz', ['9007199254740992', '9007199254740993']],
    ['positional.npz', [0, 1]],
    ['orange.tab', ['no', 'yes']],
  ])('%s has the classes %j', async (name, classes) => {
    expect((await train(await read(name), LDM)).classes).toEqual(classes);
  });

  test('spellings that the columns tell apart stay apart', async () => {
    const y = Array.from({ length: 60 }, (_, row) => ['hid', 'hId', 'had'][row % 3]);
    const x = y.map((_, row) => [(row % 3) + row / 200]);
    expect((await train({ x, y }, LDM)).classes).toEqual(['hId', 'had', 'hid']);
  });

  test('unlabelled test rows count in no figure, and labels of which none matches are refused', async () => {
    const result = await cliJson(['train', caseFile('qmark.train'), '--test', caseFile('qmark.test')]);
    expect([result.test, result.notices.join()]).toEqual([null, expect.stringContaining('60 unlabelled rows')]);
    const other = folder.write('other.svm', '7 1:1\n8 2:1\n');
    expect((await cli(['train', caseFile('qmark.train'), '--test', other])).stderr).toMatch(
      /labels \(7, 8\) is a class of the model \(0, 1\)/,
    );
  });
});

describe('files', () => {
  test.each([
    ['short-header.data', { label: 1 }, [60, 2]],
    ['orange.tab', {}, [60, 2]],
    ['pandas-int-header.csv', {}, [60, 4]],
    ['scipy-sparse.npz', {}, [40, 3]],
    ['index-shuffled.csv', {}, [60, 2]],
    ['index-X.csv', {}, [60, 2]],
  ])('%s', async (name, options, shape) => {
    expect((await read(name, options)).x.shape).toEqual(shape);
  });

  test.each([
    ['label-first.arff', /`label: outcome`/],
    ['uncalculated.xlsx', /row 2, column 3: the formula has no stored result/],
    ['bzip2.zip', /packed with bzip2/],
  ])('%s gets a message that names the cause', async (name, message) => {
    expect(await refusalOf(async () => train(await read(name)))).toMatch(message);
  });

  test("a precomputed kernel in LIBSVM's text has its row numbers taken off", async () => {
    const data = await read('gram.svm');
    const spec = { model: 'svm', kernel: 'precomputed' };
    const bare = { x: rowsOf(data.x).map((row) => row.slice(1)), y: data.y };
    expect((await train(data, spec)).scores(data)).toEqual((await train(bare, spec)).scores(bare));
  });

  test('a model of two very wide rows is small', async () => {
    const data = await read('wide-index.svm');
    const model = await train(data, { kernel: 'linear' });
    expect([model.toBytes().length < 5000, model.predict(data)]).toEqual([true, data.y]);
  });

  test('a copy of the label is left out if it is named after it, and else pointed out', async () => {
    const text = (name) =>
      `a,${name},label\n${Array.from({ length: 20 }, (_, row) => `${row % 7},${row % 2},${['no', 'yes'][row % 2]}\n`).join('')}`;
    expect(Object.keys(columnsOf(await parse(text('label_code'))))).toEqual(['a']);
    expect(Object.keys(columnsOf(await parse(text('label_code'), { keep: 'label_code' })))).toEqual([
      'a',
      'label_code',
    ]);
    expect((await parse(text('cause'))).notices.join()).toMatch(/"cause" matches the labels one to one/);
  });

  test('a cell that starts with a line break puts no row out of step', async () => {
    expect((await parse('a,label\n"\nx",p\ny,q\n')).isOutOfStep).toBe(false);
  });

  test('a column far outside its range is refused unless forced, and is a notice in the library', async () => {
    const path = folder.path('plain.json');
    await cliJson(['train', caseFile('plain.csv'), '--out', path]);
    for (const name of ['rescaled.test.csv', 'index-noheader.new.csv']) {
      expect(await cli(['predict', path, caseFile(name)])).toMatchObject({
        status: 2,
        stderr: expect.stringMatching(/far outside.*--force/),
      });
      expect((await cli(['predict', path, caseFile(name), '--force'])).status).toBe(0);
    }
    const [model, notices] = [await train(await read('plain.csv'), LDM), []];
    model.predict(await read('rescaled.test.csv', { like: model }), { onNotice: (notice) => notices.push(notice) });
    expect(notices).toEqual([expect.stringMatching(/"age" lies far outside/)]);
  });

  test("a gzip bomb is refused at a table's limit", async () => {
    const member = gzipSync('1,0\n'.repeat(2 ** 22));
    const path = folder.write('bomb.csv.gz', Buffer.concat(Array(400).fill(member)));
    expect(await refusalOf(() => readData(path))).toMatch(/unpacks to more than the limit of 500 MB/);
  });

  test('Ctrl-C is heard within the parsing of a file', async () => {
    // Left to finish, the parser would report the last line.
    const { child, ended } = startNode([CLI, 'train', '-', '--format', 'libsvm'], { input: null });
    child.stdin.end(`${'1 3:1.5 2:2.5 1:3.5\n'.repeat(6e6)}1 broken\n`, () =>
      setTimeout(() => child.kill('SIGINT'), 400),
    );
    expect(await ended).toMatchObject({ status: 130, stderr: 'Interrupted.\n' });
  });
});
