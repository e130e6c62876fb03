import { mkdirSync, readdirSync, readFileSync, renameSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { train } from '../../src/index.ts';
import { readData, readModel, saveModel } from '../../src/node/index.ts';
import { KINDS } from '../../src/node/output/kinds.ts';
import { writeOutputs } from '../../src/node/output/write.ts';
import { blobs, toCsv } from '../support/data.ts';
import { refusalOf } from '../support/expectations.ts';
import { temporaryFolder } from '../support/folder.ts';

vi.mock('node:fs', async (original) => {
  const real = await original<typeof import('node:fs')>();
  return { ...real, renameSync: vi.fn(real.renameSync) };
});
const realRename = vi.mocked(renameSync).getMockImplementation();

/** The rename of this number, counted from 0, finds the disk full. */
function failRename(number: number) {
  for (let done = 0; done < number; done++) vi.mocked(renameSync).mockImplementationOnce(realRename);
  vi.mocked(renameSync).mockImplementationOnce(() => {
    throw Object.assign(new Error('no space'), { code: 'ENOSPC' });
  });
}

const folder = temporaryFolder();
const model = await train(blobs(10), { model: 'ldm' });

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
  failRename(0);
  await expect(saveModel(model, path, { force: true })).rejects.toThrow('the disk is full');
  expect([readFileSync(path, 'utf8'), readdirSync(folder.path('full'))]).toEqual(['earlier', ['model.json']]);
});

test.skipIf(process.platform === 'win32')('saving through a link keeps the link and the permissions', async () => {
  writeFileSync(folder.path('private.json'), model.toBytes(), { mode: 0o600 });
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

test.each([0, 1, 2, 3, 4])(
  'files that are written together all stay as they were if rename %i fails',
  async (number) => {
    const home = folder.path(`together-${number}`);
    mkdirSync(home);
    for (const name of ['a', 'stale', 'z']) writeFileSync(`${home}/${name}`, 'earlier');
    const outputs = Object.entries({ a: 'new', stale: null, added: 'new', z: 'new' });
    failRename(number);
    const writing = writeOutputs(
      outputs.map(([name, content]) => ({ path: `${home}/${name}`, kind: KINDS.any, content })),
    );
    await expect(writing).rejects.toThrow('the disk is full');
    const found = readdirSync(home).map((name) => `${name} ${readFileSync(`${home}/${name}`)}`);
    expect(found).toEqual(['a earlier', 'stale earlier', 'z earlier']);
  },
);

test('saveModel replaces only a model, and never its data', async () => {
  const [rows, notes] = [folder.write('rows.csv', toCsv(blobs(10))), folder.write('notes.json', '{"mine":1}')];
  const trained = await train(await readData(rows));
  expect(await refusalOf(() => saveModel(trained, notes))).toContain('is not a marginkit model');
  expect(await refusalOf(() => saveModel(trained, rows, { force: true }))).toContain('would replace the input');
  await saveModel(trained, notes, { force: true });
  await saveModel(await readModel(notes), notes);
  expect((await readModel(notes)).toJSON()).toEqual(trained.toJSON());
});

test.skipIf(process.platform === 'win32')('a model of a private file is private, and so is its copy', async () => {
  writeFileSync(folder.path('secret.csv'), toCsv(blobs(10)), { mode: 0o600 });
  await saveModel(await train(await readData(folder.path('secret.csv'))), folder.path('first'));
  await saveModel(await readModel(folder.path('first')), folder.path('copy'));
  expect(['first', 'copy'].map((name) => statSync(folder.path(name)).mode & 0o777)).toEqual([0o600, 0o600]);
});
