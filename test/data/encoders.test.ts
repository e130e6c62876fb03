import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseDate } from '../../src/data/cells/dates.ts';
import { exportModel, loadModel, train } from '../../src/index.ts';
import { randomNumbers } from '../support/data.ts';
import { expectClose, refusalOf } from '../support/expectations.ts';
import { scriptJson } from '../support/processes.ts';
import { parse, seeded } from './helpers.ts';

const LINEAR = { model: 'svm', kernel: 'linear' };
const DAY = 86_400_000;
const alternating = (x: unknown[]) => ({ x, y: x.map((_, row) => row % 2) });

describe('robust scaling', () => {
  test('gives mid-ranks to a squeezed column, and min-max to any other', async () => {
    const model = await train(
      alternating([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 1e4].map((value, row) => [value, row * row])),
      LINEAR,
    );
    expectClose(
      model.prepare([
        [4, 25],
        [4.5, 200],
        [1e9, 0],
        [-5, 0],
      ]),
      [
        [0.4, 0.25],
        [0.45, 2],
        [1, 0],
        [0, 0],
      ],
      1e-12,
    );
  });

  test('never reverses the order of two values', async () => {
    const values = fc.array(fc.double({ min: -1e9, max: 1e9, noNaN: true }).map(Math.fround), {
      minLength: 4,
      maxLength: 120,
    });
    const property = fc.asyncProperty(values, values, async (seen, later) => {
      const model = await train(alternating(seen.map((value, row) => [value, row])), LINEAR);
      const scaled = model.prepare(later.toSorted((a, b) => a - b).map((value) => [value, 0])).map(([value]) => value);
      expect(scaled.every((value, at) => at === 0 || value >= scaled[at - 1] - 1e-12)).toBe(true);
    });
    await fc.assert(property, seeded);
  });
});

describe('words', () => {
  const random = randomNumbers(1);
  const sentence = (words: string[], joint: string) =>
    Array.from({ length: 6 }, () => words[Math.floor(random() * words.length)]).join(joint);

  test.each([
    ['English', 'my card lost stolen', 'my loan rate interest', ' '],
    ['Russian', 'моя карта украдена потеряна', 'моя ставка кредит процент', ' '],
    ['Chinese', '我的 卡 丢失 被盗', '我的 贷款 利率 利息', ''],
  ])('in %s are learnt from a list of strings, and not quoted', async (_, one, other, joint) => {
    const texts = (count) =>
      Array.from({ length: count }, (_, row) => sentence([one, other][row % 2].split(' '), joint));
    const model = await loadModel(JSON.stringify(await train(alternating(texts(80)), LINEAR)));
    expect(model.predict(texts(20))).toEqual(alternating(texts(20)).y);
    expect(JSON.stringify(model)).not.toContain(one.split(' ').at(-1));
  });

  test('a word in every text weighs less, by the smoothed inverse document frequency', async () => {
    const model = await train(alternating(['x', 'x y']), LINEAR);
    const words = model.prepare(['x y'])[0].filter((_, at) => model.featureNames[at].includes('words'));
    // x and the pair that it starts are in both texts; y and "x y" in one.
    const rare = 1 + Math.log(3 / 2);
    expectClose(
      words.toSorted(),
      [1, 1, rare, rare].map((value) => value / Math.hypot(1, 1, rare, rare)),
      1e-12,
    );
  });

  test('stand beside other columns, and ONNX refuses them by name', async () => {
    const lines = Array.from(
      { length: 60 },
      (_, row) => `${row % 5},${sentence('a b c d e f g'.split(' '), ' ')},${row % 2}\n`,
    );
    const model = await train(await parse(`size,note,label\n${lines.join('')}`), LINEAR);
    expect(model.featureNames.slice(0, 2)).toEqual(['size', expect.stringMatching(/^note: /)]);
    expect(await refusalOf(() => exportModel(model, 'onnx'))).toMatch(/words encoder of column "note"/);
  });
});

describe('dates', () => {
  test.each([
    '2024-03-05T14:30:00Z',
    '2024-03-05 16:30+02:00',
    '2024/3/5 2:30 PM',
    '05.03.2024 14:30',
    '5-Mar-24 14:30',
    'March 5th, 2024 14:30',
    'Tue, 05 Mar 2024 14:30:00 GMT',
  ])('%s', (text) => expect(parseDate(text, 'day-first')).toBe(Date.UTC(2024, 2, 5, 14, 30)));

  test('any Date comes back from its ISO text', () => {
    const dates = fc.date({ min: new Date('1000-01-01'), max: new Date('9999-01-01'), noInvalidDate: true });
    fc.assert(
      fc.property(dates, (date) => parseDate(date.toJSON(), 'month-first') === date.getTime()),
      seeded,
    );
  });

  test('weekends are learnt, and found a year later', async () => {
    const rows = (first) => {
      const x = Array.from({ length: 140 }, (_, day) => ({ when: new Date((first + day) * DAY) }));
      return { x, y: x.map(({ when }) => when.getUTCDay() % 6 === 0) };
    };
    const model = await train(rows(19_000), { model: 'ldm' });
    expect(model.featureNames).toEqual(['when: elapsed', 'when: weekday sin', 'when: weekday cos']);
    expect(model.predict(rows(19_400))).toEqual(rows(19_400).y);
  });

  test('a day that could be a month names the option', async () => {
    const text = 'when,label\n03/04/2024,a\n05/06/2024,b\n';
    expect(await refusalOf(() => parse(text))).toMatch(/line 2, column "when": .*`dateOrder: 'day-first'`/);
    const model = await train(await parse(text, { dateOrder: 'month-first' }), LINEAR);
    expect(model.prepare([{ when: '03/04/2024' }])).toEqual(model.prepare([{ when: '2024-03-04' }]));
  });

  test("the machine's time zone changes nothing", async () => {
    const script = (zone) => `process.env.TZ = '${zone}';
      const { train } = await import('./dist/index.js');
      const x = ['2024-03-31 02:30', '2024-10-27 23:00', '1 Jan 2025'].map((when) => ({ when }));
      console.log(JSON.stringify((await train({ x, y: [0, 1, 0] }, { model: 'svm' })).prepare(x)));`;
    expect(await scriptJson(script('Pacific/Auckland'))).toEqual(await scriptJson(script('America/Denver')));
  });
});
