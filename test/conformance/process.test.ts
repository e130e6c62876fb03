import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { loadModel, train } from '../../src/index.ts';
import { saveModel } from '../../src/node/index.ts';
import { blobs, randomNumbers } from '../support/data.ts';
import { temporaryFolder } from '../support/folder.ts';
import { scriptJson } from '../support/processes.ts';
import { everyModel, fitBlobs, kernelOf } from './subjects.ts';

const folder = temporaryFolder();

test('every model gives identical scores in a new process', async () => {
  const subjects = everyModel.filter(({ spec }) => kernelOf(spec) !== 'custom');
  const fitted = await Promise.all(subjects.map(({ spec }) => fitBlobs(spec, 3)));
  const scores = await scriptJson(`
    import { loadModel } from 'marginkit';
    const scores = [];
    for (const { model, x } of ${JSON.stringify(fitted)}) scores.push((await loadModel(model)).scores(x));
    console.log(JSON.stringify(scores));`);
  expect(scores).toEqual(fitted.map(({ model, x }) => model.scores(x)));
});

test("a new process's first call may load a model of 100 MB", async () => {
  const [rows, width] = [200, 66_000];
  const random = randomNumbers(1);
  const pattern = Float64Array.from({ length: width + rows }, random);
  const data = new Float64Array(rows * width);
  for (let row = 0; row < rows; row++) data.set(pattern.subarray(row, row + width), row * width);
  const model = await train({ x: { data, shape: [rows, width] }, y: blobs(rows).y }, { scale: 'none', gamma: 1e-4 });
  await saveModel(model, folder.path('large.safetensors'));
  const x = [Array.from(pattern.subarray(0, width))];
  const { scores, bytes } = await scriptJson(`
    import { statSync } from 'node:fs';
    import { readModel } from 'marginkit/node';
    const path = ${JSON.stringify(folder.path('large.safetensors'))};
    const scores = (await readModel(path)).scores(${JSON.stringify(x)});
    console.log(JSON.stringify({ scores, bytes: statSync(path).size }));`);
  expect(bytes).toBeGreaterThan(1e8);
  expect(scores).toEqual(model.scores(x));
});

test('after work on threads, an abort and a refusal, nothing keeps the process alive or prints', async () => {
  const result = await scriptJson(`
    import { train, tune } from 'marginkit';
    const data = ${JSON.stringify(blobs(2500, 2, { width: 30 }))};
    const model = await train(data, { model: 'ldm' }, { threads: 2 });
    await model.predictAsync(data.x, { threads: 2 });
    await tune(data, { model: 'svm', C: 1, gamma: 1 }, { threads: 2, folds: 3 });
    const aborted = await tune(data, {}, { threads: 2, signal: AbortSignal.timeout(200) }).catch(({ name }) => name);
    const refused = await train(data, { model: 'ldm' }, { memory: 0.1 }).catch(({ name }) => name);
    console.log(JSON.stringify([aborted, refused]));`);
  expect(result).toEqual(['TimeoutError', 'InputError']);
});

test('importing the package and training loads no mathjs or plot library', async () => {
  const hooks = folder.write(
    'hooks.mjs',
    `export function resolve(name, context, next) {
      if (/mathjs|plot|linkedom|^d3/.test(name)) throw new Error('Loaded ' + name);
      return next(name, context);
    }`,
  );
  const { model, control } = await scriptJson(`
    import { register } from 'node:module';
    register(${JSON.stringify(pathToFileURL(hooks))});
    const { train } = await import('marginkit');
    await import('marginkit/node');
    const model = await train({ x: [[0], [1]], y: [0, 1] });
    console.log(JSON.stringify({ model, control: await import('mathjs').catch(({ message }) => message) }));`);
  expect(control).toBe('Loaded mathjs');
  expect((await loadModel(model)).predict([[1]])).toEqual([1]);
});
