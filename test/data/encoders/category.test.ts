import { describe, expect, test } from 'vitest';
import { categoryEncoder } from '../../../src/data/encoders/category.ts';
import { toDataset } from '../../../src/data/input.ts';
import { loadModel, train } from '../../../src/index.ts';
import { randomNumbers } from '../../support/data.ts';

const LINEAR = { model: 'svm', kernel: 'linear' };
const times = (count, item) => new Array(count).fill(item);

/** A second column makes every row a different one. */
function tableOf(kinds, labelOf = (_, row) => row % 2) {
  const random = randomNumbers(1);
  return { x: kinds.map((kind) => ({ kind, size: random() })), y: kinds.map(labelOf), text: ['kind'] };
}
const kindsOf = (model) => model.featureNames.flatMap((name) => /^kind=(.*)/.exec(name)?.[1] ?? []);

describe('names', () => {
  test('a category of under five rows in a small table keeps its effect, in any spelling, but not its name', async () => {
    const data = tableOf([...times(9, 'city'), ...times(8, 'town'), ...times(3, 'Zzyzx')], (kind) => kind === 'Zzyzx');
    const stored = JSON.stringify(await train(data, { ...LINEAR, C: 100 }));
    expect(stored.toLowerCase()).not.toContain('zzyzx');
    const later = ['Zzyzx', 'ZZYZX ', 'town', 'Zzyzy'].map((kind) => ({ kind, size: 0.5 }));
    expect((await loadModel(stored)).predict(later)).toEqual([true, true, false, false]);
  });

  test('copies of one row do not make its name common', async () => {
    const { x, y } = tableOf([...times(20, 'city'), 'Zzyzx']);
    for (const data of [
      { x: times(8, x).flat(), y: times(8, y).flat() },
      { x, y, weights: times(21, 8) },
    ])
      expect(kindsOf(await train(data, LINEAR))).toEqual(['city', expect.stringMatching(/^#/)]);
  });

  test.each([
    [1, 'refund my invoice', '请退还我的发票'],
    [9, 'I was told I have lupus, cancel my plan', '我被告知患有狼疮请取消我的健身计划'],
  ])('a sentence of %i rows is never a stored name', async (count, ...sentences) => {
    const data = tableOf([...sentences, 'New York'].flatMap((text) => times(count, text)));
    const model = await train(data, LINEAR);
    expect(kindsOf(model).map((name) => name[0])).toEqual(['N', '#', '#']);
    for (const sentence of sentences) expect(JSON.stringify(model)).not.toContain(sentence);
  });

  test('the hashes do not depend on the order of the rows, but differ between tables', async () => {
    const kinds = [...times(9, 'city'), ...times(3, 'Zzyzx')];
    const [one, reversed, other] = await Promise.all(
      [kinds, kinds.toReversed(), [...kinds, 'town']].map(
        async (each) => kindsOf(await train(tableOf(each), LINEAR))[1],
      ),
    );
    expect([reversed === one, other === one]).toEqual([true, false]);
  });

  test('the finer codes tell apart categories of two to four rows, which a kernel machine does not store', async () => {
    const data = tableOf([...times(50, 'city'), 'aa', 'aa', 'bb', 'bb', 'bb', 'cc', 'dd']);
    const context = { data: toDataset(data), notices: [] };
    const [column] = context.data.x.columns;
    const { codes, finer } = categoryEncoder.apply(categoryEncoder.fit(column, context), column, context);
    const pattern = (all) => [...all.subarray(49)].map((code, _, own) => own.indexOf(code));
    expect([pattern(codes), pattern(finer().codes), finer().count]).toEqual([
      [0, 1, 1, 1, 1, 1, 1, 1],
      [0, 1, 1, 3, 3, 3, 6, 6],
      4,
    ]);
    expect(JSON.stringify(await train(data, LINEAR))).not.toContain('salt');
  });
});

describe('spellings', () => {
  const genotypes = times(30, ['AA', 'Aa', 'aa']).flat();

  test.each([
    ['classes', tableOf(genotypes, (kind) => (kind === 'aa' ? 'ill' : 'well')), {}],
    ['a quantity', tableOf(genotypes, (kind, row) => (kind === 'aa' ? 50 : 0) + row / 7), { task: 'regression' }],
    ['counted rows', { ...tableOf(['AA', 'Aa', 'aa'], (kind) => kind === 'aa'), weights: [30, 30, 30] }, {}],
  ])('stay apart where %s tell them apart', async (_, data, spec) => {
    expect(kindsOf(await train(data, { ...LINEAR, ...spec }))).toEqual(['AA', 'Aa', 'aa']);
  });

  test('are merged where nothing does, and the merge is named', async () => {
    const model = await train(
      tableOf([...times(30, 'red'), ...times(10, 'Red'), 'RED.', ...times(20, 'blue')]),
      LINEAR,
    );
    expect(kindsOf(model)).toEqual(['blue', 'red']);
    expect(model.fit.notices).toContain('In column "kind", took "RED." as "red", "Red" as "red".');
  });

  test('of a hidden name are counted, and not quoted', async () => {
    const model = await train(tableOf([...times(12, 'city'), 'Zzyzx', 'Zzyzx', 'zzyzx']), LINEAR);
    expect(model.fit.notices.join()).toMatch(/took 1 spelling as/);
    expect(JSON.stringify(model)).not.toContain('zyzx');
  });
});
