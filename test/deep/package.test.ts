import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { sample } from '../support/data.ts';
import { temporaryFolder } from '../support/folder.ts';
import { CLI, root, scriptJson, startNode } from '../support/processes.ts';

const folder = temporaryFolder();

test('without TensorFlow.js an SVM trains, and a net says what to install', async () => {
  const hooks = folder.write(
    'hooks.mjs',
    `export function resolve(name, context, next) {
      if (name.includes('tensorflow')) throw new Error('Not installed');
      return next(name, context);
    }`,
  );
  const setup = `import { register } from 'node:module'; register(${JSON.stringify(pathToFileURL(hooks))});`;
  const flags = ['--import', pathToFileURL(folder.write('setup.mjs', setup)).href];
  const run = (model) => startNode([...flags, CLI, 'train', sample('iris'), '--model', model]).ended;
  expect(await run('svm')).toMatchObject({ status: 0 });
  expect(await run('net')).toMatchObject({ status: 2, stderr: expect.stringContaining('install @tensorflow/tfjs') });
});

test("only the types of marginkit/deep need TensorFlow.js's", () => {
  const needsIt = (path, seen = new Set()) => {
    if (seen.has(path)) return false;
    const imports = [...readFileSync(path, 'utf8').matchAll(/(?:from |import\()['"]([^'"]+)/g)].map(([, name]) => name);
    seen.add(path);
    return imports.some((name) =>
      name.startsWith('.')
        ? needsIt(join(dirname(path), name.replace(/\.ts$/, '.d.ts')), seen)
        : name.includes('tensorflow'),
    );
  };
  const entries = ['index', 'node/index', 'deep/index'];
  expect(entries.map((entry) => needsIt(`${root}dist/types/${entry}.d.ts`))).toEqual([false, false, true]);
});

test('marginkit/deep is an entry of the built package', async () => {
  const source = "console.log(JSON.stringify(Object.keys(await import('marginkit/deep'))));";
  expect(await scriptJson(source)).toEqual([
    'MarginCallback',
    'halfwayLoss',
    'layerMargins',
    'mseLoss',
    'odmLoss',
    'useCpuEngine',
  ]);
});
