import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { toDataset } from '../../src/data/input.ts';
import { gapClaims, scoresOf } from '../../src/experiments/generalisation-gap/findings.ts';
import { leaveOneOut } from '../../src/experiments/generalisation-gap/prediction.ts';
import { ALL_TASKS } from '../../src/experiments/tasks.ts';
import { reproduce } from '../../src/node/reproduce.ts';
import { localRunner } from '../../src/selection/runner.ts';
import { blobs, mean, randomNumbers } from '../support/data.ts';
import { expectClose } from '../support/expectations.ts';
import { temporaryFolder } from '../support/folder.ts';

const folder = temporaryFolder();

test('each prediction is that of a ridge regression fitted without its row', () => {
  const random = randomNumbers(1);
  const rows = Array.from({ length: 15 }, (_, at) => ({ group: at % 3, x: 4 * random() })).map((row) => ({
    ...row,
    y: row.group + 2 * row.x + random(),
  }));
  const refitted = rows.map((row) => {
    const others = rows.filter((other) => other !== row);
    const centre = ({ group }, key) => mean(others.filter((other) => other.group === group).map((other) => other[key]));
    const product = (a, b) =>
      others.reduce((sum, each) => sum + (each[a] - centre(each, a)) * (each[b] - centre(each, b)), 0);
    return centre(row, 'y') + (product('x', 'y') / (product('x', 'x') + 1)) * (row.x - centre(row, 'x'));
  });
  const column = (key) => rows.map((row) => row[key]);
  expectClose(leaveOneOut([column('x')], column('group'), column('y')), refitted, 1e-5);
});

test('a statistic that makes the gap scores high, and one that only tells the group scores nothing within groups', () => {
  const random = randomNumbers(2);
  const members = Array.from({ length: 120 }, (_, at) => {
    const [group, variance] = [at % 6, random()];
    const others = { mean: random(), nmv: random(), layers: [[random(), random()]], trainError: 0 };
    return { group, variance, min: group + random(), testError: 0.1 * group + 0.05 * variance, ...others };
  });
  const scores = scoresOf(members);
  expect(Math.min(scores.variance.withinGroups, scores.min.overall)).toBeGreaterThan(0.9);
  expect(Math.max(scores.min.withinGroups, scores.nmv.overall, scores.layers.withinGroups)).toBeLessThan(0.05);
  const claims = gapClaims(['a', 'b'].map((set) => ({ set, family: 'nets', members, scores })));
  expect(claims.slice(0, 3).map(({ verdict }) => verdict)).toEqual(['held', 'did not hold', 'did not hold']);
});

test('a larger population reuses the models of a smaller one', async () => {
  const own = [{ name: '<blobs>', train: toDataset(blobs(150, 3)) }];
  const run = (repeats) =>
    reproduce(localRunner(ALL_TASKS), 'generalisation-gap', {
      ...{ out: folder.path('gap'), own, quick: true, threads: 1 },
      settings: { repeats, engine: 'cpu' },
    });
  const [first, second] = [await run(2), await run(3)];
  expect([first.run.tasks, second.run.tasks, second.run.resumedTasks]).toEqual([24, 36, 24]);
  expect(second.findings.populations[1].members.slice(0, 12)).toEqual(first.findings.populations[1].members);
  const page = readFileSync(folder.path('gap/report.html'), 'utf8');
  expect(page).toContain('&lt;blobs&gt;');
  expect(page).not.toMatch(/NaN|undefined|<blobs>/);
});
