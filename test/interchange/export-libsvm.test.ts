import { describe, expect, test } from 'vitest';
import { compress, exportModel, loadModel, train } from '../../src/index.ts';
import { readData } from '../../src/node/index.ts';
import { blobs, shareEqual, toLibsvm, toRecords } from '../support/data.ts';
import { expectClose, refusalOf } from '../support/expectations.ts';
import { lacksPrograms, numbered, precomputed, programFolder, run } from './programs.ts';

const { write, writeRows, predictWith } = programFolder();
const unseen = blobs(400, 4, { seed: 2, spread: 3 });
const text = (bytes) => new TextDecoder().decode(bytes);

async function theirs(model, format, data: string, probability = false) {
  const { bytes, beside } = await exportModel(model, format);
  const scaled = beside.range ? write('scaled', run('svm-scale', '-r', write('range', beside.range), data)) : data;
  const program = format === 'libsvm' ? 'svm-predict' : 'liblinear-predict';
  return predictWith(program, scaled, write('model', bytes), probability);
}

async function expectOurLabels(model, format = 'libsvm', rows = unseen) {
  const { labels } = await theirs(model, format, writeRows('unseen', rows));
  // svm-scale writes six digits, so a row that lies on a boundary may fall on either side.
  const isClear = model
    .pairScores(rows.x)
    .map((scores) => scores.every((score) => score === 0 || Math.abs(score) > 1e-5));
  const clear = (all) => all.filter((_, row) => isClear[row]);
  expect(clear(labels).length).toBeGreaterThan(0.98 * labels.length);
  expect(clear(labels)).toEqual(clear(model.predict(rows.x)));
  expect(new Set(labels).size).toBeGreaterThan(1);
}

describe.skipIf(lacksPrograms)('svm-predict and liblinear-predict, where installed, give our labels', () => {
  const kernels = [
    { kernel: 'linear' },
    { kernel: 'rbf' },
    { kernel: 'poly', coef0: 1 },
    { kernel: 'sigmoid', gamma: 0.1 },
  ];
  const machines = [
    { model: 'svm', scale: 'minmax' },
    { model: 'svm', intercept: 'none', scale: 'standard' },
    { model: 'ldm', scale: 'none' },
    { model: 'odm', scale: 'standard' },
  ];
  test.each(machines.flatMap((machine) => kernels.map((kernel) => ({ ...machine, ...kernel }))))('%j', async (spec) => {
    for (const classes of [2, 4]) await expectOurLabels(await train(numbered(blobs(120, classes)), spec));
  });

  test.each(machines)('LIBLINEAR: %j', async (spec) => {
    await expectOurLabels(await train(numbered(blobs(120)), { ...spec, kernel: 'linear' }), 'liblinear');
  });

  test('from compressed and Nyström models, whose vectors take part in every duel', async () => {
    const data = numbered(blobs(200, 4));
    await expectOurLabels((await compress(await train(data, { model: 'ldm' }), data, { basis: 20 })).model);
    await expectOurLabels(await train(data, { solver: 'nystrom', landmarks: 30 }));
  });

  test('with a precomputed kernel', async () => {
    const training = blobs(40, 3);
    const [model, rows] = [
      await train(precomputed(training, training).data, { kernel: 'precomputed' }),
      precomputed(unseen, training),
    ];
    expect((await theirs(model, 'libsvm', write('kernel', rows.text))).labels).toEqual(model.predict(rows.x));
  });

  test('where the vote is tied', async () => {
    const model = await train(numbered(blobs(40, 4, { spread: 8 })), { model: 'svm', kernel: 'linear', C: 100 });
    const isTied = (duels) => {
      const winners = duels.map((score, duel) => model.pairs[duel][Number(score > 0)]);
      const wins = model.classes.map((label) => winners.filter((winner) => winner === label).length).sort();
      return wins[2] === wins[3];
    };
    expect(model.pairScores(unseen.x).filter(isTied).length).toBeGreaterThan(5);
    await expectOurLabels(model);
  });

  test.each([
    ['libsvm', 2],
    ['libsvm', 3],
    ['liblinear', 2],
  ])('where every duel is exactly 0: %s, %i classes', async (format, classes) => {
    const model = await train(numbered(blobs(60, classes)), { kernel: 'linear', intercept: 'none', scale: 'none' });
    expect(model.predict([[0, 0, 0, 0]])).toEqual([1]);
    expect((await theirs(model, format, write('origin', '1\n'))).labels).toEqual([1]);
  });

  test('when a class had no weight', async () => {
    const classWeight = { 1: 0 };
    await expectOurLabels(await train(numbered(blobs(120, 4)), { model: 'ldm', classWeight }));
    await expectOurLabels(await train(numbered(blobs(120, 3)), { classWeight, kernel: 'linear' }), 'liblinear');
  });

  test('when a column was constant, or far from zero', async () => {
    const moved = ({ x, y }, varying) => ({ x: x.map(([a, b, c]) => [a, 1e9 + b, 7 + varying * c, 0]), y });
    await expectOurLabels(await train(numbered(moved(blobs(120), 0)), { model: 'ldm' }), 'libsvm', moved(unseen, 1));
  });

  test.each([0, 1])('from a sparse file that counts from %i', async (firstIndex) => {
    const thinned = ({ x, y }) => ({ x: x.map((row) => row.map((value) => (value > 0.2 ? 9 * value : 0))), y });
    const model = await train(await readData(writeRows('sparse', thinned(blobs(120, 3)), firstIndex)), {
      model: 'ldm',
    });
    const wider = write('wider', toLibsvm(thinned(unseen), firstIndex).replaceAll('\n', ' 9:1.5\n'));
    expect((await theirs(model, 'libsvm', wider)).labels).toEqual(model.predict(await readData(wider)));
  });

  test.each([
    { format: 'libsvm', kernel: 'rbf', classes: 2, tolerance: 1e-4 },
    { format: 'liblinear', kernel: 'linear', classes: 2, tolerance: 1e-4 },
    // LIBSVM stops its coupling early.
    { format: 'libsvm', kernel: 'rbf', classes: 4, tolerance: 0.01 },
  ])('and our probabilities: %j', async ({ format, kernel, classes, tolerance }) => {
    const model = await train(numbered(blobs(160, classes)), { kernel, probability: true });
    const { labels, probabilities } = await theirs(model, format, writeRows('unseen', unseen), true);
    expectClose(probabilities, model.probabilities(unseen.x), tolerance);
    expect(shareEqual(labels, model.predict(unseen.x))).toBeGreaterThanOrEqual(classes === 2 ? 1 : 0.99);
  });
});

test('an export, read back with its range file, has the same scores', async () => {
  const model = await train(numbered(blobs(120, 3)), { model: 'ldm', scale: 'standard' });
  const { bytes, beside } = await exportModel(model, 'libsvm');
  expectClose((await loadModel(bytes, { range: text(beside.range) })).scores(unseen.x), model.scores(unseen.x), 1e-4);
});

test('text labels are numbered, and listed beside the model', async () => {
  const { bytes, beside, notices } = await exportModel(await train(blobs(30, 3), { model: 'ldm' }), 'libsvm');
  expect(text(bytes)).toContain('\nlabel 0 1 2\n');
  expect(text(beside.labels)).toBe('0 "a"\n1 "b"\n2 "c"\n');
  expect(notices.join()).toContain('0 is "a"');
});

test('what a format cannot hold is refused, with another way', async () => {
  const data = blobs(30, 3);
  const withText = { ...data, x: toRecords(data.x).map((row, i) => ({ ...row, colour: 'rg'[i % 2] })) };
  const refusal = async (format, rows, spec, options?) => {
    const model = await train(rows, spec, options);
    return refusalOf(() => exportModel(model, format));
  };
  expect(await refusal('libsvm', withText, { model: 'ldm' })).toMatch(/column "colour".*onnx/);
  expect(await refusal('libsvm', data, { kernel: 'exponential' })).toMatch(/no exponential kernel.*onnx/);
  expect(await refusal('liblinear', data, { model: 'ldm' })).toMatch(/rbf kernel.*libsvm/);
  expect(await refusal('liblinear', data, { kernel: 'linear' })).toMatch(/3 classes vote.*libsvm/);
  expect(await refusal('libsvm', data, { model: 'adaboost', rounds: 2 })).toMatch(/adaboost.*onnx/);
  expect(await refusal('onnx', data, { kernel: 'custom' }, { kernel: (a, b) => a[0] * b[0] })).toMatch(/custom kernel/);
  expect(await refusal('pmml', data, {})).toMatch(/libsvm, liblinear, onnx/);
});
