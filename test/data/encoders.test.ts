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
    // Five rows share each value, so the knots and the ends are exact.
    const x = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 1e4].flatMap((value, at) =>
      [0, 1, 2, 3, 4].map((other) => [value, at * at, other]),
    );
    const prepared = (await train(alternating(x), LINEAR)).prepare([
      [4, 25, 0],
      [4.5, 200, 0],
      [1e9, 0, 0],
      [-5, 0, 0],
    ]);
    expectClose(
      prepared,
      [
        [0.4, 0.25, 0],
        [0.45, 2, 0],
        [1, 0, 0],
        [0, 0, 0],
      ],
      1e-12,
    );
  });

  test('keeps apart the rows beside an outlier, even in a small table', async () => {
    const x = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 1e4].map((value, row) => [value, row * row]);
    const scaled = (await train(alternating(x), LINEAR)).prepare(x).map(([value]) => value);
    expect(Math.min(...scaled.slice(1, 9).map((value, at) => value - scaled[at]))).toBeGreaterThan(0.03);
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

  test.each([
    ['Arabic', 'مرحبا مبلغ', 'مَرْحَبًا مَبْـــلَغ'],
    ['Hebrew', 'שלום עולם', 'שָׁלוֹם עוֹלָם'],
    ['Russian', 'замок открыт', 'за́мок откры́т'],
    ['German', 'die rechnung', 'die rech\u00adnung'],
  ])('in %s are the same with optional marks', async (_, bare, marked) => {
    const model = await train({ ...alternating([{ note: bare }, { note: 'दिल दाल' }]), words: ['note'] }, LINEAR);
    const [one, other, heart, lentils] = model.prepare([bare, marked, 'दिल', 'दाल'].map((note) => ({ note })));
    expect(other).toEqual(one);
    expect(heart).not.toEqual(lentils);
  });

  test('a word in every text weighs less, by the smoothed inverse document frequency', async () => {
    const model = await train(alternating(['x', 'x y']), LINEAR);
    const words = model.prepare(['x y'])[0].filter((_, at) => model.featureNames[at].includes('words'));
    // x and the pair that it starts are in both texts; y and "x y" in one.
    // The weight is rounded to eight binary digits.
    const rare = Math.round(128 * (1 + Math.log(3 / 2))) / 128;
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
    '2024-03-05 14:30:00 +0000 UTC',
    '2024-03-05 15:30:00.000000000 +0100 CET',
    '2024-03-05T09:30:00-05:00[America/New_York]',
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

  const dated = (cells) => `when,label\n${cells.map((cell, row) => `${cell},${'ab'[row % 2]}\n`).join('')}`;
  const days = Array.from({ length: 60 }, (_, at) => new Date((19_358 + 3 * at) * DAY).toJSON().slice(0, 10));
  const preparedFrom = async (cells, options = {}) => {
    const data = await parse(dated(cells), options);
    return (await loadModel((await train(data, LINEAR)).toBytes())).prepare(data);
  };

  test.each([
    ['yyyymmdd', (day) => day.replaceAll('-', '')],
    ['yyyymmddhhmmss', (day) => `${day.replaceAll('-', '')}000000`],
    ...[1e-3, 1, 1e3, 1e6].map((unit) => [`${1000 * unit} counts a second`, (day) => Date.parse(day) * unit]),
  ])('a column that is named as dates may have %s', async (_, write) => {
    expectClose(await preparedFrom(days.map(write), { dates: ['when'] }), await preparedFrom(days), 1e-9);
  });

  test('milliseconds near 1970 have the unit of their column', async () => {
    const times = days.map((_, at) => (200 * at - 6000) * DAY);
    const wanted = await preparedFrom(times.map((time) => new Date(time).toJSON()));
    expectClose(await preparedFrom(times, { dates: ['when'] }), wanted, 1e-9);
  });

  test.each(['-', '/', '.'])('yy%smm%sdd asks for the order, and dd mm yy does not', async (mark) => {
    const short = days.map((day) => day.slice(2).split('-'));
    const [yearFirst, dayFirst] = [short, short.map((parts) => parts.toReversed())].map((all) =>
      all.map((parts) => parts.join(mark)),
    );
    expect(await refusalOf(() => preparedFrom(yearFirst))).toContain("`dateOrder: 'year-first'`");
    const wanted = await preparedFrom(days);
    expect(await preparedFrom(yearFirst, { dateOrder: 'year-first' })).toEqual(wanted);
    expect(await preparedFrom(dayFirst)).toEqual(wanted);
  });

  test('NaT is a gap', async () => {
    expect(await preparedFrom(days.with(7, 'NaT'))).toEqual(await preparedFrom(days.with(7, '')));
  });

  test.each([
    ['one', (row) => row === 7 && '9999-12-31'],
    ['many', (row) => row % 5 === 0 && '9999-12-31'],
    ['early', (row) => row === 7 && '0001-01-01'],
  ])('%s placeholder dates squeeze no others, and bring no cycle', async (_, placeholder) => {
    const rows = await preparedFrom(days.map((day, row) => placeholder(row) || day));
    expect([rows[0].length, rows[54][0] - rows[6][0] > 0.5]).toEqual([3, true]);
  });

  test('the hour and the weekday are those written, and the order is that of the instants', async () => {
    const model = await train(await parse(dated(days.map((day, at) => `${day}T${10 + (at % 14)}:00+09:00`))), LINEAR);
    const [tokyo, lima] = model.prepare(['+09:00', '-05:00'].map((zone) => ({ when: `2023-03-01T23:00${zone}` })));
    expect([tokyo.length, tokyo[0] < lima[0]]).toEqual([5, true]);
    expect(tokyo.slice(1)).toEqual(lima.slice(1));
  });

  test.each(['', '1899-12-30T', '1899-12-31 ', '1904-01-01T'])(
    'a time of day is one thing, trained as "%s14:00"',
    async (day) => {
      const model = await train(
        await parse(dated(days.map((_, at) => `${day}${10 + (at % 14)}:${at}`.replace(/:(\d)$/, ':0$1')))),
        LINEAR,
      );
      const forms = [
        '14:00',
        '14:00:00.000',
        '2 PM',
        '2:00 p.m.',
        '1899-12-30T14:00:00.000Z',
        '1970-01-01T14:00Z',
        '15:00',
      ];
      const rows = model.prepare(forms.map((when) => ({ when })));
      expect(rows.map((row) => String(row) === String(rows[0]))).toEqual([true, true, true, true, true, true, false]);
    },
  );

  test("the machine's time zone changes nothing", async () => {
    const script = (zone) => `process.env.TZ = '${zone}';
      const { train } = await import('./dist/index.js');
      const x = ['2024-03-31 02:30', '2024-10-27 23:00', '1 Jan 2025'].map((when) => ({ when }));
      console.log(JSON.stringify((await train({ x, y: [0, 1, 0] }, { model: 'svm' })).prepare(x)));`;
    expect(await scriptJson(script('Pacific/Auckland'))).toEqual(await scriptJson(script('America/Denver')));
  });
});
