import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { exportModel, loadModel, train } from '../../src/index.ts';
import { readData, readModel } from '../../src/node/index.ts';
import { blobs, curve, shareEqual, toLibsvm } from '../support/data.ts';
import { expectClose } from '../support/expectations.ts';
import { cli } from '../support/processes.ts';
import { lacksPrograms, numbered, programFolder, run } from './programs.ts';

const { path, write, predictWith } = programFolder();

const asText = ({ x, y }) =>
  x.map((row, i) => `${y[i] / 100} ${row.map((value, j) => `${j + 1}:${value}`).join(' ')}\n`).join('');
const [classes, newClasses] = [1, 2].map((seed) => write(`classes${seed}`, toLibsvm(blobs(150, 3, { seed }))));
const [values, newValues] = [1, 2].map((seed) => write(`values${seed}`, asText(curve(150, { seed }))));

async function ours(...words) {
  const { status, stdout, stderr } = await cli(words);
  expect(status, stderr).toBe(0);
  return stdout;
}

const numbersIn = (text) => text.match(/-?\d[\d.e+-]*/g).map(Number);

describe.skipIf(lacksPrograms)('beside LIBSVM and LIBLINEAR, where installed', () => {
  test.each([
    ['-s 0 -n 0.5 -p 0.1 -t 2 -d 0', classes, newClasses],
    ['-s 1 -n 0.3', classes, newClasses],
    ['-s 1 -t 0', classes, newClasses],
    ['-s 2 -n 0.2', classes, newClasses],
    ['-s 2 -t 0 -c 0', values, newValues],
    ['-s 3 -p 0.05 -c 4', values, newValues],
    ['-s 3 -t 0', values, newValues],
    ['-s 3 -p 9', values, newValues],
    ['-s 4 -n 0.4 -c 2', values, newValues],
    ['-s 4 -t 1 -r 1', values, newValues],
  ])('svm-train %s gives their model, and each reads the other', async (flags, training, unseen) => {
    const words = ['-e', '1e-7', ...flags.split(' '), training];
    run('svm-train', ...words, path('theirs'));
    await ours('svm-train', ...words, path('ours'));
    const typeOf = (name) => readFileSync(path(name), 'utf8').split('\n')[0];
    expect(typeOf('ours')).toBe(typeOf('theirs'));
    const wanted = predictWith('svm-predict', unseen, path('theirs')).labels;
    expectClose(predictWith('svm-predict', unseen, path('ours')).labels, wanted, 1e-3);
    const printed = await ours('svm-predict', unseen, path('theirs'), path('answers'));
    expectClose(numbersIn(readFileSync(path('answers'), 'utf8')), wanted, 1e-9);
    expect(printed.split('\n')[0]).toBe(run('svm-predict', unseen, path('theirs'), path('answers')).split('\n')[0]);
    const [data, imported] = [await readData(unseen), await readModel(path('theirs'))];
    expect((await loadModel(imported.toBytes())).scores(data)).toEqual(imported.scores(data));
    expectClose((await readModel(path('ours'))).scores(data), imported.scores(data), 0.02);
  });

  test('a regression is validated as LIBSVM does, and gets its scale of residuals', async () => {
    const words = ['-s', '3', '-v', '150', values];
    expectClose(
      numbersIn(await ours('svm-train', '-e', '1e-7', ...words)),
      numbersIn(run('svm-train', '-q', '-e', '1e-7', ...words)),
      1e-4,
    );
    await ours('svm-train', '-s', '3', '-b', '1', values, path('ours'));
    run('svm-train', '-s', '3', '-b', '1', values, path('theirs'));
    const [one, other] = ['ours', 'theirs'].map(
      (name) => +/sigma=(\S+)/.exec(run('svm-predict', '-b', '1', newValues, path(name), path('out')))[1],
    );
    expect(one / other).toBeCloseTo(1, 0.5);
  });

  test.each([
    ['-c 1', write('lone', '4 1:1\n4 1:2\n')],
    ['-w3 0', classes],
    ['-w1 0 -w2 0', classes],
    ['-e 1', classes],
  ])('svm-train %s, and a file of one class, are taken and read', async (flags, training) => {
    run('svm-train', ...flags.split(' '), training, path('theirs'));
    await ours('svm-train', ...flags.split(' '), training, path('ours'));
    for (const name of ['theirs', 'ours']) {
      const model = await loadModel((await readModel(path(name))).toBytes());
      expect(model.predict(await readData(newClasses))).toEqual(
        predictWith('svm-predict', newClasses, path(name)).labels,
      );
    }
  });

  test.each([
    ['libsvm', 'svm-predict', { model: 'ldm', task: 'regression' }],
    ['libsvm', 'svm-predict', { task: 'anomaly', kernel: 'rbf' }],
    ['liblinear', 'liblinear-predict', { task: 'regression', kernel: 'linear', model: 'odm' }],
    ['liblinear', 'liblinear-predict', { kernel: 'linear', multiclass: 'one-vs-rest' }],
    ['liblinear', 'liblinear-predict', { kernel: 'linear', multiclass: 'one-vs-rest', probability: true }],
  ])('an export to %s is read by %s: %j', async (format, program, spec) => {
    const [training, unseen] =
      spec.task === 'regression' ? [await readData(values), newValues] : [numbered(blobs(150, 3)), newClasses];
    const [model, data] = [await train(training, { ...spec, scale: 'none' }), await readData(unseen)];
    const { bytes } = await exportModel(model, format);
    const theirs = predictWith(program, unseen, write('exported', bytes), spec.probability);
    const answers = model.predict(data).map((label) => ({ anomaly: -1, normal: 1 })[label] ?? label);
    expectClose(theirs.labels, answers, 1e-4);
    if (spec.probability) expectClose(theirs.probabilities, model.probabilities(data), 1e-5);
    expectClose(
      (await loadModel(bytes)).predict(data).map((label) => ({ anomaly: -1, normal: 1 })[label] ?? label),
      answers,
      1e-6,
    );
  });

  test("LIBLINEAR's own regression is read", async () => {
    run('liblinear-train', '-s', '12', '-B', '1', values, path('theirs'));
    const answers = (await readModel(path('theirs'))).predict(await readData(newValues));
    expectClose(answers, predictWith('liblinear-predict', newValues, path('theirs')).labels, 1e-5);
    expect(
      shareEqual(
        answers,
        answers.map(() => answers[0]),
      ),
    ).toBeLessThan(0.1);
  });
});
