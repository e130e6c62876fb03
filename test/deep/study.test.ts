import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { encodeClasses } from '../../src/data/classes.ts';
import { toDataset } from '../../src/data/input.ts';
import { claimsOf } from '../../src/experiments/halfway/claims.ts';
import { planFor } from '../../src/experiments/halfway/plan.ts';
import { halfwayKind } from '../../src/experiments/halfway/task.ts';
import { blobs, sample } from '../support/data.ts';
import { temporaryFolder } from '../support/folder.ts';
import { cliJson } from '../support/processes.ts';
import { stripes, writeIdx } from './examples.ts';

const folder = temporaryFolder();
const reproduce = (out, ...args) =>
  cliJson(['reproduce', 'halfway', ...args, '--engine', 'cpu', '--threads', '1', '--out', folder.path(out)]);

test('on a table it trains the dense nets, and one more trial reuses the earlier ones', async () => {
  const first = await reproduce('iris', sample('iris'), '--epochs', '2', '--repeats', '1');
  const { run, findings, claims } = await reproduce('iris', sample('iris'), '--epochs', '2', '--repeats', '2');
  expect([first.run.tasks, run.tasks, run.resumedTasks]).toEqual([10, 20, 10]);
  expect(findings.sets[0].rows).toEqual({ training: 108, validation: 12, test: 30 });
  expect([first.claims[1].verdict, claims[1].verdict === 'not tested']).toEqual(['not tested', false]);
  expect([claims[0].verdict, findings.nets[1].losses.odm.isCutShort]).toEqual(['undecided', true]);
  const { own, others } = findings.nets[0].losses.halfway.histogram;
  expect([own, others].map((counts) => counts.reduce((a, b) => a + b))).toEqual([36, 72]);
  expect(readFileSync(folder.path('iris/report.html'), 'utf8')).not.toMatch(/NaN|undefined|Paper</);
});

test('without the small net, the report still draws the others', async () => {
  await reproduce('large', sample('iris'), '--quick', '--nets', 'large', '--losses', 'mse');
  expect(readFileSync(folder.path('large/outputs.svg'), 'utf8')).toContain('FC-500-500-2000: Halfway');
});

test('on images it trains a CNN too, and with two classes cannot test the class weights', async () => {
  const { findings, claims } = await reproduce(
    'images',
    ...writeIdx(folder, stripes(30, 4, 6), [4, 6]),
    '--quick',
    '--losses',
    'halfway-unweighted',
  );
  expect(findings.nets.map(({ net }) => net)).toEqual(['FC-128-32', 'FC-500-500-2000', 'CNN']);
  expect(claims.find(({ claim }) => claim.includes('Class weighting')).verdict).toBe('not tested');
});

test("the default and the full protocol have the stated sizes, and smallNORB the paper's batch", () => {
  const data = toDataset(stripes(10));
  const sizes = (context) =>
    planFor({ name: 'smallnorb', train: data, test: data, image: [4, 4, 1] }, { seed: 0, ...context }).nets.map(
      ({ trials, spec }) => `${trials} × ${spec.epochs}, ${spec.batchSize}`,
    );
  expect(sizes({})).toEqual(['3 × 40, 405', '3 × 40, 405', '2 × 8, 405']);
  expect(sizes({ full: true })).toEqual(Array(3).fill('10 × 2000, 405'));
});

test('validation by object takes one whole object of each class, which varies with the seed', async () => {
  // Each class has objects of 1, 4 and 16 rows, so the count tells which were taken.
  const data = toDataset(blobs(42));
  const groups = Int32Array.from(data.y, (_, row) => (row < 2 ? 0 : row < 10 ? 1 : 2));
  const whole = { data, ...encodeClasses(data), groups };
  const [{ spec }] = planFor({ name: 'toys', train: data }, { seed: 0, epochs: 1 }).nets;
  const counts = new Set();
  for (let seed = 0; seed < 8; seed++) {
    counts.add(
      (await halfwayKind.run({ spec, byObject: true, engine: 'cpu', seed }, whole, {}, whole)).rows.validation,
    );
  }
  expect([2, 5, 8, 17, 20, 32]).toEqual(expect.arrayContaining([...counts]));
  expect(counts.size).toBeGreaterThan(2);
});

test.each([
  [[0.2, 0.2, 0.2], 'held'],
  [[0.2, 0.2, 0.105], 'held in part'],
  [[0.2, 0.105, 0.09], 'did not hold'],
])('unweighted errors of %j against 0.1: that class weighting is critical %s', (errors, verdict) => {
  const loss = (mean) => ({ test: { mean }, validation: { mean }, outputNmv: { mean }, versusHalfway: { p: null } });
  const nets = errors.map((error) => ({
    kind: 'small',
    trials: 3,
    losses: { halfway: loss(0.1), 'halfway-unweighted': loss(error) },
  }));
  expect(claimsOf(nets).find(({ claim }) => claim.includes('class weighting')).verdict).toBe(verdict);
});
