import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { FeatureInput, Label } from '../../src/index.ts';

interface Fixture {
  name: string;
  x: FeatureInput;
  labels: Label[];
  scores: number[] | number[][];
  probabilities?: number[][];
}

// These files stand for models that users have saved, so they are never written again. A new version gets a new folder.
export const fixturePath = (file: string) => fileURLToPath(new URL(`../fixtures/models/v1/${file}`, import.meta.url));

export const fixtures: Fixture[] = JSON.parse(readFileSync(fixturePath('expected.json'), 'utf8'));

export const fixtureFiles = fixtures.flatMap((fixture) =>
  ['json', 'safetensors'].map((ending) => ({ ...fixture, file: `${fixture.name}.${ending}` })),
);
