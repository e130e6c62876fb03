import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { InputError, loadModel, train } from '../../src/index.ts';
import { readModel } from '../../src/node/index.ts';
import { blobs } from '../support/data.ts';
import { expectClose, refusalOf } from '../support/expectations.ts';
import { fixtureFiles, fixturePath } from './fixtures.ts';

test.each(fixtureFiles)('$file of version 1 gives its recorded answers', async ({ file, x, ...wanted }) => {
  const model = await readModel(fixturePath(file));
  expect(model.predict(x)).toEqual(wanted.labels);
  expectClose(model.scores(x), wanted.scores, 1e-9);
  if (wanted.probabilities) expectClose(model.probabilities(x), wanted.probabilities, 1e-9);
});

test.each(['linear.json', 'linear.safetensors'])('%s with a later format version is refused by name', async (file) => {
  const later = readFileSync(fixturePath(file), 'latin1').replace(/(formatVersion\\?":)1/, (_, key) => `${key}9`);
  expect(await refusalOf(() => loadModel(Buffer.from(later, 'latin1')))).toMatch(/format version 9.*Upgrade/);
});

test('the bytes are safetensors: a padded header, then arrays that fill the rest without gaps', async () => {
  const bytes = Buffer.from((await train(blobs(9, 3), { model: 'ldm' })).toBytes());
  const start = 8 + Number(bytes.readBigUInt64LE());
  const { __metadata__: metadata, ...arrays } = JSON.parse(bytes.toString('utf8', 8, start));
  expect([start % 8, typeof metadata.marginkit]).toEqual([0, 'string']);
  let end = 0;
  for (const { dtype, shape, data_offsets: offsets } of Object.values<Record<string, never>>(arrays)) {
    expect(offsets).toEqual([end, end + shape[0] * { F64: 8, I32: 4 }[dtype]]);
    end = offsets[1];
  }
  expect(start + end).toBe(bytes.length);
});

test('bytes load from any offset of a buffer, which may then be reused', async () => {
  const data = blobs(9);
  const model = await train(data, { model: 'ldm' });
  const padded = Buffer.concat([Buffer.alloc(3), model.toBytes()]);
  const copy = await loadModel(padded.subarray(3));
  padded.fill(0);
  expect(copy.scores(data.x)).toEqual(model.scores(data.x));
});

test('a model with a custom kernel asks for its function again', async () => {
  const model = await train(blobs(9), { kernel: 'custom' }, { kernel: (a, b) => a[0] * b[0] });
  expect(await refusalOf(() => loadModel(model.toBytes()))).toContain('needs its function');
});

test('a zeroed block or a changed bit anywhere in the bytes is refused, or changes nothing', async () => {
  const model = await train(blobs(12, 3), { model: 'ldm', probability: true });
  const bytes = model.toBytes();
  for (let at = 0; at < bytes.length; at += 3) {
    const damaged = at % 2 ? bytes.slice().fill(0, at, at + 16) : bytes.with(at, bytes[at] ^ 1);
    const loaded = await loadModel(damaged).catch((error) => error);
    if (!(loaded instanceof InputError)) expect(loaded.toJSON(), `byte ${at}`).toEqual(model.toJSON());
  }
});

test('JSON still loads when a database has reordered its keys, but not with a changed array', async () => {
  const data = blobs(12);
  const model = await train(data, { model: 'ldm' });
  const reversed = (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;
  const stored = JSON.parse(JSON.stringify(model), reversed);
  expect((await loadModel(JSON.stringify(stored, null, 2))).scores(data.x)).toEqual(model.scores(data.x));
  stored.arrays.basisValues.base64 = stored.arrays.basisValues.base64.replace(/^.{40}/, 'A'.repeat(40));
  expect(await refusalOf(() => loadModel(stored))).toContain('"basisValues" does not match its checksum');
});

test('a model with a custom kernel takes that function however it is written, and no other', async () => {
  const squared = (a, b) => a.reduce((total, value, j) => total + (value - b[j]) ** 2, 0);
  const data = blobs(20);
  const model = await train(data, { kernel: 'custom' }, { kernel: (a, b) => Math.exp(-squared(a, b)) });
  const same = await loadModel(model.toBytes(), { kernel: (a, b) => 1 / Math.exp(squared(b, a)) });
  expectClose(same.scores(data.x), model.scores(data.x), 1e-9);
  const other = { kernel: (a, b) => Math.exp(-1.01 * squared(a, b)) };
  expect(await refusalOf(() => loadModel(JSON.stringify(model), other))).toContain('not the function');
});
