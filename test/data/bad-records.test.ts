import { expect, test } from 'vitest';
import { predict, train } from '../../src/index.ts';
import { tableOf } from '../auto/support.ts';
import { refusalOf } from '../support/expectations.ts';

const staff = tableOf(200, 1, ({ normal, among, uniform }) => {
  const row = { salary: 50 + 10 * normal(), team: among(['red', 'blue']), bonus: uniform() < 0.2 ? null : uniform() };
  return [row, row.salary > 50];
});
const usual = { salary: 60, team: 'red', bonus: 0.5 };

test.each([{ effort: 'quick' }, { model: 'svm' }])('%j checks the keys of each record', async (spec) => {
  const model = await train(staff, spec);
  const { salary, ...rest } = usual;
  for (const key of ['salery', 'salray', 'sallary'])
    expect(await refusalOf(() => model.predict([usual, { ...rest, [key]: salary }]))).toMatch(
      new RegExp(`ow 2.*"${key}" is unknown, and "salary" is missing`),
    );
  expect(await refusalOf(() => model.predict([usual, { colour: 1 }]))).toMatch(/ow 2.*none of the keys/);
  expect(model.predict([{ ...usual, salery: 1, comment: 'x' }])).toEqual([true]);
});

test.each([
  [{ salary: null }, /"salary".*missing/],
  [{ team: 'green' }, /"team".*"green" is not a value/],
  [{ salary: 5000 }, /"salary".*5000 lies far outside/],
])('strict refuses %j, which is otherwise answered', async (change, message) => {
  const [model, rows] = [await train(staff, { effort: 'quick' }), [usual, { ...usual, ...change }]];
  expect(model.predict(rows)).toHaveLength(2);
  expect(await refusalOf(() => model.predict(rows, { strict: true }))).toMatch(message);
  expect(await refusalOf(() => predict(model, rows, { strict: true }))).toMatch(message);
  expect(model.predict([...staff.x, { ...usual, bonus: null }], { strict: true })).toHaveLength(201);
});
