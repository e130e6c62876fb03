import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { InputError } from '../../src/base/errors.ts';
import { FACTS } from '../../src/data/named/facts.ts';
import { SET_NAMES } from '../../src/data/named/names.ts';
import { buildRows } from '../../src/data/named/recipe.ts';
import { RECIPES } from '../../src/data/named/recipes.ts';
import { SOURCES } from '../../src/data/named/sources.ts';
import { uncompress } from '../../src/data/named/uncompress.ts';
import { fixtures } from './helpers.ts';

const rowsOf = (name: keyof typeof RECIPES, text: string) =>
  buildRows(RECIPES[name], { source: name, bytes: Buffer.from(text) });

test('every recipe has the width of its set, and reads only columns that a line has', () => {
  for (const name of SET_NAMES) {
    const source = SOURCES[name];
    for (const { recipe } of typeof source === 'string' ? [] : source) {
      if (!recipe) continue;
      expect(new Set(recipe.features.map((feature) => feature.name)).size, name).toBe(FACTS[name].features);
      for (const { column } of recipe.features)
        expect(column !== recipe.labelColumn && column <= recipe.cells).toBe(true);
    }
  }
});

// The lines below are made up, in the publishers' formats.
test('a row is left out for a gap in a column that is used, or for its class', () => {
  const horse = (pulse: string) =>
    `2 9 1 ? ${pulse} ? 1 2 6 3 5 4 1 ? ? ? ? ? 40.00 6.50 ? ? 3 1 02208 00000 00000 2 \r\n`;
  expect(rowsOf('colic', horse('?') + horse('70'))).toEqual([[1, 1, 70, 0, 1, 5, 2, 4, 3, 0, 40, 6.5, 2, 1]]);
  const vehicles = ['van', 'saab', 'opel', 'bus '].map((kind) => `${'7 '.repeat(18)}${kind}\n`);
  expect(rowsOf('vehicle', vehicles.join('')).map((row) => row[18])).toEqual([-1, 1]);
});

test('categories become one-hot columns or a column a letter, and an unknown one is refused', () => {
  expect(rowsOf('haberman', '50,60,3,2')).toEqual([[50, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 3, 1]]);
  expect(() => rowsOf('haberman', '\n50,70,3,2')).toThrow('haberman, line 2, column 2: did not expect "70".');
  expect(rowsOf('promoters', `-, 12,\t\t${'tga'.repeat(19)}`)).toEqual([[...Array(19).fill([3, 2, 0]).flat(), -1]]);
  expect(() => rowsOf('promoters', '+,S1,acgt')).toThrow('column 3');
});

test('a label matches however its number is written', () => {
  expect(rowsOf('fourclass', '+1 1:5.000000 2:6.000000 \n')).toEqual([[5, 6, 1]]);
  expect(rowsOf('clean1', `A,a_1+1,${'-3,'.repeat(166)}0.\n`)[0].slice(-2)).toEqual([-3, -1]);
});

describe('.Z files', () => {
  // The fixtures are this text after `compress -b 10` and `-b 16`. The first fills its table and clears it.
  const text = `${'a'.repeat(500)}${Array.from({ length: 3000 }, (_, k) => k * k).join(',')}${'xyz'.repeat(9000)}`;
  const packed = (bits: number) => readFileSync(`${fixtures}/squares-${bits}.Z`);
  const unpack = (bytes: Uint8Array, limit = text.length) =>
    Buffer.from(uncompress({ source: 'a.Z', bytes }, limit)).toString();

  test.each([10, 16])('written by compress with codes of up to %i bits are read', (bits) => {
    expect(unpack(packed(bits))).toBe(text);
    expect(() => unpack(packed(bits), text.length - 1)).toThrow(/unpacks to more than/);
    expect(() => unpack(packed(bits).subarray(1))).toThrow(/is no .Z file/);
  });

  test('a cut-off one gives the start of the text, and a damaged one at worst an InputError', () => {
    const bytes = packed(10);
    const property = fc.property(fc.integer({ min: 3, max: bytes.length }), fc.nat(255), (at, byte) => {
      expect(text.startsWith(unpack(bytes.subarray(0, at)))).toBe(true);
      try {
        unpack(bytes.map((old, k) => (k === at ? byte : old)));
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  });
});
