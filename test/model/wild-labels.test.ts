import { expect, test } from 'vitest';
import { train } from '../../src/index.ts';
import { wildAmong } from '../../src/model/wild-labels.ts';
import { chance, tableOf } from '../auto/support.ts';

const wildOf = (values: number[], weights?: number[]) =>
  wildAmong(Float64Array.from(values), weights && Float64Array.from(weights));

const TAILS = {
  normal: ({ normal }) => 100 + 20 * normal(),
  lognormal: ({ normal }) => Math.exp(2.5 * normal()),
  pareto: ({ uniform }) => 1 / (1 - uniform()),
  cauchy: ({ normal }) => normal() / normal(),
  counts: ({ normal }) => Math.floor(Math.exp(1.5 * normal() - 1)),
  claims: ({ normal, uniform }) => (uniform() < 0.95 ? 0 : Math.exp(7 + 1.5 * normal())),
};

test.each(Object.keys(TAILS))('a %s tail is hardly ever cut', (name) => {
  const random = chance(1);
  const cut = [30, 100, 500, 2000].flatMap((rows) =>
    Array.from({ length: 100 }, () => wildOf(Array.from({ length: rows }, () => TAILS[name](random))).length),
  );
  expect(cut.filter(Boolean).length).toBeLessThanOrEqual(4);
});

test.each([
  ['normal', [1e9]],
  ['normal', [1000]],
  ['normal', [-9999]],
  ['normal', [1e4, 1e7, -1e5]],
  ['normal', new Array(5).fill(999_999)],
  ['lognormal', [1e12]],
  ['counts', [1e7]],
])('among %s labels, %j is wild', (name, typos) => {
  const random = chance(2);
  const values = Array.from({ length: 500 }, () => TAILS[name](random));
  expect(wildOf([...typos, ...values])).toEqual([...typos.keys()]);
});

test('a rare kind of row, a heavy row and the few that are not 0 are no errors', () => {
  const random = chance(3);
  const values = Array.from({ length: 1000 }, () => TAILS.normal(random));
  expect(wildOf([...values, 9000, 9100, 9500, 8800, 9900, 9300])).toEqual([]);
  expect(wildOf([9000, ...values], [80, ...values.map(() => 1)])).toEqual([]);
  expect(wildOf([...new Array(200).fill(0), 5, 7, 4000])).toEqual([]);
});

test.each([{}, { model: 'trees' }, { model: 'svm' }])(
  '%j is as it would be without the row, and names it',
  async (spec) => {
    const { x, y } = tableOf(200, 1, ({ normal }) => {
      const [a, b] = [normal(), normal()];
      return [{ a, b }, 100 + 20 * a - 5 * b + 3 * normal()];
    });
    const model = await train({ x, y: y.with(17, 1e9) }, spec);
    const without = await train({ x: x.toSpliced(17, 1), y: y.toSpliced(17, 1) }, spec);
    expect(model.predict(x)).toEqual(without.predict(x));
    expect(model.fit.notices).toEqual([expect.stringContaining('Left out row 18, whose label is far beyond')]);
    expect(JSON.stringify(model.fit)).not.toContain('1000000000');
  },
);
