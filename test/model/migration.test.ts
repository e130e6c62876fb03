import { readFileSync } from 'node:fs';
import { test } from 'vitest';
import { loadModel } from '../../src/index.ts';
import { expectClose } from '../support/expectations.ts';

const fixture = (name) => readFileSync(new URL(`../fixtures/models/v2/${name}.json`, import.meta.url), 'utf8');

test('a model of version 2 keeps its reading of zones, placeholders, marks and spellings, also once saved anew', async () => {
  const { x, prepared } = JSON.parse(fixture('expected'));
  const model = await loadModel(fixture('marks-and-zones'));
  for (const each of [model, await loadModel(model.toBytes())]) expectClose(each.prepare(x), prepared, 0);
});
