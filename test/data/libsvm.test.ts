import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse, rowsOf, seeded } from './helpers.ts';

test('comments, qid, unsorted indices, empty rows and any line ending', async () => {
  const data = await parse('# top\r\n+1 qid:3 3:2.5 \t1:-1e-2 # note 9:9\r-1\n\n1.0 2:.5');
  expect(rowsOf(data.x)).toEqual([
    [-0.01, 0, 2.5],
    [0, 0, 0],
    [0, 0.5, 0],
  ]);
  expect([data.y, data.lines]).toEqual([[1, -1, 1], Int32Array.of(2, 3, 5)]);
});

test('indices may count from 0, and labels may be words or absent', async () => {
  expect(rowsOf((await parse('1 0:4 1:5')).x)).toEqual([[4, 5]]);
  expect((await parse('spam 1:1\nham 2:1')).y).toEqual(['spam', 'ham']);
  const unlabelled = await parse('1:4 2:5\n2:6');
  expect([rowsOf(unlabelled.x), unlabelled.y]).toEqual([
    [
      [4, 5],
      [0, 6],
    ],
    undefined,
  ]);
});

test('every number is rounded as Number rounds it', async () => {
  const spelling = fc.oneof(
    fc.double({ noNaN: true, noDefaultInfinity: true }).map(String),
    fc.stringMatching(/^[+-]?[0-9]{1,10}\.[0-9]{0,12}([eE][+-]?[0-2]?[0-9])?$/),
  );
  const property = fc.asyncProperty(fc.array(spelling, { minLength: 30, maxLength: 30 }), async (texts) => {
    const { x } = await parse(`1 ${texts.map((text, i) => `${i + 1}:${text}`).join(' ')}`);
    expect(rowsOf(x)).toEqual([texts.map(Number)]);
  });
  await fc.assert(property, seeded);
});

test.each([
  ['1 1:abc', /line 3: expected a finite number for feature 1 but found "abc"/],
  ['1 1:inf', /found "inf"/],
  ['1 1:1e999', /found "1e999"/],
  ['1 1:1e', /found "1e"/],
  ['1 1:', /found nothing/],
  ['1 2:1 2:3', /feature 2 occurs twice/],
  ['1 -1:2', /expected index:value/],
  ['1 99999999999:1', /above the limit/],
  ['1,2 1:1', /several labels/],
  ['oops 1:1', /line 3: expected a number as the label/],
])('refuses the line %s', async (line, message) => {
  await expect(parse(`1 1:1\n2 2:1\n${line}`)).rejects.toThrow(message);
});

test('column options are refused rather than ignored', async () => {
  await expect(parse('1 1:1', { ignore: '1' })).rejects.toThrow(/`ignore` chooses columns of a table/);
});
