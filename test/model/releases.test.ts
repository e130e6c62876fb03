import { copyFileSync, readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { loadModel, train } from '../../src/index.ts';
import { checkpointFile, readModel } from '../../src/node/index.ts';
import { expectClose } from '../support/expectations.ts';
import { temporaryFolder } from '../support/folder.ts';
import { root } from '../support/processes.ts';

// Each folder holds files that a release wrote, and the answers that it gave. They are never written again.
const releases = `${root}test/fixtures/releases`;
const folder = temporaryFolder();
const kernel = (a, b) => Math.exp(-a.reduce((total, value, j) => total + Math.abs(value - b[j]), 0));

describe.each(readdirSync(releases))('what %s stored', (release) => {
  const { models, checkpoint: first } = JSON.parse(readFileSync(`${releases}/${release}/answers.json`, 'utf8'));

  test.each(models)('$file answers as it did, and again once it is saved anew', async ({ file, x, ...wanted }) => {
    const options = file.startsWith('custom') ? { kernel } : {};
    // A net computes in single precision, which engines round differently.
    const tolerance = file.includes('net') ? 1e-4 : 1e-9;
    const stored = await readModel(`${releases}/${release}/models/${file}`, options);
    for (const model of [stored, await loadModel(stored.toBytes(), options)]) {
      if (model.task !== 'regression') expect(model.predict(x)).toEqual(wanted.labels);
      expectClose(model.scores(x), wanted.scores, tolerance);
      if (wanted.probabilities) expectClose(model.probabilities(x), wanted.probabilities, tolerance);
    }
  });

  // Any checkpoint but the first has its data and answers beside it.
  const checkpoints = readdirSync(`${releases}/${release}`).filter((name) => name.endsWith('.checkpoint'));
  test.each(checkpoints)('%s resumes to the net that it would have trained', async (name) => {
    const path = `${releases}/${release}/${name}`;
    const checkpoint = name === 'net.checkpoint' ? first : JSON.parse(readFileSync(`${path}.json`, 'utf8'));
    const notices: string[] = [];
    copyFileSync(path, folder.path(release));
    const options = { checkpoint: checkpointFile(folder.path(release)), onNotice: (text) => notices.push(text) };
    const net = await train(checkpoint.data, checkpoint.spec, options);
    expect(notices).toEqual([expect.stringContaining('after epoch 3')]);
    expectClose(net.scores(checkpoint.x), checkpoint.scores, 1e-4);
  });
});
