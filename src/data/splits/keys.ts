import { errorInCell } from '../../base/errors.ts';
import type { Provenance } from '../../base/messages.ts';
import { range } from '../../base/vectors.ts';
import { timesOf } from '../cells/dates.ts';
import { spellingKey } from '../cells/plain.ts';
import type { Column } from '../table.ts';
import { spelledOut, textColumn } from '../table.ts';

// What splits go by, from a column.

const EMAIL = /^[^\s@]+@[^\s@.]+\.[^\s@]+$/;

export function holdsEmails(column: Column): boolean {
  if (column.kind !== 'text' || column.categories.length === 0) return false;
  const sample = column.categories.slice(0, 50);
  return sample.filter((text) => text.length < 255 && EMAIL.test(text)).length > 0.8 * sample.length;
}

/** Each row's group. A row with a gap is a group of its own. */
export function groupsFrom(column: Column): Int32Array {
  const { categories, codes } = spelledOut(column);
  const keys = holdsEmails(column) ? textColumn('', 0, categories.map(spellingKey)).codes : range(categories.length);
  let next = categories.length;
  return codes.map((code) => (code < 0 ? next++ : keys[code]));
}

export function timesFrom(column: Column, place: Provenance): Float64Array {
  const times = column.kind === 'number' ? column.values : timesOf(column, column.dateOrder, place);
  const gap = times.findIndex(Number.isNaN);
  if (gap >= 0) throw errorInCell(place, gap, column.name, 'the time is missing. Fill it in, or remove the row.');
  return times;
}
