import { existsSync, readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { toDataset } from '../../../src/data/input.ts';
import { train } from '../../../src/index.ts';
import { withTargets } from '../../../src/model/targets.ts';
import { readData } from '../../../src/node/index.ts';
import { randomNumbers } from '../../support/data.ts';
import { refusalOf } from '../../support/expectations.ts';
import { cli } from '../../support/processes.ts';
import { columnsOf, parse } from '../helpers.ts';

const random = randomNumbers(1);
const series = (length, item) => Array.from({ length }, (_, row) => item(row));
const whole = (count) => Math.floor(count * random());
const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());

/** Beside a column of noise and a label by a coin. */
const beside = (name, cell, rows = 120, options = {}) =>
  toDataset({
    x: series(rows, (row) => ({ [name]: cell(row), noise: random(), label: 'pq'[whole(2)] })),
    label: 'label',
    ...options,
  });
const entryOf = (...given: Parameters<typeof beside>) => beside(...given).x.schema[0];

describe('kinds', () => {
  test.each([
    [
      ['850', '12.4k', '3K', '1.2M', '2bn'],
      [850, 12_400, 3000, 1.2e6, 2e9],
    ],
    [
      ['1k', '2k', '3k', '4.1k'],
      [1000, 2000, 3000, 4100],
    ],
    [
      ['1 m', '2 m', '3 m', '4.5 m'],
      [1, 2, 3, 4.5],
    ],
    [
      ['1 kg', '2 KG', '3 Kg', '4 kg'],
      [1, 2, 3, 4],
    ],
    [
      ['00202', '00043', '01160', '00000'],
      [202, 43, 1160, 0],
    ],
    [
      ['0830', '0945', '1200', '1715'],
      [830, 945, 1200, 1715],
    ],
  ])('%j are the numbers %j', (cells, values) => {
    expect(columnsOf(beside('a', (row) => cells[row % cells.length])).a.slice(0, cells.length)).toEqual(values);
  });

  test.each([
    ['size', (row) => `${row % 9} ${row % 2 ? 'Mb' : 'MB'}`, /no one unit/],
    ['power', (row) => `${row % 9} ${row % 2 ? 'mW' : 'MW'}`, /no one unit/],
    ['house', (row) => `${row % 9}${row % 2 ? 'b' : ''}`, /no one unit/],
    ['area', (row) => ['05753', '44465', '90210'][row % 3], /codes/],
    ['zip_code', (row) => 44_465 + (row % 9), /codes/],
    ['ProductCode', (row) => row % 9, /codes/],
  ])('%s is categories', (name, cell, reason) => {
    expect(entryOf(name, cell)).toMatchObject({
      kind: 'category',
      role: 'feature',
      reason: expect.stringMatching(reason),
    });
  });

  test('a model reads a magnitude that training did not have, and no other unit', async () => {
    const model = await train(
      beside('a', (row) => `${row}k`),
      { model: 'svm', scale: 'none' },
    );
    expect(
      model.prepare([
        { a: '1.5M', noise: 0 },
        { a: '850', noise: 0 },
      ]),
    ).toEqual([
      [1.5e6, 0],
      [850, 0],
    ]);
    expect(await refusalOf(() => model.predict([{ a: '3 kg' }]))).toMatch(/expected a number/);
  });

  test('bits are no spelling of bytes, however few rows have each', async () => {
    const model = await train(
      beside('size', (row) => `${row % 20} ${row % 3 ? 'Mb' : 'MB'}`, 240),
      { model: 'svm' },
    );
    const [bits, bytes] = model.prepare(['7 Mb', '7 MB'].map((size) => ({ size, noise: 0 })));
    expect(bits).not.toEqual(bytes);
  });

  test('a few sentences are free text', () => {
    expect(entryOf('a', (row) => `please refund the invoice of day ${row % 6}`, 8).kind).toBe('words');
  });

  test("pandas' milliseconds are dates where the name says so", () => {
    const time = (row) => Date.UTC(2024, 0, row);
    expect([entryOf('created_at', time).kind, entryOf('bytes', time).kind]).toEqual(['date', 'number']);
  });
});

describe('roles', () => {
  test.each([
    ['ssn', () => 1e8 + whole(8e8), 'id'],
    ['Phone Number', () => 2e9 + whole(8e8), 'id'],
    ['patient_name', (row) => `Ada Maria Madeup${row >> 2}`, 'group'],
    ['reach', (row) => `202-555-${1000 + (row >> 2)}`, 'group'],
    ['customer_id', (row) => row >> 2, 'group'],
    ['name', (row) => `Sofa${row >> 2}`, 'feature'],
    ['phone', (row) => ['yes', 'no'][row % 2], 'feature'],
    ['phone', (row) => `Model ${row % 8}`, 'feature'],
    ['mobile', () => 100 * random(), 'feature'],
  ])('%s (%#) is of the role that its cells bear out', (name, cell, role) => {
    expect(entryOf(name, cell)).toMatchObject({ role });
    expect(entryOf(name, cell).hasOffsets).toBeUndefined();
    expect(entryOf(name, cell, 120, { keep: [name] }).role).toBe('feature');
  });

  test('only a guessed group that is no person may be learnt from', () => {
    expect(entryOf('store_id', (row) => `S${row % 30}`)).toMatchObject({ role: 'group', hasOffsets: true });
    expect(entryOf('store_id', (row) => `S${row % 30}`, 120, { group: 'store_id' }).hasOffsets).toBeUndefined();
  });

  test("people's rows stay together, so labels by a coin are not learnt", async () => {
    const people = series(30, (at) => ({
      patient_name: `Madeup ${at}`,
      phone: `202-555-${1000 + at}`,
      label: 'pq'[whole(2)],
    }));
    const model = await train(
      series(180, (row) => ({ pulse: 60 + whole(30), ...people[row % 30] })),
      { label: 'label' },
    );
    expect(model.fit.estimate.value).toBeLessThan(0.7);
    expect(JSON.stringify(model)).not.toMatch(/Madeup|202-555/);
  });

  test.each([
    ['subtotal', (total) => total / 1.2, 'feature'],
    ['total_before_tax', (total) => total / 1.2, 'feature'],
    ['log_total', Math.log, 'ignored'],
    ['total_eur', (total) => total, 'ignored'],
  ])('%s beside the label total', (name, of, role) => {
    const x = series(50, () => 1 + 99 * random()).map((total) => ({ [name]: of(total), day: whole(7), total }));
    expect(toDataset({ x, label: 'total' }).x.schema[0].role).toBe(role);
  });

  test('a class beside a last column that alone is yes or no is a question', async () => {
    const text = (header, middle) =>
      `${header}\n${series(12, (row) => `${'abc'[row % 3]},${middle(row)},${['yes', 'no'][row % 2]}`).join('\n')}`;
    const data = await parse(text('class,age,survived', (row) => row));
    expect(await refusalOf(() => train(data))).toMatch(/`label: class` or `label: survived`/);
    expect((await parse(text('target,age,smoker', (row) => row))).y[0]).toBe('a');
    expect((await parse(text('class,votes,smoker', (row) => row % 2))).y[0]).toBe('a');
  });

  test('train prints one line for the columns that it took alike', async () => {
    const rows = series(40, (row) => `${row},${whole(9)},${whole(9)},${'uv'[row % 2]},${'pq'[whole(2)]}`);
    const { stdout, stderr } = await cli(['train', '-', '--model', 'svm'], { input: `id,a,b,c,d\n${rows.join('\n')}` });
    expect(
      stdout
        .split('\n')
        .slice(0, 5)
        .map((line) => line.split(/ {2,}/)),
    ).toEqual([
      ['Column', 'Taken for', 'Because it'],
      ['id', 'left out', 'looks like an id (change with --keep)'],
      ['a, b', 'numbers', 'holds numbers'],
      ['c', 'categories', 'holds text'],
      ['d', 'label', 'is the last column, and holds text (change with --label)'],
    ]);
    expect(stderr).not.toContain('Left out');
  });
});

describe('the task', () => {
  const taskOf = (data) => withTargets(toDataset(data), ['classification', 'regression']).task;
  const of = (y, x) => ({ x: y.map(x), y });
  const noisy = (label) => [label + 4 * normal(), normal()];
  const useless = () => [normal(), normal()];
  const centres = series(200, () => series(5, normal));
  const around = (label) => centres[label % 200].map((value) => value + 0.3 * normal());
  const ages = series(2000, () => 18 + whole(63));
  const counts = series(800, () => Math.floor(-6 * Math.log(1 - random())));

  test.each([
    ['ages', of(ages, noisy)],
    ['ages as strings', of(ages.map(String), (age) => noisy(Number(age)))],
    ['counts', of(counts, noisy)],
    ['counts of which the features tell nothing', of(counts, useless)],
    [
      'ten prices',
      of(
        series(10, () => 100 * whole(3000)),
        useless,
      ),
    ],
    [
      'half stars',
      of(
        series(200, () => whole(9) / 2),
        useless,
      ),
    ],
  ])('%s are a quantity', (_, data) => expect(taskOf(data)).toBe('regression'));

  test.each([
    [
      '26 letters',
      of(
        series(2000, () => 65 + whole(26)),
        around,
      ),
    ],
    [
      '150 classes of unequal sizes',
      of(
        series(3000, () => Math.floor(150 * random() ** 2)),
        around,
      ),
    ],
    [
      '30 classes of which the features tell nothing',
      of(
        series(2000, () => whole(30)),
        useless,
      ),
    ],
    [
      'ten grades',
      of(
        series(500, () => whole(10)),
        noisy,
      ),
    ],
    [
      'codes with a leading zero',
      of(
        series(600, () => `0${whole(30)}`),
        (code) => noisy(Number(code)),
      ),
    ],
    [
      '1, 2, 5 and a rare U',
      of(
        series(400, (row) => (row % 40 ? '125'[row % 3] : 'U')),
        useless,
      ),
    ],
  ])('%s are classes', (_, data) => expect(taskOf(data)).toBe('classification'));

  test("a word among a quantity's values is named", async () => {
    const data = await parse(
      `a,price\n${series(60, (row) => `${row % 7},${row === 9 ? 'ask' : 1000 * random()}`).join('\n')}`,
    );
    expect(await refusalOf(() => train(data))).toMatch(/line 11, column "price": .*"ask"/);
  });
});

const shared = fileURLToPath(new URL('../../../../shared/data/', import.meta.url));

describe.skipIf(!existsSync(shared))('public tables (skipped without ../shared/data)', () => {
  const tables = ['tables', 'more-tables', 'field'].flatMap((name) =>
    existsSync(shared) ? readdirSync(shared + name, { recursive: true }).map((path) => `${name}/${path}`) : [],
  );

  test.each(tables.filter((path) => path.endsWith('.csv.gz')))('%s needs no option', async (path) => {
    const { task, data } = withTargets(await readData(shared + path), ['classification', 'regression']);
    const isQuantity = /regression|pm25|victoria/.test(path);
    expect([task, data.labelName]).toEqual([isQuantity ? 'regression' : 'classification', 'target']);
  });
});
