import { positionalName } from '../../base/messages.ts';
import { holdsEmails } from '../splits/keys.ts';
import type { Column, NumberColumn } from '../table.ts';
import { cellsOf, cellText, distinctCount } from '../table.ts';
import type { Label } from '../types.ts';
import { BARE_ID, hasIdName, hasPersonalNumberName, hasPersonName } from './names.ts';

// Columns that say who or which a row is, and nothing about it.

const COUNTER =
  /^(?:index|idx|no\.?|nr\.?|row|obs|n°|row[ _.]?(?:index|nr)|level_\d|__index_level_\d+__|Unnamed: ?\d+(?:\.\d+)*)$/i;
/** What R and spreadsheets call a first column that has no name. They are usual names of features too. */
const NAMELESS = /^(?:X(?:\.\d+)?|X1|V1|\.\.\.\d+|Column ?1|_c0|F1|Field1)$/;
/** An international or North American phone number, or a social security number. */
const PERSONAL_NUMBER = /^(?:\+\d{1,3}[\s.-][\d\s().-]{7,16}|\(?\d{3}\)?[\s-]?\d{2,3}-\d{4})$/;

/** Whether it holds people's emails, phone numbers, names or the like. */
export function namesPeople(column: Column): boolean {
  if (holdsEmails(column)) return true;
  if (distinctCount(column, 3) < 3) return false;
  if (hasPersonName(column.name)) return column.kind === 'text';
  const isNamed = hasPersonalNumberName(column.name);
  if (!isNamed && column.kind === 'number') return false;
  const sample =
    column.kind === 'text'
      ? column.categories.slice(0, 50)
      : Array.from(column.values.subarray(0, 500), (_, row) => cellText(column, row) ?? []).flat();
  const isPersonal = (text: string): boolean =>
    isNamed ? text.replace(/\D/g, '').length >= 6 && !/^\d+\.\d*[1-9]$/.test(text) : PERSONAL_NUMBER.test(text);
  return sample.filter(isPersonal).length > 0.8 * sample.length;
}

/** Whether a column only tells the rows apart, going by its name and how its values repeat. */
export function isIdentifier(
  column: Column,
  columns: readonly Column[],
  y?: readonly Label[],
  weights?: Float64Array,
): boolean {
  const [bare, named] = [BARE_ID.test(column.name), hasIdName(column.name)];
  if (column.kind === 'number') {
    if (COUNTER.test(column.name) && !bare) return numbersRows(column, 20);
    if (NAMELESS.test(column.name))
      return column.values.length >= 20 && !columns.some(({ name }) => name === 'Y') && numbersRows(column, 2);
    if (!named || column.values.some((value) => value % 1 > 0)) return false;
  } else if (!named && column.categories.length < 20) return false;

  const [cells, others] = [cellsOf(column), columns.map(cellsOf)];
  const firstRowOf = new Map<number, number>();
  let [present, clashes] = [0, 0];
  for (let row = 0; row < cells.length; row++) {
    if (weights?.[row] === 0 || (column.kind === 'text' ? cells[row] < 0 : Number.isNaN(cells[row]))) continue;
    present++;
    const first = firstRowOf.get(cells[row]);
    if (first === undefined) firstRowOf.set(cells[row], row);
    // A repeat of a whole row is no evidence, since it has to count the same as a weight.
    else if (y?.[first] !== y?.[row] || others.some((other) => !Object.is(other[first], other[row]))) clashes++;
  }
  const distinct = firstRowOf.size;
  if (bare) return distinct > clashes / 4 && distinct > 0;
  return distinct >= (named ? 5 : 20) && distinct >= 9 * clashes && distinct >= present / 5;
}

/** Whether a column runs 0, 1, 2, ... or 1, 2, 3, ... */
const countsRows = ({ values }: NumberColumn): boolean =>
  (values[0] === 0 || values[0] === 1) && values.every((value, row) => value === values[0] + row);

/** Whether it may hold the row numbers of a table of up to `times` as many rows, from which these were drawn in any order. */
function numbersRows(column: NumberColumn, times: number): boolean {
  const { length } = column.values;
  if (length < 10) return countsRows(column);
  return (
    column.values.every((value) => Number.isInteger(value) && value >= 0 && value <= times * length) &&
    distinctCount(column) === length
  );
}

/** Whether a file's first column has no name to go by, and holds serial numbers or case numbers. */
export function isUnnamedIdentifier(column: Column, hasHeader: boolean): boolean {
  if (column.name !== positionalName(column.position)) return false;
  const rows = cellsOf(column).length;
  if (column.kind === 'text') return hasHeader && distinctCount(column) === rows;
  if (!column.values.every(Number.isInteger)) return false;
  if (hasHeader) return distinctCount(column) >= 0.5 * rows;
  const share = (holds: (value: number) => boolean): number => column.values.filter(holds).length / rows;
  // Prices and salaries are also long and distinct, but most of them end in 0.
  const areCaseNumbers = share((value) => value >= 1e5) >= 0.75 && share((value) => value % 10 === 0) < 0.5;
  return rows >= 10 && (countsRows(column) || (areCaseNumbers && distinctCount(column) >= 0.9 * rows));
}
