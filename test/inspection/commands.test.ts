import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { blobs, toCsv } from '../support/data.ts';
import { temporaryFolder } from '../support/folder.ts';
import { cli, cliJson } from '../support/processes.ts';

const folder = temporaryFolder();
const rowsOf = (count, seed) => {
  const { x, y } = blobs(count, 2, { spread: 3, seed });
  return { x, y: y.map((label) => (label === 'a' ? '<b>no' : 'yes')) };
};

test('from a model to a decision, with files that a second run replaces', async () => {
  const [model, fresh] = [folder.path('model.json'), folder.write('new.csv', toCsv(rowsOf(100, 2)))];
  await cliJson([
    'train',
    folder.write('rows.csv', toCsv(rowsOf(200, 1))),
    '--model',
    'svm',
    '--keep-margins',
    '--out',
    model,
  ]);
  const { threshold, metrics } = await cliJson(['evaluate', model, fresh, '--cost', 'yes=20']);
  const decided = await cliJson([
    'predict',
    model,
    fresh,
    `--threshold=${threshold}`,
    '--coverage',
    '0.9',
    '--top',
    '1',
  ]);
  expect(decided.labels).toEqual(decided.scores.map((score) => (score >= threshold ? 'yes' : '<b>no')));
  expect([decided.accuracy < metrics.accuracy, decided.sets.length, decided.top[0].length]).toEqual([true, 100, 1]);
  for (const words of [
    ['evaluate', '--report'],
    ['explain', '--report'],
    ['predict', '--coverage', '0.9', '--out'],
  ]) {
    const line = [words[0], model, fresh, ...words.slice(1), folder.path(words[0])];
    expect([(await cli(line)).status, (await cli(line)).status]).toEqual([0, 0]);
  }
  for (const name of ['evaluate', 'explain']) expect(readFileSync(folder.path(name), 'utf8')).not.toContain('<b>no');
  const moved = rowsOf(100, 2);
  for (const row of moved.x) row[2] = 60 * (row[2] + 9);
  const { drifted, columns } = await cliJson(['drift', model, folder.write('moved.csv', toCsv(moved))]);
  expect([drifted, columns.filter((shift) => shift.drifted).length]).toEqual([true, 1]);
  expect((await cliJson(['suspects', fresh, '--model', 'svm'])).suspects[0]).toMatchObject({
    row: expect.any(Number),
    margin: expect.any(Number),
  });
});

test("a calibrated model's margins are errors just where its answers are", async () => {
  const { x, y } = blobs(400, 2, { spread: 4 });
  const kept = [...y.keys()].filter((row) => y[row] === 'a' || row % 8 === 1);
  const data = folder.write('rare.csv', toCsv({ x: kept.map((row) => x[row]), y: kept.map((row) => y[row]) }));
  await cliJson(['train', data, '--model', 'ldm', '--probability', '--out', folder.path('calibrated.json')]);
  const { stdout } = await cli(['margins', folder.path('calibrated.json'), data]);
  const [errors, accuracy] = [/^all +\d+ +([\d.]+)%/m, /Accuracy: ([\d.]+)%/].map((pattern) =>
    Number(pattern.exec(stdout)[1]),
  );
  expect(errors + accuracy).toBeCloseTo(100, 1);
});
