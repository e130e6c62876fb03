import fc from 'fast-check';
import { expect, test } from 'vitest';
import { train } from '../../../src/index.ts';
import { landmarksOf, nearGroups } from '../../../src/kernel-machines/ridge/landmarks.ts';
import { internalsOf } from '../../../src/model/internals.ts';
import { blendOf } from '../../auto/support.ts';
import { rowsOf } from '../../data/helpers.ts';
import { mean, randomNumbers } from '../../support/data.ts';
import { expectClose } from '../../support/expectations.ts';

const dense = (rows: number[][]) => ({ data: Float64Array.from(rows.flat()), shape: [rows.length, rows[0].length] });
function randomRows(count, width, seed) {
  const random = randomNumbers(seed);
  return Array.from({ length: count }, () => Array.from({ length: width }, () => random() - 0.5));
}
const landmarksIn = (model) => rowsOf(internalsOf(model).parameters.members[0].parameters.landmarks);

test('the groups are disjoint, cover the rows, and have five rows or more', () => {
  const rows = fc.array(fc.tuple(fc.nat(4), fc.nat(30)), { minLength: 10, maxLength: 200 });
  const property = fc.property(rows, (x) => {
    const groups = nearGroups(dense(x));
    expect(groups.flatMap((group) => [...group]).sort((a, b) => a - b)).toEqual([...x.keys()]);
    expect(groups.length).toBe(Math.floor(x.length / 5));
    expect(Math.min(...groups.map(({ length }) => length))).toBeGreaterThanOrEqual(5);
  });
  fc.assert(property, { seed: 1 });
});

test('clusters of five are found, and their landmarks are their means', () => {
  const x = randomRows(40, 2, 1).map(([a, b], row) => [a + 10 * (row % 8), b]);
  const groups = nearGroups(dense(x));
  expect(groups.map((group) => new Set(group.map((row) => row % 8)).size)).toEqual(new Array(8).fill(1));
  const means = groups.map((group) => mean([...group].map((row) => x[row][0])));
  for (const [at, [found]] of rowsOf(landmarksOf(dense(x), groups)).entries())
    expect(Math.abs(found - means[at])).toBeLessThanOrEqual(0.5);
});

test.each([1, 4])(
  'of 45 rows that stand %i times each, a model has nine landmarks, and none is a row',
  async (times) => {
    const rows = randomRows(45, 6, 2);
    const x = new Array(times).fill(rows).flat();
    const model = await blendOf({ x, y: x.map(([a, b]) => a * b > 0) }, ['kernel']);
    const landmarks = landmarksIn(model);
    expect(landmarks.length).toBe(9);
    const distances = landmarks.flatMap((landmark) =>
      model.prepare(rows).map((row) => Math.hypot(...row.map((value, k) => value - landmark[k]))),
    );
    expect(Math.min(...distances)).toBeGreaterThan(0.05);
  },
);

test('64 columns of size 1e-11 give the model that they give at size 1', async () => {
  const x = randomRows(200, 64, 3);
  const y = x.map(([a, b]) => a + b > 0);
  const [usual, tiny] = await Promise.all(
    [1, 1e-11].map(async (size) => {
      const scaled = x.map((row) => row.map((value) => size * value));
      return (await train({ x: scaled, y })).scores(scaled);
    }),
  );
  expect(usual.filter((score, row) => score > 0 === y[row]).length).toBeGreaterThan(180);
  expectClose(tiny, usual, 1e-3);
});
