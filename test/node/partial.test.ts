import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { train } from '../../src/index.ts';
import { saveModel } from '../../src/node/index.ts';
import { blobs } from '../support/data.ts';
import { temporaryFolder } from '../support/folder.ts';
import { startNode } from '../support/processes.ts';

const folder = temporaryFolder();

test("a killed process's partial file goes with the next write to that name, and a live one's stays", async () => {
  const model = await train(blobs(8), { model: 'svm' });
  // The disk stalls once the partial file is written.
  const input = `
    import { open } from 'node:fs/promises';
    import { loadModel } from 'marginkit';
    import { saveModel } from 'marginkit/node';
    const file = await open(process.execPath);
    Object.getPrototypeOf(file).sync = () => new Promise((resolve) => setTimeout(resolve, 60_000, console.log('stalled')));
    await saveModel(await loadModel(${JSON.stringify(JSON.stringify(model))}), ${JSON.stringify(folder.path('model'))});
    await file.close();`;
  const { child, ended } = startNode(['--input-type=module'], { input });
  await once(child.stdout, 'data');
  const partialsAfterWriting = async (name) => {
    await saveModel(model, folder.path(name));
    return readdirSync(folder.root).filter((each) => each.endsWith('.partial')).length;
  };
  expect(await partialsAfterWriting('model')).toBe(1);
  child.kill('SIGKILL');
  await ended;
  expect([await partialsAfterWriting('other'), await partialsAfterWriting('model')]).toEqual([1, 0]);
});
