import type { NumberColumn } from './table.ts';
import { type Column, cellText } from './table.ts';
import type { Label } from './types.ts';

const BARE_ID =
  /^(?:_?id|uuid|guid|row[ _.]?(?:id|number|num|no\.?|names?)|Unnamed: 0|#|(?:s|sl|sr|serial)[ _.]*no\.?)$/i;
const COMPOUND_ID = /[ _.-](?:id|Id|ID)$|[a-z](?:Id|ID)$|^(?:id|Id|ID)[ _.-]/;
const COUNTER =
  /^(?:index|idx|no\.?|nr\.?|row|obs|n°|row[ _.]?(?:index|nr)|level_\d|__index_level_\d+__|Unnamed: ?\d+(?:\.\d+)*)$/i;
/** What R and spreadsheets call a first column that has no name. They are usual names of features too. */
const NAMELESS = /^(?:X(?:\.\d+)?|X1|V1|\.\.\.\d+|Column ?1|_c0|F1|Field1)$/;

/** Whether a column only tells the rows apart, going by its name and how its values repeat. */
export function isIdentifier(
  column: Column,
  columns: readonly Column[],
  y?: readonly Label[],
  weights?: Float64Array,
): boolean {
  if (columns.length === 1) return false;
  const bare = BARE_ID.test(column.name);
  const named = hasIdName(column.name);
  if (column.kind === 'number') {
    if (COUNTER.test(column.name) && !bare) return numbersRows(column, 20);
    if (NAMELESS.test(column.name))
      return column.values.length >= 20 && !columns.some(({ name }) => name === 'Y') && numbersRows(column, 2);
    if (!named || column.values.some((value) => value % 1 > 0)) return false;
  } else if (!named && column.categories.length < 20) return false;

  const cells = column.kind === 'number' ? column.values : column.codes;
  const firstRowOf = new Map<number, number>();
  let present = 0;
  let clashes = 0;
  for (let row = 0; row < cells.length; row++) {
    if (weights?.[row] === 0 || (column.kind === 'text' ? cells[row] < 0 : Number.isNaN(cells[row]))) continue;
    present++;
    const first = firstRowOf.get(cells[row]);
    if (first === undefined) firstRowOf.set(cells[row], row);
    // A repeat of a whole row is no evidence, since it has to count the same as a weight.
    else if (y?.[first] !== y?.[row] || columns.some((other) => differs(other, first, row))) clashes++;
  }
  const distinct = firstRowOf.size;
  if (bare) return distinct > clashes / 4 && distinct > 0;
  return distinct >= (named ? 5 : 20) && distinct >= 9 * clashes && distinct >= present / 5;
}

function differs(column: Column, a: number, b: number): boolean {
  return column.kind === 'text' ? column.codes[a] !== column.codes[b] : !Object.is(column.values[a], column.values[b]);
}

/** Whether a column runs 0, 1, 2, ... or 1, 2, 3, ... */
function countsRows(column: Column): boolean {
  if (column.kind !== 'number') return false;
  const first = column.values[0];
  return (first === 0 || first === 1) && column.values.every((value, row) => value === first + row);
}

/** Whether it may hold the row numbers of a table of up to `times` as many rows, from which these were drawn in any order. */
function numbersRows(column: NumberColumn, times: number): boolean {
  const { values } = column;
  if (values.length < 10) return countsRows(column);
  return (
    values.every((value) => Number.isInteger(value) && value >= 0 && value <= times * values.length) &&
    new Set(values).size === values.length
  );
}

/** Whether a file's first column, which has no name to go by, holds serial numbers or case numbers. */
export function isUnnamedIdentifier(column: Column, hasHeader: boolean): boolean {
  const rows = column.kind === 'number' ? column.values.length : column.codes.length;
  const distinct = new Set(Array.from({ length: rows }, (_, row) => cellText(column, row))).size;
  if (column.kind === 'text') return hasHeader && distinct === rows;
  if (!column.values.every(Number.isInteger)) return false;
  if (hasHeader) return distinct >= 0.5 * rows;
  if (rows < 10) return false;
  const long = column.values.reduce((count, value) => count + Number(value >= 1e5), 0);
  return countsRows(column) || (distinct >= 0.9 * rows && long >= 0.75 * rows && hasUnroundDigits(column.values));
}

/** Prices and salaries are also long and distinct, but most of them end in 0. */
function hasUnroundDigits(values: Float64Array): boolean {
  return values.reduce((count, value) => count + Number(value % 10 === 0), 0) < values.length / 2;
}

export function hasIdName(name: string): boolean {
  return BARE_ID.test(name) || COMPOUND_ID.test(name);
}
