import { errorInCell, type InputError } from '../../base/errors.ts';
import { describeValue, type Provenance } from '../../base/messages.ts';
import { isMissingNumber, parsePlainNumber } from '../cells.ts';
import { type Column, cellText, type TextColumn, textColumn } from '../table.ts';
import type { Encoding } from './shape.ts';

export const MISSING = -1;
export const UNSEEN = -2;

/** A column that training knew as numbers. A few rows may have looked like text, through a stray word or a gap. */
export function asNumbers(column: Column, place: Provenance): Float64Array {
  if (column.kind === 'number') return column.values;
  const parsed = column.categories.map((text) => parsePlainNumber(text.trim()));
  const values = new Float64Array(column.codes.length).fill(Number.NaN);
  for (let row = 0; row < values.length; row++) {
    const code = column.codes[row];
    if (code < 0) continue;
    if (Number.isFinite(parsed[code])) values[row] = parsed[code];
    else if (!isMissingNumber(column.categories[code].trim())) throw strayWord(column, row, place);
  }
  return values;
}

function strayWord({ name, categories, codes }: TextColumn, firstRow: number, place: Provenance): InputError {
  // Beside a real word, a number with a decimal comma is not the one to blame.
  const isWord = (text: string): boolean => /[^\d\s.,eE+-]/.test(text) && !isMissingNumber(text);
  const wordRow = codes.findIndex((code) => code >= 0 && isWord(categories[code]));
  const row = wordRow < 0 ? firstRow : wordRow;
  return errorInCell(
    place,
    row,
    name,
    `expected a number, as in training, but found ` +
      `${describeValue(categories[codes[row]])}. Correct it, or leave it empty to have it imputed.`,
  );
}

/** Each row's index into the training categories, `MISSING` or `UNSEEN`. Adds what it could not place to `unseen`. */
export function asCategories(column: Column, encoding: Encoding, unseen: Set<string>): Int32Array {
  const { categories, codes } = column.kind === 'text' ? column : spelledOut(column);
  const { exact, loose } = lookupOf(encoding);
  const known = categories.map((text) => {
    // Only a cell that was read as a number has lost its spelling: as text, "1" is not the code "01".
    const key = column.kind === 'number' || /^(?:true|false)$/i.test(text) ? looseKey(text) : undefined;
    return exact.get(text) ?? loose.get(key) ?? UNSEEN;
  });
  const result = new Int32Array(codes.length);
  for (let row = 0; row < codes.length; row++) {
    result[row] = codes[row] < 0 ? MISSING : known[codes[row]];
    if (result[row] === UNSEEN) unseen.add(categories[codes[row]]);
  }
  return result;
}

function spelledOut(column: Extract<Column, { kind: 'number' }>): TextColumn {
  const cells = Array.from(column.values, (_, row) => cellText(column, row));
  return textColumn(column.name, column.position, cells);
}

interface Lookup {
  readonly exact: ReadonlyMap<string, number>;
  readonly loose: ReadonlyMap<string | number | undefined, number>;
}

const lookups = new WeakMap<Encoding, Lookup>();

function lookupOf(encoding: Encoding): Lookup {
  let lookup = lookups.get(encoding);
  if (!lookup) {
    lookup = {
      exact: new Map(encoding.categories.map((text, index) => [text, index])),
      loose: new Map(encoding.categories.map((text, index) => [looseKey(text), index])),
    };
    lookups.set(encoding, lookup);
  }
  return lookup;
}

function looseKey(text: string): string | number {
  const value = parsePlainNumber(text);
  return Number.isNaN(value) ? text.toLowerCase() : value;
}
