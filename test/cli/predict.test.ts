import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { summarizeMargins, train } from '../../src/index.ts';
import { saveModel } from '../../src/node/index.ts';
import { blobs, shareEqual, toCsv, toRecords } from '../support/data.ts';
import { temporaryFolder } from '../support/folder.ts';
import { CLI, cli, cliJson, startNode } from '../support/processes.ts';

const folder = temporaryFolder();

async function saved(classes: number) {
  const { x, y } = blobs(45, classes);
  const model = await train({ x: toRecords(x), y }, { model: 'ldm', probability: true });
  const held = blobs(20, classes, { seed: 2 });
  await saveModel(model, folder.path(`${classes}.bin`));
  return { model, held, files: [folder.path(`${classes}.bin`), folder.write(`${classes}.csv`, toCsv(held))] };
}

test.each([2, 3])("with %i classes, predict and margins give the library's numbers", async (classes) => {
  const { model, held, files } = await saved(classes);
  const labels = model.predict(held.x);
  expect(await cliJson(['predict', ...files])).toMatchObject({
    labels,
    scores: model.scores(held.x),
    probabilities: model.probabilities(held.x),
    accuracy: shareEqual(labels, held.y),
  });
  const { count, errorRate, min, max, mean, variance, nmv } = summarizeMargins(model.margins(held));
  const { weightNorm } = model;
  const report = folder.path(`${classes}.html`);
  expect(await cliJson(['margins', ...files, '--report', report])).toMatchObject({
    ...{ count, errorRate, min, max, mean, variance, nmv },
    weightNorm,
    geometricMargin: weightNorm && 2 / weightNorm,
  });
  const page = readFileSync(report, 'utf8');
  expect(page).toContain('<svg');
  expect(page).not.toMatch(/NaN|undefined|(src|href)="http/);
});

test('the CSV keeps ids as written, and matches shuffled unlabelled columns by name', async () => {
  const { model, files } = await saved(2);
  const input = 'id,f3,f2,f1,f0\n007,0,0,0,1\n"x,1",0,0,1,0\n';
  const x = [0, 1].map((axis) => [0, 1, 2, 3].map((j) => +(j === axis)));
  const [scores, probabilities] = [model.scores(x), model.probabilities(x)];
  const wanted = [
    'id,label,score,probability_a,probability_b',
    `007,a,${scores[0]},${probabilities[0]}`,
    `"x,1",b,${scores[1]},${probabilities[1]}\n`,
  ].join('\n');
  expect((await cli(['predict', files[0], '-'], { input })).stdout).toBe(wanted);
  const json = await cliJson(['predict', files[0], '-', '--out', folder.path('out.csv')], { input });
  expect([json.accuracy, readFileSync(folder.path('out.csv'), 'utf8')]).toEqual([null, wanted]);
});

test('a label that a spreadsheet would run is escaped, and a signed number is not', async () => {
  const model = await train({ x: [[0], [1], [2]], y: ['=1+1', '-1', '@x'] }, { C: 100 });
  const path = folder.write('formula.json', JSON.stringify(model));
  const { stdout } = await cli(['predict', path, '-', '--no-header'], { input: '0\n1\n2\n' });
  const labels = stdout
    .trimEnd()
    .split('\n')
    .map((line) => line.split(',')[0]);
  expect(labels).toEqual(['label', `"'=1+1"`, '-1', `"'@x"`]);
});

test('a reader that leaves early causes no error', async () => {
  const { child, ended } = startNode([CLI, 'predict', ...(await saved(2)).files]);
  child.stdout.destroy();
  expect(await ended).toMatchObject({ status: 0, stderr: expect.not.stringContaining('EPIPE') });
});

test.each([
  ['label,score\nno,-2\nyes,1\nyes,-1\nno,-4\n', [2, 1, -1, 4]],
  ['label,c,b,a\na,0,1,3\nb,2,1,0\nc,5,1,2\n', [2, -1, 3]],
])("margins --scores describes another classifier's scores (%#)", async (input, margins) => {
  const json = await cliJson(['margins', '--scores', '-'], { input });
  expect(json).toMatchObject({ ...summarizeMargins(margins), weightNorm: null, geometricMargin: null });
});
