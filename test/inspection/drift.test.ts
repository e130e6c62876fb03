import { expect, test } from 'vitest';
import { drift, loadModel, train } from '../../src/index.ts';
import { tableOf } from '../auto/support.ts';
import { temporaryFolder } from '../support/folder.ts';
import { cli } from '../support/processes.ts';

const folder = temporaryFolder();

const visits = (rows: number, seed: number, change = {}) =>
  tableOf(rows, seed, (random, row) => {
    const [city, spend] = [random.below(40), random.normal()];
    const record = {
      city: `old${city}`,
      spend,
      height: random.normal(),
      day: new Date(Date.UTC(2020, 0, 1 + 500 * seed + random.below(400))).toISOString().slice(0, 10),
      note: random.sentence(),
    };
    const changes = Object.entries(change).map(([key, make]) => [key, make(record[key], random, row)]);
    return [{ ...record, ...Object.fromEntries(changes) }, spend + (city % 2) > 0.5];
  });
const model = await loadModel((await train(visits(800, 1), { effort: 'quick' })).toBytes());

test('later dates, and new texts of the same kind, are no drift', async () => {
  for (const seed of [2, 3, 4, 5, 6, 7]) expect((await drift(model, visits(400, seed).x)).drifted).toBe(false);
});

test.each([
  ['city', (city) => city.replace('old', 'new'), /100% are values that the model does not know/],
  ['city', (_, { below }) => `old${below(20)}`, /other shares/],
  ['city', (city, _, row) => (row % 5 < 2 ? null : city), /40% are (missing|gaps|empty)/],
  ['spend', (spend) => spend + 0.7, /higher/],
  ['spend', (spend) => spend / 4, /./],
  ['note', (note) => `${note} ${note} ${note}`, /longer/],
  ['note', (note) => [...note].reverse().join(''), /less familiar|other words/],
])('a change of %s is found and told, unless it is ignored (%#)', async (column, change, how) => {
  const { x } = visits(400, 2, { [column]: change });
  const { drifted, columns } = await drift(model, x);
  expect([drifted, columns[0].column, columns[0].how, columns[1].drifted]).toEqual([
    true,
    column,
    expect.stringMatching(how),
    false,
  ]);
  expect((await drift(model, x, { ignore: [column] })).drifted).toBe(false);
});

test('of two columns that moved, the one that the model relies on comes first, and --check fails', async () => {
  const { x } = visits(400, 2, { spend: (spend) => spend + 0.6, height: (height) => height + 2 });
  expect((await drift(model, x)).columns.slice(0, 2).map(({ column }) => column)).toEqual(['spend', 'height']);
  const files = [folder.write('model.json', JSON.stringify(model)), folder.write('rows.json', JSON.stringify(x))];
  const statuses = [[], ['--check'], ['--check', '--ignore', 'spend,height']].map(
    async (flags) => (await cli(['drift', ...files, ...flags])).status,
  );
  expect(await Promise.all(statuses)).toEqual([0, 3, 0]);
});

test('the scores show a change that lies only in how the columns go together', async () => {
  const pairs = (from) =>
    Array.from({ length: 600 }, (_, at) => [1, 2].map((k) => Math.sin(k * (from + at) ** 2 + k * at)));
  const x = pairs(0);
  const model = await train({ x, y: x.map(([a, b]) => a * b > 0) });
  const fresh = pairs(1000);
  const { columns, scores } = await drift(
    model,
    fresh.map(([a, b]) => [a, Math.sign(a) * Math.abs(b)]),
  );
  expect([columns.some((shift) => shift.drifted), scores.drifted]).toEqual([false, true]);
  expect((await drift(model, fresh)).drifted).toBe(false);
});
