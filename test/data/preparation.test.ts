import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { pickRows } from '../../src/data/dataset.ts';
import { toDataset } from '../../src/data/input.ts';
import { isSparse, selectMatrixRows, toSparse } from '../../src/data/matrix.ts';
import { applyPreparation } from '../../src/data/preparation/apply.ts';
import { fitPreparation } from '../../src/data/preparation/fit.ts';
import { featureNames } from '../../src/data/preparation/shape.ts';
import { restorePreparation, storePreparation } from '../../src/data/preparation/store.ts';
import { totalVariance } from '../../src/data/statistics.ts';
import type { Matrix } from '../../src/data/types.ts';
import { rowsOf, seeded } from './helpers.ts';

const learn = (x: unknown, scale = 'minmax') => fitPreparation(toDataset(x as never), scale as never);
const apply = ({ preparation }: ReturnType<typeof learn>, x: unknown) =>
  applyPreparation(preparation, toDataset(x as never));
const sparseOf = (rows: number[][]) => toSparse(toDataset(rows).x as Matrix);
const close = (rows: number[][]) => rows.map((row) => row.map((value) => expect.closeTo(value, 9)));
const people = [
  { age: 20, colour: 'red' },
  { age: 40, colour: 'blue' },
  { age: null, colour: 'red' },
  { age: 30, colour: null },
];

describe('scaling', () => {
  const rows = [
    [1, 0.1],
    [3, 0.1],
  ];

  test('minmax and standard leave a constant column at 0, and test values are not clipped', () => {
    expect(rowsOf(learn(rows).matrix)).toEqual([
      [0, 0],
      [1, 0],
    ]);
    expect(rowsOf(learn(rows, 'standard').matrix)).toEqual([
      [-1, 0],
      [1, 0],
    ]);
    expect(rowsOf(apply(learn(rows), [[7, 0.1]]).matrix)).toEqual([[3, 0]]);
  });

  test('sparse columns are divided but not shifted, with their zeros counted', () => {
    const x = sparseOf([
      [4, -2],
      [0, 6],
    ]);
    expect(rowsOf(learn(x).matrix)).toEqual([
      [1, -0.25],
      [0, 0.75],
    ]);
    expect(rowsOf(learn(x, 'standard').matrix)).toEqual([
      [2, -0.5],
      [0, 1.5],
    ]);
  });

  test('overflow is an error that names the place', () => {
    expect(() => learn([[-1e308], [1e308]])).toThrow(/column 1 holds numbers too large/i);
    expect(() => apply(learn([[0], [1e-300]]), [[0], [1e300]])).toThrow(/row 2, column 1: .*Infinity/);
    expect(() => apply(learn(sparseOf([[0], [1e-300]])), [[0], [1e300]])).toThrow(/row 2, column 1: .*Infinity/);
  });

  test('total variance keeps its digits beside a large mean, dense or sparse', () => {
    const rows = [
      [1e9 + 1, 0],
      [1e9 + 3, 4],
    ];
    expect(totalVariance(learn(rows, 'none').matrix)).toBe(5);
    expect(totalVariance(sparseOf(rows))).toBe(5);
  });
});

describe('tables', () => {
  test('text is one-hot, and a gap has a column of its own', () => {
    const { preparation, matrix, notices } = learn(people);
    expect(featureNames(preparation)).toEqual([
      'age',
      'colour=blue',
      'colour=red',
      'colour=(missing)',
      'age=(missing)',
    ]);
    expect(rowsOf(matrix)).toEqual([
      [0, 0, 1, 0, 0],
      [1, 1, 0, 0, 0],
      [0.5, 0, 1, 0, 1],
      [0.5, 0, 0, 1, 0],
    ]);
    expect(notices).toEqual([expect.stringMatching(/Imputed 1 missing value.*1 in column "age"/)]);
  });

  test('columns match by name, and an unseen category is zeros with a notice', () => {
    const { matrix, notices } = apply(learn(people), [{ extra: new Date(0), colour: 'green', age: '30' }]);
    expect(rowsOf(matrix)).toEqual([[0.5, 0, 0, 0, 0]]);
    expect(notices).toEqual([expect.stringMatching(/never saw 1 value of column "colour"/)]);
    expect(rowsOf(apply(learn(people), [{ age: 30 }]).matrix)).toEqual([[0.5, 0, 0, 1, 0]]);
    expect(() => apply(learn(people), [{ age: 'old', colour: 'red' }])).toThrow(/row 1, column "age": .*"old"/);
  });

  test('a stray word or Infinity among numbers stops training', () => {
    const ages = Array.from({ length: 9 }, (_, age) => ({ age }));
    expect(() => learn([...ages, { age: 'forty' }])).toThrow(/row 10, column "age": .*"forty"/);
    expect(() => learn([{ age: 1 }, { age: 1 / 0 }])).toThrow(/row 2, column "age": .*Infinity/);
  });

  test('an id is left out, and is not needed to predict', () => {
    const fitted = learn(Array.from({ length: 30 }, (_, i) => ({ name: `p${i}`, id: i, size: i % 3 })));
    expect(featureNames(fitted.preparation)).toEqual(['size']);
    expect(fitted.notices).toEqual(
      ['name', 'id'].map((name) => expect.stringContaining(`Left out column "${name}", which looks like an id`)),
    );
    expect(rowsOf(apply(fitted, [{ size: 1 }]).matrix)).toEqual([[0.5]]);
  });

  test('very many categories give a sparse matrix', () => {
    const fitted = learn(Array.from({ length: 3000 }, (_, i) => ({ size: i + 1, town: `t${i % 500}` })));
    expect([isSparse(fitted.matrix), fitted.matrix.shape, fitted.matrix.data.length]).toEqual([
      true,
      [3000, 501],
      5999,
    ]);
    expect(apply(fitted, [{ size: 3000, town: 't499' }]).matrix).toEqual(selectMatrixRows(fitted.matrix, [2999]));
  });

  test('only the given rows are learnt from', () => {
    const { preparation } = fitPreparation(pickRows(toDataset(people), [0, 3]), 'minmax');
    expect(featureNames(preparation)).toEqual(['age', 'colour=red', 'colour=(missing)']);
    expect(preparation.divisor?.[0]).toBe(10);
  });
});

describe('widths and layouts', () => {
  const rows = [
    [0, 1],
    [2, 3],
  ];

  test('the layout is that of training, whatever comes in', () => {
    for (const fitted of [learn(rows), learn(sparseOf(rows))]) {
      for (const x of [rows, sparseOf(rows), rows.map(([a, b]) => ({ a, b }))])
        expect(apply(fitted, x).matrix).toEqual(fitted.matrix);
      expect(apply(fitted, []).matrix.shape).toEqual([0, 2]);
    }
  });

  test('a dense row must have the width, and a sparse row need not', () => {
    expect(() => apply(learn(rows), [[1, 2, 3]])).toThrow(/expects 2 feature columns, but found 3/);
    expect(rowsOf(apply(learn(rows), sparseOf([[1]])).matrix)).toEqual([[0.5, -0.5]]);
    const wider = apply(learn(sparseOf(rows), 'none'), sparseOf([[1, 2, 3]]));
    expect([rowsOf(wider.matrix), wider.notices]).toEqual([[[1, 2]], [expect.stringMatching(/Dropped 1 value/)]]);
  });
});

const number = fc.integer({ min: -3, max: 3 });
const record = fc.record({ a: number, b: fc.option(number), c: fc.option(fc.constantFrom('p', 'q', 'r')) });
const inputs = fc.oneof(
  fc.array(record, { minLength: 8, maxLength: 8 }),
  fc
    .array(fc.tuple(number, number), { minLength: 8, maxLength: 8 })
    .chain((rows) => fc.constantFrom<unknown>(rows, sparseOf(rows))),
);
const scales = fc.constantFrom('none', 'minmax', 'standard', 'robust');

test('an integer weight equals repeated rows, and a zero weight an absent row', () => {
  const counts = fc.array(fc.nat(3), { minLength: 7, maxLength: 7 }).map((rest) => [1, ...rest]);
  const property = fc.property(inputs, scales, counts, (x, scale, weights) => {
    const repeats = weights.flatMap((weight, row) => Array(weight).fill(row));
    const weighted = learn({ x, weights }, scale);
    const repeated = learn(pickRows(toDataset(x as never), repeats), scale);
    expect(featureNames(weighted.preparation)).toEqual(featureNames(repeated.preparation));
    expect(rowsOf(selectMatrixRows(weighted.matrix, repeats))).toEqual(close(rowsOf(repeated.matrix)));
    expect(totalVariance(weighted.matrix, Float64Array.from(weights))).toBeCloseTo(totalVariance(repeated.matrix), 9);
  });
  fc.assert(property, seeded);
});

describe('the stored form', () => {
  test('restores to the same matrix', () => {
    const property = fc.property(inputs, scales, (x, scale) => {
      const { preparation, matrix } = learn(x, scale);
      const { head, arrays } = storePreparation(preparation);
      const restored = restorePreparation(JSON.parse(JSON.stringify(head)), arrays);
      expect(applyPreparation(restored, toDataset(x as never)).matrix).toEqual(matrix);
    });
    fc.assert(property, seeded);
  });

  const { head, arrays } = storePreparation(learn(people).preparation);

  test('keeps the fields that saved models hold', () => {
    expect(head).toEqual({
      layout: 'dense',
      width: 2,
      names: ['age', 'colour'],
      findsFirstIndex: true,
      schema: [
        { name: 'age', kind: 'number', role: 'feature', reason: 'holds numbers' },
        { name: 'colour', kind: 'category', role: 'feature', reason: 'holds text' },
      ],
      encodings: [
        { column: 0, kind: 'number', hasGaps: true },
        { column: 1, kind: 'category', categories: ['blue', 'red'], gap: 2, other: -1 },
      ],
      arrays: ['shift', 'divisor', 'fill', 'low', 'high'],
    });
  });

  test.each([
    [null, arrays],
    [{ ...head, width: 3 }, arrays],
    [{ ...head, encodings: [null] }, arrays],
    [{ ...head, schema: head.schema.slice(1) }, arrays],
    [head, { ...arrays, shift: undefined }],
    [head, { ...arrays, divisor: Float64Array.of(0, 1) }],
  ])('damage is refused (%#)', (head, arrays) => {
    expect(() => restorePreparation(head, arrays)).toThrow(/damaged/);
  });
});
