import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { type FeatureInput, InputError, loadModel } from '../../src/index.ts';
import { readModel } from '../../src/node/index.ts';
import { randomNumbers, sample } from '../support/data.ts';
import { refusalOf } from '../support/expectations.ts';
import { fixtureFiles, fixturePath, fixtures } from './fixtures.ts';

const storedForm = (name: string) => JSON.parse(readFileSync(fixturePath(`${name}.json`), 'utf8'));

/** Damage that leaves a valid model cannot be noticed, but no damage may give any other error. */
async function expectRefusedOrUsable(source: object, x: FeatureInput, damage: string) {
  try {
    const model = await loadModel(source);
    expect(model.classes).toEqual(expect.arrayContaining(model.predict(x)));
  } catch (error) {
    expect(error, `${damage}: ${error}`).toBeInstanceOf(InputError);
  }
}

function pathsIn(value: unknown): string[][] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, member]) => [[key], ...pathsIn(member).map((path) => [key, ...path])]);
}

test.each(fixtureFiles)('$file, cut off anywhere, says so', async ({ file }) => {
  const bytes = readFileSync(fixturePath(file));
  const random = randomNumbers(1);
  for (const length of [0, 1, 8, 9, bytes.length - 1, ...Array.from({ length: 60 }, () => random() * bytes.length)]) {
    expect(await refusalOf(() => loadModel(bytes.subarray(0, length)))).toContain('cut off');
  }
});

test.each(fixtures)('$name with any field lost or of the wrong type never crashes', async ({ name, x }) => {
  const original = storedForm(name);
  for (const path of pathsIn(original)) {
    for (const value of [undefined, null, -1, 1e9, 'text', [], {}]) {
      const stored = structuredClone(original);
      path.slice(0, -1).reduce((parent, key) => parent[key], stored)[path[path.length - 1]] = value;
      await expectRefusedOrUsable(stored, x, `${path.join('.')} = ${JSON.stringify(value)}`);
    }
  }
});

test.each(fixtures)('$name with any array lost or shortened is refused', async ({ name }) => {
  for (const array of Object.keys(storedForm(name).arrays)) {
    const [lost, short] = [storedForm(name), storedForm(name)];
    delete lost.arrays[array];
    short.arrays[array].base64 = Buffer.from(short.arrays[array].base64, 'base64').subarray(8).toString('base64');
    for (const stored of [lost, short]) expect(await refusalOf(() => loadModel(stored))).toContain('damaged');
  }
});

test.each([[['a', 'a', 'c']], [['a', 1, 'c']]])('the classes %j are refused', async (classes) => {
  expect(await refusalOf(() => loadModel({ ...storedForm('multi-class'), classes }))).toContain('damaged');
});

test('what is not a model is called so, with its file', async () => {
  for (const source of ['', '[]', '{}', {}, null, 5, new Uint8Array(100).fill(7)]) {
    expect(await refusalOf(() => loadModel(source as object))).toContain('not a marginkit model');
  }
  expect(await refusalOf(() => readModel(sample('iris')))).toMatch(/iris\.csv: This is not a marginkit model/);
});

test('JSON text may start with the byte-order mark that an editor adds', async () => {
  const text = `\ufeff${JSON.stringify(storedForm('linear'))}`;
  for (const source of [text, Buffer.from(text)]) expect((await loadModel(source)).classes).toEqual([-1, 1]);
});
