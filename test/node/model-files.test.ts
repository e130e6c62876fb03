import { mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { expect, test, vi } from 'vitest';
import { train } from '../../src/index.ts';
import { readModel, saveModel } from '../../src/node/index.ts';
import { blobs } from '../support/data.ts';
import { refusalOf } from '../support/expectations.ts';
import { temporaryFolder } from '../support/folder.ts';

vi.mock('node:fs/promises', async (original) => {
  const real = await original<typeof import('node:fs/promises')>();
  return { ...real, rename: vi.fn(real.rename) };
});

const folder = temporaryFolder();
const model = await train(blobs(10));

test('the name picks the form, and either is read whatever its name', async () => {
  await saveModel(model, folder.path('model.JSON'));
  await saveModel(model, folder.path('model.bin'));
  expect(readFileSync(folder.path('model.JSON'), 'utf8')).toBe(JSON.stringify(model));
  expect(new Uint8Array(readFileSync(folder.path('model.bin')))).toEqual(model.toBytes());
  expect((await readModel(folder.write('bytes.json', model.toBytes()))).toJSON()).toEqual(model.toJSON());
});

test('a failed save leaves the earlier file whole, and nothing else', async () => {
  mkdirSync(folder.path('full'));
  const path = folder.write('full/model.json', 'earlier');
  vi.mocked(rename).mockRejectedValueOnce(Object.assign(new Error('no space'), { code: 'ENOSPC' }));
  await expect(saveModel(model, path)).rejects.toThrow('the disk is full');
  expect([readFileSync(path, 'utf8'), readdirSync(folder.path('full'))]).toEqual(['earlier', ['model.json']]);
});

test.skipIf(process.platform === 'win32')('saving through a link keeps the link and the permissions', async () => {
  writeFileSync(folder.path('private.json'), 'earlier', { mode: 0o600 });
  symlinkSync(folder.path('private.json'), folder.path('link.json'));
  await saveModel(model, folder.path('link.json'));
  expect(readFileSync(folder.path('private.json'), 'utf8')).toBe(JSON.stringify(model));
  expect(statSync(folder.path('private.json')).mode & 0o777).toBe(0o600);
});

test('a bad path or swapped arguments are refused with the cause', async () => {
  expect(await refusalOf(() => saveModel(model, folder.path('no/model.json')))).toContain('folder does not exist');
  expect(await refusalOf(() => saveModel(model, folder.root))).toContain('it is a folder');
  expect(await refusalOf(() => saveModel('model.json' as never, model as never))).toContain('and then a path');
  expect(await refusalOf(() => readModel(folder.path('absent.json')))).toContain('does not exist');
});
