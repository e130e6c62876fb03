import { dataError } from '../../base/errors.ts';
import { counted, describeValue, listed, optionName } from '../../base/messages.ts';
import { looseName } from '../cells/plain.ts';
import type { Column } from '../table.ts';
import type { ColumnList } from './options.ts';
import type { Sheet } from './typing.ts';

/** The column with this name, else with this name in another case. */
export const columnNamed = (columns: readonly Column[], name: string): Column | undefined =>
  columns.find((column) => column.name === name) ??
  columns.find((column) => looseName(column.name) === looseName(name));

/** A number counts from 1. A string is a name if a column has it, else a number. `key` is the option that asks. */
export function findColumn({ x, source = 'x' }: Sheet, wanted: string | number, key: string): Column {
  const { columns } = x;
  const isNumber = typeof wanted === 'number' || /^-?\d+$/.test(wanted);
  const found =
    (typeof wanted === 'string' && columnNamed(columns, wanted)) || (isNumber && columns[Number(wanted) - 1]);
  if (found) return found;
  if (isNumber)
    throw dataError(
      `${source} has ${counted(columns.length, 'column')}, counted from 1, so ${optionName(key)} cannot be ${wanted}.`,
    );
  const choices = x.named
    ? `Its columns are ${listed(
        columns.map(({ name }) => describeValue(name)),
        12,
      )}.`
    : `It has no header, so give a number from 1 to ${columns.length}.`;
  throw dataError(`${source} has no column ${describeValue(wanted)} for ${optionName(key)}. ${choices}`);
}

/** With `lenient`, a column that the table lacks is passed over. */
export function findColumns(sheet: Sheet, list: ColumnList | undefined, key: string, lenient = false): Set<Column> {
  const { columns } = sheet.x;
  const isText = (item: string | number): item is string => typeof item === 'string' && !columnNamed(columns, item);
  const items = [list ?? []]
    .flat()
    .flatMap<string | number>((item) => (isText(item) ? item.split(',').flatMap((part) => part.trim() || []) : item));
  const found = new Set<Column>();
  for (const item of items) {
    const range = isText(item) ? /^(\d+)\s*-\s*(\d*)$/.exec(item) : null;
    try {
      const first = findColumn(sheet, range ? Number(range[1]) : item, key);
      const last = range ? findColumn(sheet, Number(range[2] || columns.length), key) : first;
      if (last.position < first.position) throw dataError(`The range ${item} of ${optionName(key)} runs backwards.`);
      for (const column of columns.slice(first.position, last.position + 1)) found.add(column);
    } catch (error) {
      if (!lenient) throw error;
    }
  }
  return found;
}
