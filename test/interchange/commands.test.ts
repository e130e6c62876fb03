import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { sixDigits } from '../../src/cli/libsvm-flags.ts';
import { sample, shareEqual } from '../support/data.ts';
import { expectClose } from '../support/expectations.ts';
import { cli, cliJson } from '../support/processes.ts';
import { lacksPrograms, precomputed, programFolder, run, shuffledBlobs } from './programs.ts';

const { root, path, write, writeRows, predictWith } = programFolder();
const rows = shuffledBlobs(150, 3);
const others = shuffledBlobs(300, 3, { seed: 2 });
const [training, unseen] = [writeRows('train', rows), writeRows('unseen', others)];
const read = (name: string) => readFileSync(path(name), 'utf8');
const field = (name: string, key: string) =>
  new RegExp(`^${key} (.*)`, 'm').exec(read(name))?.[1].split(' ').map(Number);

describe.skipIf(lacksPrograms)('beside LIBSVM, where it is installed', () => {
  test.each(['-h 0 -m 1', '-s 0 -t 0 -c 4 -w1 3', '-t 1 -d 2 -g 0.5 -r 1', '-t 3 -r -0.5', '-t 4'])(
    'svm-train %s finds the same model',
    async (flags) => {
      const [data, test] =
        flags === '-t 4'
          ? [rows, others].map((part, at) => write(`k${at}`, precomputed(part, rows).text))
          : [training, unseen];
      const words = [...flags.split(' '), '-e', '1e-8', '-q', data];
      expect(await cli(['svm-train', ...words, path('ours')])).toEqual({ status: 0, stdout: '', stderr: '' });
      run('svm-train', ...words, path('theirs'));
      for (const key of ['label', 'gamma', 'degree', 'coef0']) expect(field('ours', key)).toEqual(field('theirs', key));
      expectClose(field('ours', 'rho'), field('theirs', 'rho'), 1e-3);
      const [ours, theirs] = ['ours', 'theirs'].map((name) => predictWith('svm-predict', test, path(name)).labels);
      expect(shareEqual(ours, theirs)).toBe(1);
    },
  );

  test.each(['0', '1'])('svm-predict -b %s prints and writes the same text', async (probability) => {
    run('svm-train', '-b', '1', training, path('model'));
    const words = ['-b', probability, unseen, path('model')];
    const { stdout } = await cli(['svm-predict', ...words, path('ours')]);
    expect(stdout).toBe(run('svm-predict', ...words, path('theirs')));
    expect(read('ours')).toBe(read('theirs'));
  });

  test('svm-train -v leaves one out as it does, and writes no model', async () => {
    const words = ['-v', '100', '-q', writeRows('few', shuffledBlobs(30, 3, { spread: 2.5 }))];
    expect((await cli(['svm-train', ...words], { cwd: root })).stdout).toBe(run('svm-train', ...words));
    expect(existsSync(path('few.model'))).toBe(false);
  });
});

test('svm-train names the model after the data, puts +1 first, and takes -w-1 and -b 1', async () => {
  const signed = write('signed', read('train').replace(/^3 /gm, '-1 ').replace(/^4 /gm, '+1 '));
  const { stdout, stderr } = await cli(['svm-train', '-w-1', '2', '-w5', '2', '-b', '1', signed], { cwd: root });
  expect(stdout).toMatch(/^optimization finished.*\nobj = -[\d.]+, rho = -?[\d.]+\nTotal nSV = \d+\n$/);
  expect(stderr).toMatch('-w5 does nothing');
  expect([field('signed.model', 'label'), field('signed.model', 'probA').length]).toEqual([[1, -1], 1]);
});

test.each([
  ['svm-train -s 5 DATA', /-s cannot be 5/],
  ['svm-train -s 1 -n 2 DATA', /-n cannot be 2/],
  ['svm-train -c 0 DATA', /-c cannot be 0/],
  ['svm-train DATA -c 1', /flags before the files/],
  ['svm-train -t 4 DATA', /line 1: with -t 4/],
  ['svm-predict -x 1 DATA DATA out', /does not take -x/],
  ['svm-predict DATA DATA out', /not a LIBSVM or LIBLINEAR model/],
])('%s is refused', async (command, message) => {
  const { status, stderr } = await cli(
    command.split(' ').map((word) => (word === 'DATA' ? training : word)),
    { cwd: root },
  );
  expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
});

test('export writes the range and labels beside the model, and predict and margins read it back', async () => {
  const [own, out, iris] = [path('iris.json'), path('iris.model'), sample('iris')];
  await cliJson(['train', iris, '--model', 'ldm', '--out', own]);
  const { files } = await cliJson(['export', own, '--format', 'libsvm', '--out', out]);
  expect(files).toEqual({ model: out, range: `${out}.range`, labels: `${out}.labels` });
  const { scores } = await cliJson(['predict', own, iris]);
  expectClose((await cliJson(['predict', out, iris, '--range', files.range])).scores, scores, 1e-4);

  await cliJson(['export', out, '--range', files.range, '--format', 'marginkit', '--out', path('back.json')]);
  expectClose((await cliJson(['predict', path('back.json'), iris])).scores, scores, 1e-4);
  expect((await cliJson(['predict', path('back.json'), iris])).labels).toEqual(
    (await cliJson(['predict', own, iris])).labels,
  );
  const margins = await cliJson(['margins', out, iris, '--report', path('margins.html')]);
  expect(margins.mean).toBeCloseTo((await cliJson(['margins', own, iris])).mean, 4);
});

test("numbers are printed as C's %g prints them", () => {
  const numbers = [0, 100, 86.666666, 0.0001, 0.00001234567, 9.9999999e-5, 1e-7, 1234567];
  expect(numbers.map(sixDigits).join(' ')).toBe('0 100 86.6667 0.0001 1.23457e-05 0.0001 1e-07 1.23457e+06');
});
