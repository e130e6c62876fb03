import { matrix, sparse } from 'mathjs';
import { Matrix } from 'ml-matrix';
import { describe, expect, test } from 'vitest';
import { InputError } from '../../src/base/errors.ts';
import { describeRow } from '../../src/base/messages.ts';
import { classIndices, encodeClasses } from '../../src/data/classes.ts';
import { pickRows } from '../../src/data/dataset.ts';
import { toDataset } from '../../src/data/input.ts';
import { columnsOf, rowsOf } from './helpers.ts';

const rows = [
  [1, 0, 2],
  [0, 3, 0],
];
const labelled = (y: (string | number | boolean)[]) => toDataset({ x: y.map(() => [0]), y });

describe('toDataset', () => {
  test.each([
    ['rows', rows],
    ['typed rows', rows.map((row) => Float32Array.from(row))],
    ['a typed array', { data: Uint8Array.from(rows.flat()), shape: [2, 3] }],
    ['CSR', { data: [1, 2, 3], indices: [0, 2, 1], indptr: [0, 2, 3], shape: [2, 3] }],
    ['ml-matrix', new Matrix(rows)],
    ['dense mathjs', matrix(rows)],
    ['sparse mathjs', sparse(rows)],
  ])('%s gives the same numbers', (_, x) => {
    expect(rowsOf(toDataset(x).x)).toEqual(rows);
  });

  test('unsorted sparse rows are sorted in a copy', () => {
    const x = { data: Float64Array.of(2, 1), indices: Int32Array.of(2, 0), indptr: [0, 2], shape: [1, 3] };
    expect(toDataset(x).x).toMatchObject({ data: Float64Array.of(1, 2), indices: Int32Array.of(0, 2) });
    expect([...x.indices, ...x.data]).toEqual([2, 0, 2, 1]);
  });

  test('records are matched by name, with null and absent keys missing', () => {
    const data = toDataset([
      { a: 1, b: 'x', c: true, d: '1.5' },
      { c: false, b: null, d: '2' },
    ]);
    expect(columnsOf(data)).toEqual({ a: [1, Number.NaN], b: ['x', null], c: ['true', 'false'], d: [1.5, 2] });
  });

  test.each([
    [
      [
        [1, 2],
        [3, '4'],
      ],
      /row 2, column 2: .* found "4"/,
    ],
    [[[1, Number.NaN]], /row 1, column 2: .* found NaN/],
    [{ data: Float32Array.of(0, 0, 1 / 0, 0), shape: [2, 2] }, /row 2, column 1: .* found Infinity/],
    [[[1, 2], [3]], /row 2: expected 2 columns.* found 1/],
    [[1, 2], /\[row\]/],
    [{ age: 3 }, /\[row\]/],
    [{ data: [1, 2, 3], shape: [2, 2] }, /needs 4 values, but has 3/],
    [{ data: [1], indices: [3], indptr: [0, 1], shape: [1, 3] }, /row 1: the index 3/],
    [{ data: [1, 1], indices: [1, 1], indptr: [0, 2], shape: [1, 3] }, /occurs twice/],
    [{ x: rows, y: [1] }, /2 rows but y has 1 value/],
    [{ x: rows, y: [1, 'a'] }, /row 2: the label "a" is a string/],
    [{ x: rows, y: ['a', null] }, /row 2: the label is missing/],
    [{ x: rows, weights: [1, -1] }, /weights, row 2/],
    [null, /x must be/],
  ])('refuses %j', (input, message) => {
    expect(() => toDataset(input as never)).toThrow(message);
    expect(() => toDataset(input as never)).toThrow(InputError);
  });

  test('a typed array that its owner refills is checked again', () => {
    const x = { data: new Float64Array(1), shape: [1, 1] };
    toDataset(x);
    x.data[0] = Number.NaN;
    expect(() => toDataset(x)).toThrow(/NaN/);
  });

  test('a data set survives being posted to a worker', () => {
    const data = toDataset({ x: [{ a: 1, b: 'x' }], y: ['k'], weights: [2] });
    expect(toDataset(structuredClone(data))).toEqual(data);
  });
});

test('nested selections remember the rows as first given', () => {
  const data = toDataset({ x: [[0], [1], [2], [3]], y: ['a', 'b', 'c', 'd'], weights: [4, 5, 6, 7] });
  const inner = pickRows(pickRows(data, [3, 1, 2]), [2, 0]);
  expect(rowsOf(inner.x)).toEqual([[2], [3]]);
  expect(inner).toMatchObject({
    y: ['c', 'd'],
    weights: Float64Array.of(6, 7),
    origin: Int32Array.of(2, 3),
    originRows: 4,
  });
  expect(describeRow(inner, 1)).toBe('row 4');
});

describe('classes', () => {
  test.each([
    [
      [10, 9, 10],
      [9, 10],
    ],
    [
      [1.5, 0.5, 1.5],
      [0.5, 1.5],
    ],
    [
      [true, false, true],
      [false, true],
    ],
    [
      ['a', 'B', 'a'],
      ['B', 'a'],
    ],
  ])('%j sort to %j', (y, classes) => {
    expect(encodeClasses(labelled(y))).toMatchObject({ classes, classIndex: Int32Array.of(1, 0, 1) });
  });

  test('no labels, no rows, one class and a continuous label each name their cause', () => {
    expect(() => encodeClasses(toDataset(rows))).toThrow(/no labels/);
    expect(() => encodeClasses(labelled([]))).toThrow(/no rows/);
    expect(() => encodeClasses(labelled(['a', 'a']))).toThrow(/only one class, "a"/);
    expect(() => encodeClasses(labelled(Array.from({ length: 300 }, (_, i) => (i % 40) / 10)))).toThrow(/continuous/);
    expect(() => encodeClasses(labelled(Array.from({ length: 30 }, (_, i) => `p${i}`)))).toThrow(/an id/);
  });

  test('test labels match across types, and an unknown one is -1', () => {
    expect([...classIndices(labelled(['2', '1.0', '3']), [1, 2])]).toEqual([1, 0, -1]);
    expect([...classIndices(labelled([1, 2]), ['01', 'x'])]).toEqual([0, -1]);
    expect([...classIndices(labelled(['TRUE', 'false']), [false, true])]).toEqual([1, 0]);
  });
});
