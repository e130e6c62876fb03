import { describe, expect, test } from 'vitest';
import { applyPreparation } from '../../src/data/preparation/apply.ts';
import { fitPreparation } from '../../src/data/preparation/fit.ts';
import { parse, rowsOf } from './helpers.ts';

const trained = async (content: string, options = {}) =>
  fitPreparation(await parse(content, options), 'none').preparation;
const named = await trained('id,code,size,kind\n1,01,1,p\n2,1,2,q\n3,x,6,p\n4,x,3,q');
const headerless = await trained(
  Array.from({ length: 20 }, (_, i) => `${100001 + i * 3},${'pq'[i % 2]},${i},0.5`).join('\n'),
  { label: 2 },
);

describe.each([true, false])('a file to predict on (like: %s)', (like) => {
  const prepared = async (preparation: typeof named, content: string) =>
    rowsOf(applyPreparation(preparation, await parse(content, like ? { like: preparation } : {})).matrix);

  test.each([
    ['has no label', 'code,size\nx,4', [[0, 0, 1, 4]]],
    ['has other columns in another order', 'size,note,code\n4,hello,x', [[0, 0, 1, 4]]],
    [
      'has codes that look like numbers',
      'code,size,kind\n01,4,p\n1,5,q',
      [
        [1, 0, 0, 4],
        [0, 1, 0, 5],
      ],
    ],
    [
      'has an empty number column',
      'code,size,kind\nx,,p\nx,?,q',
      [
        [0, 0, 1, 3],
        [0, 0, 1, 3],
      ],
    ],
    [
      'has lost its header',
      '7,x,4,p\n8,x,5,p',
      [
        [0, 0, 1, 4],
        [0, 0, 1, 5],
      ],
    ],
  ])('%s', async (_, content, rows) => {
    expect(await prepared(named, content)).toEqual(rows);
  });

  test.each([
    ['every column', '100900,p,7,8'],
    ['no label', '100900,7,8'],
    ['no id', 'q,7,8'],
    ['only features', '7,8'],
  ])('without a header has %s', async (_, content) => {
    expect(await prepared(headerless, content)).toEqual([[7, 8]]);
  });

  test('has a stray word in three rows, a column too few or the wrong width', async () => {
    await expect(prepared(named, 'code,size,kind\nx,1,p\nx,big,p\nx,2,q')).rejects.toThrow(
      /line 3, column "size": .*"big"/,
    );
    await expect(prepared(named, 'id,size,kind\n1,2,p')).rejects.toThrow(/needs the column "code"/);
    await expect(prepared(headerless, '1,2,3,4,5,6')).rejects.toThrow(/expects 2 feature columns, or 4 .* found 6/);
  });

  test('numbers its LIBSVM features as training did, whether or not it uses index 0', async () => {
    expect(await prepared(await trained('1 0:1 2:1\n2 1:1'), '1 1:5')).toEqual([[0, 5, 0]]);
    expect(await prepared(await trained('1 1:1\n2 2:1'), '1 0:9 1:5')).toEqual([[5, 0]]);
  });
});

test('like finds the training label and the ids, and guesses nothing', async () => {
  expect(await parse('kind,id,size,code\nq,7,1,x', { like: named })).toMatchObject({
    y: ['q'],
    ids: { name: 'id', values: ['7'] },
    notices: [],
  });
  expect((await parse('code,size\nx,1', { like: named })).y).toBeUndefined();
  expect(await parse('100900,p,7,8', { like: headerless })).toMatchObject({ y: ['p'], ids: { values: ['100900'] } });
  expect((await parse('100900,7,8', { like: headerless })).y).toBeUndefined();
});

test('like keeps the place of a last feature that is missing in every row', async () => {
  const data = await parse('100900,p,7,', { like: headerless });
  expect([rowsOf(applyPreparation(headerless, data).matrix), data.y]).toEqual([[[7, 0.5]], ['p']]);
});
