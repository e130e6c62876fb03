import { expect, test } from 'vitest';
import { applyPreparation } from '../../src/data/preparation/apply.ts';
import { fitPreparation } from '../../src/data/preparation/fit.ts';
import { featureNames } from '../../src/data/preparation/shape.ts';
import { columnsOf, parse, rowsOf } from './helpers.ts';

const head = `% about\n@RELATION r\n@attribute 'the size' REAL\n@attribute grade {1, 2,\n 'it\\'s, 3'} % note\n@attribute class{p,q}\n@data\n`;
const sparse = '@relation r\n@attribute a numeric\n@attribute b {0,1}\n@attribute class {p,q}\n@data\n';

test('declared types, quotes, gaps and row weights', async () => {
  const data = await parse(`${head}1.5, 2, p\n?,'it\\'s, 3',q,{2} % heavy\n`);
  expect(columnsOf(data)).toEqual({ 'the size': [1.5, Number.NaN], grade: ['2', "it's, 3"] });
  expect([data.y, data.weights]).toEqual([['p', 'q'], Float64Array.of(1, 2)]);
});

test('sparse rows stay sparse, and an omitted nominal value is the first declared', async () => {
  const data = await parse(`${sparse}{0 2.5, 2 q}\n{1 1}\n{}`);
  expect(['indptr' in data.x, rowsOf(data.x), data.y]).toEqual([
    true,
    [
      [2.5, 0],
      [0, 1],
      [0, 0],
    ],
    ['q', 'p', 'p'],
  ]);
  expect(columnsOf(await parse(`${head}{0 ?}\n{1 2}`))).toEqual({ 'the size': [Number.NaN, 0], grade: ['1', '2'] });
});

test('sparse columns keep their names and are matched by them', async () => {
  const { preparation } = fitPreparation(await parse(`${sparse}{0 2.5, 2 q}\n{1 1}`), 'none');
  const swapped = await parse('@relation r\n@attribute b {0,1}\n@attribute a real\n@data\n{0 1, 1 7}', {
    like: preparation,
  });
  expect(featureNames(preparation)).toEqual(['a', 'b']);
  expect(rowsOf(applyPreparation(preparation, swapped).matrix)).toEqual([[7, 1]]);
});

test.each([
  [`${head}1,2`, /line 8: expected 3 values/],
  [`${head}big,2,p`, /line 8, column "the size": .*"big"/],
  [`${head}1,9,p`, /line 8, column "grade": expected one of "1", "2"/],
  [`${sparse}{5 1}`, /line 6: expected a new index from 0 to 2/],
  [`${sparse}{0 1`, /no closing/],
  ['@relation r\n@attribute a relational\n@data', /line 2: an attribute is numeric/],
  ['@relation r\n@attribute a real', /no @data line/],
])('refuses a faulty file (%#)', async (content, message) => {
  await expect(parse(content)).rejects.toThrow(message);
});
