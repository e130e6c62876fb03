import { expect, test } from 'vitest';
import { explain, train } from '../../src/index.ts';
import { effectOf } from '../../src/inspection/effects.ts';
import { explanationReport } from '../../src/report/index.ts';
import { randomNumbers } from '../support/data.ts';
import { all, parse, rowsOf, subjectOf, texts } from './pages.ts';

const random = randomNumbers(1);

test('it shows how a number, a category and a date act, and the rows that are asked for', async () => {
  const x = Array.from({ length: 300 }, (_, row) => ({
    u: row % 50 === 0 ? null : 4 * random() - 2,
    plan: random() < 0.5 ? '<i>monthly' : 'yearly',
    day: new Date(Date.UTC(2020, 0, 1 + Math.floor(900 * random()))).toISOString().slice(0, 10),
  }));
  const y = x.map(({ u, plan, day }) => (u ?? 0) ** 2 + (plan === 'yearly' ? 0 : 2) + Number(day > '2021'));
  const model = await train({ x, y }, { model: 'trees', rounds: 100 });
  const explanation = await explain(model, x);
  const [u, plan, day] = ['u', 'plan', 'day'].map((column) => effectOf(column, explanation.rows, false));
  for (const { value, contribution } of u.curve)
    expect(Math.abs(contribution - (value ** 2 - 4 / 3))).toBeLessThan(0.5);
  expect([u.gaps[0].rows, day.kind, day.curve.at(-1).contribution - day.curve[0].contribution > 0.5]).toEqual([
    6,
    'dates',
    true,
  ]);
  expect(Object.fromEntries(plan.levels.map(({ value, contribution }) => [value, Math.round(contribution)]))).toEqual({
    '<i>monthly': 1,
    yearly: -1,
  });

  const markup = explanationReport(subjectOf(model), explanation, [explanation.rows[250]]);
  const page = parse(markup);
  expect(texts(page, 'figcaption')).toEqual(['u', 'plan', 'day', expect.stringMatching(/^Row 251: /)]);
  expect(texts(page, '.reasons th').sort()).toEqual([`day = ${x[250].day}`, `plan = ${x[250].plan}`, 'u = (missing)']);
  expect(all(page, 'i')).toEqual([]);
  expect(markup).not.toMatch(/NaN|undefined/);
});

test.each([2, 3])('for texts of %i classes it lists the words of each', async (count) => {
  const filler = () => ['the', 'food', 'came', 'on', 'a', 'plate', 'today'][Math.floor(7 * random())];
  const y = Array.from({ length: 90 }, (_, row) => ['awful', 'lovely', 'plain'][row % count]);
  const x = y.map((word) => `${filler()} ${filler()} ${word} ${filler()} ${filler()}`);
  const model = await train({ x, y }, { kernel: 'linear' });
  const page = parse(explanationReport(subjectOf(model), await explain(model, x), []));
  expect(rowsOf(page).map(([label, words]) => [label, words.split(' ')[0]])).toEqual(
    model.classes.map((label) => [label, label]),
  );
});
