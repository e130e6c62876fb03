import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readModel } from '../../src/node/index.ts';
import { curve, mean, toCsv } from '../support/data.ts';
import { temporaryFolder } from '../support/folder.ts';
import { cli, cliJson } from '../support/processes.ts';

const { path, write } = temporaryFolder();
const unseen = curve(60, { seed: 2 });
const [training, held] = [write('houses.csv', toCsv(curve(150))), write('held.csv', toCsv(unseen))];

test('a regression is trained, used, described and compressed with no flag for its task', async () => {
  const trained = await cliJson(['train', training, '--model', 'ldm', '--test', held, '--out', path('model.json')]);
  const values = (await readModel(path('model.json'))).predict(unseen.x);
  const residuals = unseen.y.map((value, row) => value - values[row]);
  const [squares, centre] = [mean(residuals.map((r) => r * r)), mean(unseen.y)];
  const errors = {
    r2: expect.closeTo(1 - squares / mean(unseen.y.map((value) => (value - centre) ** 2)), 9),
    rmse: expect.closeTo(Math.sqrt(squares), 9),
    mae: expect.closeTo(mean(residuals.map(Math.abs)), 9),
  };
  expect(trained).toMatchObject({ task: 'regression', classes: null, test: errors });
  expect(await cliJson(['predict', path('model.json'), held])).toMatchObject({ values, labels: null, ...errors });
  for (const _ of ['new', 'replaced'])
    await cliJson(['predict', path('model.json'), held, '--out', path('values.csv')]);
  expect(readFileSync(path('values.csv'), 'utf8').split('\n').slice(0, 2)).toEqual(['predicted_value', `${values[0]}`]);
  const described = await cliJson(['margins', path('model.json'), held, '--report', path('report.html')]);
  expect(described).toMatchObject({ count: 60, mean: expect.closeTo(mean(residuals), 9), ...errors });
  expect(readFileSync(path('report.html'), 'utf8')).toMatch(
    /aria-label="Predicted against true.*aria-label="Histogram of residuals/s,
  );
  expect(await cliJson(['compress', path('model.json'), held, '--basis', '40'])).toMatchObject({
    before: errors,
    after: { supportVectors: 40 },
  });
});

test('regressions are tuned and compared, but not beside classes', async () => {
  const tuned = await cliJson(['tune', training, '--test', held]);
  expect([tuned.estimate.metric, tuned.estimate.value > 0.95, tuned.test.value === tuned.test.r2]).toEqual([
    'r2',
    true,
    true,
  ]);
  const words = ['--repeats', '3', '--gamma', '1', '--out', path('results')];
  expect((await cli(['compare', training, ...words])).stdout).toMatch(/RMSE.*\n +r2 +against svm +residual mean/);
  expect(readFileSync(path('results/report.html'), 'utf8')).toContain('Held-out residuals');
  expect((await cli(['compare', training, 'samples/iris.csv'])).stderr).toMatch(
    /houses.csv is for regression, but iris.csv is for classification.*--task/,
  );
});

test('a detector takes every column, and a negative score is an anomaly', async () => {
  const rows = write(
    'points.csv',
    `x,y\n${curve(200)
      .x.map(([a, b]) => `${a},${b}\n`)
      .join('')}`,
  );
  const trained = await cliJson(['train', rows, '--task', 'anomaly', '--out', path('detector.json')]);
  expect(trained).toMatchObject({
    features: 2,
    label: null,
    notices: [expect.stringContaining('training rows')],
    spec: { model: 'odm', contamination: 0.05 },
  });
  const { labels, scores } = await cliJson([
    'predict',
    path('detector.json'),
    write('new.csv', 'x,y\n0.5,0.5\n0.5,7\n'),
  ]);
  expect([labels, scores.map(Math.sign)]).toEqual([
    ['normal', 'anomaly'],
    [1, -1],
  ]);
});

test("the library's options are worded as flags, but a user's text is not", async () => {
  const file = write('odd.csv', `a,label\n${'1,p\n2,q\n'.repeat(20)}\`seed\`,p\n`);
  expect((await cli(['train', file])).stderr).toMatch(/found "`seed`".*--ignore a/);
});
