import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { compare, tune } from '../../src/index.ts';
import { readModel } from '../../src/node/index.ts';
import { comparisonReport } from '../../src/report/index.ts';
import { blobs, sample, shareEqual, toCsv } from '../support/data.ts';
import { temporaryFolder } from '../support/folder.ts';
import { cli, cliJson, root } from '../support/processes.ts';

const folder = temporaryFolder();
const [data, held] = [blobs(60), blobs(40, 2, { seed: 2 })];
const [first, second] = [folder.write('first.csv', toCsv(data)), folder.write('second.csv', toCsv(held))];

test("tune reads lists and mathjs grids, and saves the library's best model", async () => {
  const flags = ['--C', '2 .^ (-1:2:3)', '--gamma', '0.1,1', '--model', 'svm', '--folds', '3', '--seed', '4'];
  const json = await cliJson(['tune', first, ...flags, '--test', second, '--out', folder.path('best.json')]);
  const grid = { model: 'svm', C: [0.5, 2, 8], gamma: [0.1, 1] } as const;
  const { best, validation, trials, model } = await tune(data, grid, { folds: 3, seed: 4 });
  const accuracy = shareEqual(model.predict(held.x), held.y);
  expect(json).toMatchObject({ best, validation, trials, candidates: 6, test: { accuracy } });
  expect((await readModel(folder.path('best.json'))).spec).toEqual(best);
});

test("compare gives the library's results for each file, and writes the report", async () => {
  const flags = ['--kernel', 'linear', '--repeats', '3', '--out', folder.path('new/results')];
  const json = await cliJson(['compare', first, second, ...flags]);
  const { datasets, winTieLoss } = await compare([data, held], { kernel: 'linear' }, { repeats: 3 });
  expect(json.winTieLoss).toEqual(winTieLoss);
  for (const [at, name] of ['first.csv', 'second.csv'].entries()) {
    for (const [model, { mean, std, accuracies }] of Object.entries(datasets[at].results)) {
      expect(json.datasets[at]).toMatchObject({ name, results: { [model]: { mean, std, accuracies } } });
    }
  }
  expect(readFileSync(json.report, 'utf8')).toMatch(/second\.csv.*<svg/s);
  expect(JSON.parse(readFileSync(folder.path('new/results/comparison.json'), 'utf8')).winTieLoss).toEqual(winTieLoss);
});

test('a comparison of version 1 still draws, and a new one has each of its fields', async () => {
  const stored = JSON.parse(readFileSync(`${root}test/fixtures/studies/v1/comparison.json`, 'utf8'));
  expect(comparisonReport(stored)).toMatch(/iris\.csv.*always answering.*paired t-test.*<svg/s);
  await cliJson([
    'compare',
    sample('iris'),
    '--kernel',
    'linear',
    '--C',
    '1',
    '--repeats',
    '2',
    '--out',
    folder.path('v1'),
  ]);
  const fieldsOf = (value: unknown, path = ''): string[] =>
    typeof value === 'object' && value !== null
      ? Object.entries(value).flatMap(([key, member]) =>
          fieldsOf(member, `${path}.${Array.isArray(value) ? '*' : key}`),
        )
      : [`${path}: ${typeof value}`];
  const fresh = new Set(fieldsOf(JSON.parse(readFileSync(folder.path('v1/comparison.json'), 'utf8'))));
  expect(fieldsOf(stored).filter((field) => !fresh.has(field))).toEqual([]);
});

test('compare prints mean ± std and win/tie/loss', async () => {
  const { stdout } = await cli(['compare', first, '--kernel', 'linear', '--repeats', '2']);
  expect(stdout).toMatch(/svm +[\d.]+% ± [\d.]+.*ldm against svm, win\/tie\/loss.*: \d\/\d\/\d/s);
});

test('compress saves a model of the size asked for', async () => {
  const [large, small] = [folder.path('large.json'), folder.path('small.json')];
  const { supportVectors, test: before } = await cliJson([
    'train',
    first,
    '--model',
    'ldm',
    '--test',
    second,
    '--out',
    large,
  ]);
  const json = await cliJson(['compress', large, second, '--basis', '10', '--out', small]);
  const accuracy = shareEqual((await readModel(small)).predict(held.x), held.y);
  expect(json).toMatchObject({
    before: { supportVectors, accuracy: before.accuracy },
    baseline: before.baseline,
    after: { supportVectors: 10, accuracy },
  });
});
