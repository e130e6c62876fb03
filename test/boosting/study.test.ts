import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { toDataset } from '../../src/data/input.ts';
import { boostingClaims } from '../../src/experiments/boosting-margins/claims.ts';
import type { BoostingFindings, SetFindings } from '../../src/experiments/boosting-margins/findings.ts';
import { ALL_TASKS } from '../../src/experiments/tasks.ts';
import { gaoZhouBound, summarizeMargins, train } from '../../src/index.ts';
import { readData } from '../../src/node/index.ts';
import { reproduce } from '../../src/node/reproduce.ts';
import { localRunner } from '../../src/selection/runner.ts';
import { blobs, sample } from '../support/data.ts';
import { temporaryFolder } from '../support/folder.ts';

const folder = temporaryFolder();

async function run(out: string, own: Parameters<typeof reproduce>[1]['own'], settings = {}) {
  const result = await reproduce(localRunner(ALL_TASKS), 'boosting-margins', {
    out: folder.path(out),
    own,
    quick: true,
    threads: 1,
    settings,
  });
  return { ...result, ...(result.findings as BoostingFindings) };
}

test("with a test file, the study's figures are those of the public model", async () => {
  const [training, tested] = [blobs(80), blobs(50, 2, { seed: 2 })].map((rows) => toDataset(rows));
  const { learners } = await run('given', [{ name: 'blobs', train: training, test: tested }]);
  const [{ splits, differing, algorithms }] = learners[1].sets;
  expect([splits, differing]).toEqual([1, 1]);
  for (const name of ['adaboost', 'arc-gv'] as const) {
    const { last, bounds } = algorithms[name];
    const model = await train(training, { model: name, rounds: last.round, scale: 'none' });
    const { errorRate, min, mean, median, variance } = summarizeMargins(model.margins(training));
    const testError = summarizeMargins(model.margins(tested)).errorRate;
    expect(last).toMatchObject({ trainError: errorRate, testError, min, mean, median, variance });
    expect(bounds.gaoZhou?.mean).toBe(gaoZhouBound(model.margins(training), { hypotheses: model.stumpCount }).bound);
  }
});

test('it takes three classes, for which it gives no bound, and no more rows than it is allowed', async () => {
  const own = [{ name: '<iris>', train: await readData(sample('iris')) }];
  const { learners, claims, warnings } = await run('iris', own, { rows: 60 });
  expect(learners.map(({ sets }) => sets[0].trainingRows)).toEqual([60, 60, 60]);
  expect(warnings.join()).toContain('`rows`');
  const ofBounds = claims.filter(({ claim }) => claim.includes('bound'));
  expect(ofBounds.map(({ verdict }) => verdict)).toEqual(['not tested', 'not tested']);
  const page = readFileSync(folder.path('iris/report.html'), 'utf8');
  expect(page).toContain('&lt;iris&gt;');
  expect(page).not.toMatch(/NaN|undefined|<iris>/);
});

test.each([
  [[1, 1, 1, -1], 'held'],
  [[1, 1, -1], 'held in part'],
  [[1, -1], 'undecided'],
  [[1, -1, 1, -1], 'did not hold'],
  [[0], 'not tested'],
])('sets on which arc-gv leads by %j give the verdict "%s"', async (leads, verdict) => {
  const figures = (lead: number) => ({ last: { min: lead, mean: -lead, median: -lead, testError: lead }, bounds: {} });
  const sets = leads.map((lead) => ({
    differing: Math.abs(lead),
    afterZero: lead === 0 ? null : { testError: lead, lastTestError: 0 },
    algorithms: { adaboost: figures(0), 'arc-gv': figures(lead) },
  })) as unknown as SetFindings[];
  const claims = await boostingClaims([{ learner: 'stumps', depth: 1, signed: false, sets }]);
  expect(claims.slice(0, 4).map((claim) => claim.verdict)).toEqual(Array(4).fill(verdict));
});
