import { existsSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { train } from '../../src/index.ts';
import { checkpointFile } from '../../src/node/index.ts';
import { blobs, toCsv } from '../support/data.ts';
import { expectClose, refusalOf } from '../support/expectations.ts';
import { temporaryFolder } from '../support/folder.ts';
import { CLI, cliJson, startNode } from '../support/processes.ts';
import { fixture, stripes } from './examples.ts';

const folder = temporaryFolder();
const data = blobs(120, 3);
const spec = { model: 'net', layers: '4', epochs: 3, batchSize: 40, learningRate: 0.02 } as const;
const saved = readFileSync(fixture('checkpoint-v1.safetensors'));
const from = (bytes) => ({ checkpoint: checkpointFile(folder.write('given.checkpoint', bytes)) });

test('a killed run resumes to the very model of a run that was left alone', async () => {
  const [checkpoint, resumed, whole] = ['run.checkpoint', 'resumed.json', 'whole.json'].map(folder.path);
  const command = ['train', folder.write('rows.csv', toCsv(data)), '--model', 'net', '--engine', 'cpu'];
  command.push('--layers', '8', '--epochs', '150', '--batch-size', '30');
  const { child, ended } = startNode([CLI, ...command, '--checkpoint', checkpoint, '--out', resumed]);
  while (!existsSync(checkpoint) && child.exitCode === null) await sleep(5);
  child.kill('SIGKILL');
  await ended;
  expect(existsSync(resumed)).toBe(false);
  const { notices } = await cliJson([...command, '--checkpoint', checkpoint, '--out', resumed]);
  expect(Number(/Resumed from .* after epoch (\d+)/.exec(notices.join())?.[1])).toBeLessThan(150);
  await cliJson([...command, '--out', whole]);
  expect(readFileSync(resumed, 'utf8')).toBe(readFileSync(whole, 'utf8'));
});

test('a finished run with dropout goes on for more epochs as if it had never stopped', async () => {
  const cnn = { model: 'net', layers: 'mnist-cnn', validationFraction: 0.25 } as const;
  const checkpoint = checkpointFile(folder.path('cnn.checkpoint'));
  await train(stripes(8), { ...cnn, epochs: 2 }, { checkpoint });
  const resumed = await train(stripes(8), { ...cnn, epochs: 4 }, { checkpoint });
  const whole = await train(stripes(8), { ...cnn, epochs: 4 });
  expect(Buffer.compare(resumed.toBytes(), whole.toBytes())).toBe(0);
});

test('a checkpoint of version 1 still resumes', async () => {
  const notices = [];
  const resumed = await train(data, { ...spec, epochs: 6 }, { ...from(saved), onNotice: (text) => notices.push(text) });
  expect(notices.join()).toContain('after epoch 3');
  // That version scaled by the exact range.
  const whole = await train(data, { ...spec, epochs: 6, scale: 'minmax' });
  expectClose(resumed.scores(data.x), whole.scores(data.x), 1e-3);
});

test.each([
  ['another loss', data, { loss: 'softmax' }, 0, /`loss` "halfway", not "softmax"/],
  ['another seed', data, {}, 1, /`seed` 0, not 1/],
  ['another label', { ...data, y: data.y.with(0, 'b') }, {}, 0, /other data/],
  ['another value', { ...data, x: data.x.with(5, data.x[8]) }, {}, 0, /other data/],
  ['fewer epochs', data, { epochs: 2 }, 0, /3 epochs.*Raise `epochs`/],
])('a run with %s refuses the checkpoint', async (_, rows, changes, seed, message) => {
  expect(await refusalOf(() => train(rows, { ...spec, ...changes }, { ...from(saved), seed }))).toMatch(message);
});

test.each([
  ['a cut-off checkpoint', saved.subarray(0, -10), /damaged/],
  ['a table', Buffer.from(toCsv(data)), /not a checkpoint/],
  ['a model', readFileSync(fixture('net-v1.safetensors')), /not a checkpoint/],
  [
    'a later version',
    Buffer.from(saved.toString('latin1').replace('pointVersion\\":1', 'pointVersion\\":9'), 'latin1'),
    /Upgrade/,
  ],
])('%s is refused by name, and left as it was', async (_, bytes, message) => {
  const refusal = await refusalOf(() => train(data, spec, from(bytes)));
  expect(refusal).toMatch(message);
  expect(refusal).toContain('given.checkpoint');
  expect(readFileSync(folder.path('given.checkpoint'))).toEqual(bytes);
});
