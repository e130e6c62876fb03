import * as ort from 'onnxruntime-web';
import { describe, expect, test } from 'vitest';
import { explain, exportModel, loadModel } from '../../src/index.ts';
import { internalsOf } from '../../src/model/internals.ts';
import { expectClose } from '../support/expectations.ts';
import { blendOf, mixedTable, TRAINERS, tableOf } from './support.ts';

ort.env.wasm.numThreads = 1;
const total = (values: object) => Object.values(values).reduce((a, b) => a + b, 0);

describe.each([0, 2, 3])('a blend of every kind, with %i classes', (classes) => {
  const { x } = mixedTable(40, classes, { seed: 2, hasText: true });
  const rows = [...x, { ...x[0], colour: 'new', note: '' }, { ...x[1], size: null, width: 1e6 }];
  let trained: ReturnType<typeof blendOf>;
  const withText = () => (trained ??= blendOf(mixedTable(300, classes, { hasText: true })));

  test('answers the same from its file, for one row and on threads', async () => {
    const model = await withText();
    const scores = model.scores(rows);
    expect((await loadModel(model.toBytes())).scores(rows)).toEqual(scores);
    expect(await model.scoresAsync(rows)).toEqual(scores);
    expectClose(
      rows.map((row) => model.scores([row])[0]),
      scores,
      1e-9,
    );
  });

  test("shares each score among the columns, and a text's among its words", async () => {
    const explained = await explain(await withText(), rows);
    for (const { score, baseline, contributions, words } of explained.rows) {
      expect(baseline + total(contributions)).toBeCloseTo(score, 5);
      expect(total(words.note)).toBeCloseTo(contributions.note, 9);
    }
    const strongest = explained.rows
      .slice(0, 40)
      .map(({ words: { note } }) =>
        Object.keys(note).reduce((a, b) => (Math.abs(note[b]) > Math.abs(note[a]) ? b : a)),
      );
    expect(strongest.filter((word) => ['broken', 'fine'].includes(word)).length).toBeGreaterThan(24);
  });

  test('gives onnxruntime its scores', async () => {
    const model = await blendOf(mixedTable(300, classes));
    const kinds = internalsOf(model).parameters.members[0].parameters.combinations.map(({ kind }) => kind);
    expect(new Set(kinds)).toEqual(new Set(['difference', 'ratio', 'sum', 'product', 'pair']));
    const session = await ort.InferenceSession.create((await exportModel(model, 'onnx')).bytes);
    const found = await session.run({
      x: new ort.Tensor(
        session.inputMetadata[session.inputNames.indexOf('x')].type,
        rows.flatMap(({ width, depth }) => [width ?? Number.NaN, depth]),
        [rows.length, 2],
      ),
      text: new ort.Tensor(
        'string',
        rows.flatMap(({ colour, size }) => [colour, size ?? '']),
        [rows.length, 2],
      ),
    });
    await session.release();
    expectClose([...(found.scores ?? found.values).data], model.scores(rows.map(({ note, ...row }) => row)), 1e-4);
  });
});

test.each(Object.keys(TRAINERS))('the %s member credits the column that matters', async (kind) => {
  const data = tableOf(300, 1, ({ normal }) => {
    const [idle, cause] = [normal(), normal()];
    return [{ idle, cause }, cause + 0.1 * normal()];
  });
  const { importance } = await explain(await blendOf(data, [kind, 'additive']), data.x.slice(0, 40));
  expect(importance[0]).toMatchObject({ column: 'cause', value: expect.closeTo(1, 1) });
});

test('float32 input gives the trees the decimals that were written', async () => {
  const data = tableOf(400, 1, ({ below }) => {
    const [a, b] = [below(60) / 10, below(60) / 10];
    return [{ a, b }, Math.sin(9 * (a - b)) + a];
  });
  const model = await blendOf(data, ['trees']);
  // Thresholds lie on twentieths.
  const rows = data.x.flatMap(({ a, b }) => [
    { a, b },
    { a: Number((a + 0.05).toFixed(2)), b },
  ]);
  const session = await ort.InferenceSession.create((await exportModel(model, 'onnx')).bytes);
  const { values } = await session.run({ x: new ort.Tensor('float32', rows.flatMap(Object.values), [rows.length, 2]) });
  await session.release();
  expectClose([...values.data], model.predict(rows), 1e-6);
});
