import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { caseFile, randomNumbers } from '../support/data.ts';
import { temporaryFolder } from '../support/folder.ts';
import { cli, cliJson } from '../support/processes.ts';

const folder = temporaryFolder();
const withTest = (name: string) => [caseFile(`${name}.csv`), '--test', caseFile(`${name}.test.csv`)];
const lastCells = (name: string) => readFileSync(caseFile(name), 'utf8').match(/\w+$/gm).slice(1);

describe.concurrent('a rare class', () => {
  test('that is never predicted is named, and the baseline stands beside each accuracy', async () => {
    const model = folder.path('rare.json');
    const { stdout, stderr } = await cli(['train', ...withTest('rare'), '--out', model]);
    expect(stdout).toMatch(/Test accuracy +95\.90%; always answering ok gives 95\.90%/);
    expect(stderr).toContain('never predicts "fraud" on the test rows');
    for (const command of ['predict', 'margins']) {
      expect(await cliJson([command, model, caseFile('rare.test.csv')])).toMatchObject({
        baseline: { label: 'ok', accuracy: 0.959 },
        warnings: [expect.stringContaining('never predicts "fraud"')],
      });
    }
  });

  test('is the one that F1 is about, and the search moves the class weights to find it', async () => {
    const model = folder.path('f1.json');
    const words = ['tune', ...withTest('rare'), '--metric', 'f1', '--model', 'svm'];
    const { positive, best, test: tested } = await cliJson([...words, '--out', model]);
    const [truth, { labels }] = [
      lastCells('rare.test.csv'),
      await cliJson(['predict', model, caseFile('rare.test.csv')]),
    ];
    const count = (actual, predicted) =>
      truth.filter((label, row) => label === actual && labels[row] === predicted).length;
    const [found, missed, falseAlarms] = [count('fraud', 'fraud'), count('fraud', 'ok'), count('ok', 'fraud')];
    expect([positive, best.classWeight]).toEqual(['fraud', 'balanced']);
    expect(tested.value).toBeCloseTo((2 * found) / (2 * found + missed + falseAlarms), 12);
    expect((found / 41 + count('ok', 'ok') / 959) / 2).toBeGreaterThan(0.6);
    expect((await cli([...words, '--C', '1', '--positive', 'ok'])).stdout).toMatch(/Estimate +f1 of ok 9\d/);
  });

  test.for([['ldm'], ['adaboost'], ['net', '--validation-fraction', '0.2']])(
    'keeps its weight under --probability: %s',
    async (model) => {
      const words = ['train', ...withTest('balanced-prob'), '--class-weight', 'balanced', '--model', ...model];
      const out = folder.path(`${model[0]}.json`);
      const [plain, calibrated] = await Promise.all([
        cliJson(words),
        cliJson([...words, '--probability', '--out', out]),
      ]);
      expect([calibrated.test, plain.test.accuracy > 0.4]).toEqual([plain.test, true]);
      const { probabilities } = await cliJson(['predict', out, caseFile('balanced-prob.csv')]);
      const share = lastCells('balanced-prob.csv').filter((label) => label === 'fraud').length / 400;
      expect(Math.abs(probabilities.reduce((total, [fraud]) => total + fraud, 0) / 400 - share)).toBeLessThan(0.03);
    },
  );
});

test("the test rows' weights count, where the file has them", async () => {
  const [model, weights] = [folder.path('weighted.json'), ['--weight-column', 'w']];
  const { test: tested } = await cliJson(['train', ...withTest('weighted'), ...weights, '--out', model]);
  expect(tested.accuracy).toBeGreaterThan(0.98);
  for (const command of ['predict', 'margins']) {
    expect(await cliJson([command, model, caseFile('weighted.test.csv'), ...weights])).toMatchObject(tested);
  }
  const { notices } = await cliJson([
    'train',
    caseFile('weighted.csv'),
    ...weights,
    '--test',
    caseFile('plain.test.csv'),
  ]);
  expect(notices).toContainEqual(expect.stringContaining('each row counts once'));
});

test('a class named __proto__ gets its weight, as under any other name', async () => {
  const renamed = folder.write(
    'renamed.csv',
    readFileSync(caseFile('proto.csv'), 'utf8').replace(/__proto__\r/g, 'plain\r'),
  );
  const [odd, usual] = await Promise.all([
    cliJson(['train', caseFile('proto.csv'), '--class-weight', '__proto__=50', '--tol', '1e-9']),
    cliJson(['train', renamed, '--class-weight', 'plain=50', '--tol', '1e-9']),
  ]);
  expect([Object.entries(odd.spec.classWeight), odd.objective]).toEqual([
    [['__proto__', 50]],
    expect.closeTo(usual.objective, 2),
  ]);
});

describe.concurrent("another classifier's scores", () => {
  const [fraud, fold] = [caseFile('scores-fraud.csv'), caseFile('scores-fold.csv')];
  const accuracyOf = async (...words: string[]) => (await cliJson(['margins', '--scores', ...words])).accuracy;

  test('are positive for the class that has the higher ones, or that is named', async () => {
    expect([await accuracyOf(fraud), await accuracyOf(fraud, '--positive', 'ok'), await accuracyOf(fold)]).toEqual([
      1, 0, 1,
    ]);
  });

  test('are cut at a half if they are probabilities', async () => {
    const rows = Array.from(
      { length: 100 },
      (_, row) => `${row % 2 ? 'fraud' : 'ok'},${row < 10 === !(row % 2) ? 0.8 : 0.3}`,
    );
    expect(await accuracyOf(folder.write('shares.csv', `label,score\n${rows.join('\n')}`))).toBe(0.9);
  });

  test('are not turned round on weak evidence', async () => {
    const random = randomNumbers(1);
    const rows = Array.from({ length: 40 }, (_, row) => `${'ab'[row % 2]},${random() - 0.5 - 0.05 * (row % 2)}`);
    const { status, stderr } = await cli([
      'margins',
      '--scores',
      folder.write('weak.csv', `label,score\n${rows.join('\n')}`),
    ]);
    expect([status, stderr]).toEqual([2, expect.stringContaining('--positive')]);
  });

  test('are set side by side from two files', async () => {
    const report = folder.path('both.html');
    const { files } = await cliJson(['margins', '--scores', fraud, '--scores', fold, '--report', report]);
    expect(files.map(({ name, count }) => [name, count])).toEqual([
      ['scores-fraud.csv', 100],
      ['scores-fold.csv', 60],
    ]);
    expect(readFileSync(report, 'utf8')).toMatch(/<svg.*scores-fraud\.csv.*scores-fold\.csv/s);
  });
});
