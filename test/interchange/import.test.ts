import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { InputError, loadModel } from '../../src/index.ts';
import { readData, readModel } from '../../src/node/index.ts';
import { blobs, toLibsvm } from '../support/data.ts';
import { expectClose, refusalOf } from '../support/expectations.ts';
import { lacksPrograms, precomputed, programFolder, run, shuffledBlobs } from './programs.ts';

const { path, write, writeRows, predictWith } = programFolder();
const fixture = (name: string) => readFileSync(new URL(`../fixtures/interchange/${name}`, import.meta.url), 'utf8');
// Two features more than training has, which the RBF kernel counts.
const unseen = writeRows('unseen', blobs(400, 4, { seed: 2, spread: 2, width: 6 }));

async function expectTheirAnswers(program: string, flags: string, training: string, data = unseen, rangeFile?: string) {
  const scaled = (name, file) => (rangeFile ? write(name, run('svm-scale', '-r', rangeFile, file)) : file);
  run(`${program}-train`, ...flags.split(' '), scaled('scaled', training), path('model'));
  const model = await readModel(path('model'), { rangeFile });
  const probability = program === 'svm' ? flags.includes('-b 1') : /-s [067]/.test(flags);
  const theirs = predictWith(`${program}-predict`, scaled('scaled', data), path('model'), probability);
  const rows = await readData(data, { like: model });
  expect(new Set(theirs.labels).size).toBeGreaterThan(1);
  for (const copy of [model, await loadModel(JSON.stringify(model)), await loadModel(model.toBytes())]) {
    expect(copy.predict(rows)).toEqual(theirs.labels);
    if (probability) expectClose(copy.probabilities(rows), theirs.probabilities, 1e-6);
  }
  expect(await model.predictAsync(rows)).toEqual(theirs.labels);
}

describe.skipIf(lacksPrograms)('we give the labels of LIBSVM and LIBLINEAR, where installed', () => {
  test.each(['-t 0', '-t 1 -r 1', '-t 2 -g 1', '-t 3', '-s 1 -n 0.3', '-b 1'])('svm-train %s', async (flags) => {
    for (const classes of [2, 4])
      await expectTheirAnswers('svm', flags, writeRows('train', shuffledBlobs(120, classes)));
  });

  test.each([0, 1, 2, 3, 4, 5, 6, 7])('liblinear-train -s %i', async (solver) => {
    for (const classes of [2, 4]) {
      const bias = solver % 2 === 0 ? 2 : -1;
      await expectTheirAnswers('liblinear', `-s ${solver} -B ${bias}`, writeRows('train', shuffledBlobs(120, classes)));
    }
  });

  test('where votes tie', () =>
    expectTheirAnswers('svm', '-t 0 -c 100', writeRows('train', shuffledBlobs(40, 4, { spread: 8 }))));

  test('with a precomputed kernel', async () => {
    const training = shuffledBlobs(40, 3);
    const [own, others] = [training, blobs(100, 3, { seed: 2 })].map((rows) => precomputed(rows, training).text);
    await expectTheirAnswers('svm', '-t 4', write('train', own), write('kernel', others));
  });

  test('with features from 0, in either file', async () => {
    const zeroBased = write('zero', toLibsvm(blobs(200, 3, { seed: 2 }), 0));
    await expectTheirAnswers('svm', '-g 1', writeRows('train', shuffledBlobs(90, 3), 0));
    await expectTheirAnswers('svm', '-g 1', writeRows('train', shuffledBlobs(90, 3)), zeroBased);
  });

  test.each(['-1', '0'])('through a range file from %s, with a constant column and zeros', async (lower) => {
    const { x, y } = shuffledBlobs(120, 3);
    const training = writeRows('train', { x: x.map(([a, b, c]) => [Math.max(0, a), 5, b, c]), y });
    run('svm-scale', '-l', lower, '-s', path('range'), training);
    for (const program of ['svm', 'liblinear'])
      await expectTheirAnswers(program, '-c 2', training, unseen, path('range'));
  });

  test.each([
    ['svm', '-s 3'],
    ['svm', '-s 4 -t 0'],
    ['liblinear', '-s 11 -B 1'],
  ])("%s-train %s on labels that svm-scale -y scaled answers in the labels' own units", async (program, flags) => {
    const { x } = blobs(80, 2);
    const y = x.map(([a, b]) => Math.round(5000 + 300 * a - 100 * b));
    const rows = write(
      'amounts',
      x.map((row, at) => `${y[at]} ${row.map((cell, j) => `${j + 1}:${cell}`).join(' ')}\n`).join(''),
    );
    const scaled = write('scaled', run('svm-scale', '-y', '-1', '3', '-s', path('range'), rows));
    run(`${program}-train`, ...flags.split(' '), scaled, path('model'));
    const [least, greatest] = [Math.min(...y), Math.max(...y)];
    const theirs = predictWith(`${program}-predict`, scaled, path('model')).labels;
    const model = await readModel(path('model'), { rangeFile: path('range') });
    for (const copy of [model, await loadModel(model.toBytes())]) {
      const ours = copy.predict(await readData(rows, { like: model }));
      expectClose(
        ours.map((value) => -1 + (4 * (value - least)) / (greatest - least)),
        theirs,
        1e-4,
      );
    }
    const range = readFileSync(path('range'), 'utf8');
    expect(await refusalOf(() => loadModel(LINE, { range }))).toMatch(/svm-scale -y.*no regression/);
  });
});

const LINE =
  'svm_type c_svc\nkernel_type linear\nnr_class 2\ntotal_sv 2\nrho 1\nlabel 7 3\nnr_sv 1 1\nSV\n1 1:3 \n-2 2:2 \n';
const CLASSES = 'solver_type MCSVM_CS\nnr_class 3\nlabel 9 2 5\nnr_feature 2\nbias 2\nw\n1 0 -1 \n0 1 0 \n0 0 1 \n';

test("scores follow marginkit's order of classes, and a score of 0 goes where the programs send it", async () => {
  const line = await loadModel(LINE);
  const x = [
    [1, 0],
    [1, 0.5],
    [0, 1],
  ];
  expect([line.classes, line.scores(x), line.predict(x)]).toEqual([
    [3, 7],
    [2, 0, -5],
    [7, 3, 3],
  ]);
  expect(line.linearWeights).toEqual([{ classes: [3, 7], weights: [3, -4], intercept: -1 }]);
  expect(line.weightNorm).toBe(5);
  expect((await loadModel(LINE.replace('7 3', '3 7'))).predict(x)).toEqual([3, 7, 7]);

  const classes = await loadModel(CLASSES);
  expect(classes.scores([[3, 1]])).toEqual([[-2, -4, 2]]);
  expect(classes.predict([[3, 3]])).toEqual([9]);
  expect(classes.margins({ x: [[3, 1]], y: [5] })).toEqual([-4]);
  expect(classes.linearWeights[0]).toEqual({ classes: [2, 5], weights: [-1, -1], intercept: 2 });
});

test("an RBF model's ‖w‖ is that of its closed form", async () => {
  const model = await loadModel(LINE.replace('linear', 'rbf\ngamma 0.1'));
  expect(model.weightNorm).toBeCloseTo(Math.sqrt(1 + 4 - 4 * Math.exp(-1.3)), 10);
});

test('a huge feature index or count costs no memory', async () => {
  const before = process.memoryUsage().arrayBuffers;
  const model = await loadModel(LINE.replace('linear', 'rbf\ngamma 0.1').replace('2:2', '60000000:2'));
  expect(model.predict(await readData(write('wide', '3 60000000:2\n')))).toEqual([3]);
  expect(await refusalOf(() => loadModel(CLASSES.replace('nr_feature 2', 'nr_feature 60000000')))).toMatch('too short');
  const many = LINE.replace('total_sv 2', 'total_sv 2000000001').replace('nr_sv 1 1', 'nr_sv 1 2000000000');
  expect(await refusalOf(() => loadModel(many))).toMatch(/^line 11: .*file ends/);
  expect(process.memoryUsage().arrayBuffers - before).toBeLessThan(2 ** 25);
});

test.each([LINE, CLASSES])('a file cut off anywhere is refused with its line', async (whole) => {
  for (let end = 12; end < whole.length; end++)
    expect(await refusalOf(() => loadModel(whole.slice(0, end)))).toMatch(/^line \d+: /);
});

test('an imported model that was saved in version 1 still answers as svm-predict did', async () => {
  const expected = JSON.parse(fixture('expected.json'));
  const models = [
    await loadModel(fixture('iris.model'), { range: fixture('iris.range') }),
    await loadModel(fixture('iris-v1.json')),
  ];
  for (const model of models) expectClose(model.probabilities(expected.x), expected.probabilities, 1e-5);
});

test('any damage to a model or range file gives answers or an InputError', async () => {
  const words = [
    '',
    ' ',
    '\n',
    '-1',
    '0',
    '1e308',
    '1e999',
    'nan',
    ':',
    '99999999999',
    '0:1',
    'SV',
    'linear',
    '\0',
    '#',
    'null',
  ];
  const edit = fc.tuple(fc.nat(), fc.nat(3), fc.constantFrom(...words));
  const damaged = (text: string, edits) => {
    const parts = text.split(/([\s:,]+)/);
    for (const [at, length, word] of edits) parts.splice(at % parts.length, length, word);
    return parts.join('');
  };
  const [model, range] = [fixture('iris.model'), fixture('iris.range')];
  const rows = await readData(write('few', '1 1:5 2:3 3:1.4 4:0.2\n2 2:-4 7:1\n'));
  const outcomes = { answered: 0, refused: 0 };
  const sources = fc.constantFrom(LINE, CLASSES, model, range, fixture('iris-v1.json'));
  const property = fc.asyncProperty(sources, fc.array(edit, { minLength: 1, maxLength: 2 }), async (source, edits) => {
    const text = damaged(source, edits);
    try {
      const loaded = await (source === range ? loadModel(model, { range: text }) : loadModel(text));
      const numbers = [loaded.scores(rows), loaded.spec.probability ? loaded.probabilities(rows) : []].flat(2);
      expect(numbers.some(Number.isNaN)).toBe(false);
      outcomes.answered++;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      outcomes.refused++;
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 3000 });
  expect(Math.min(outcomes.answered, outcomes.refused)).toBeGreaterThan(100);
});
