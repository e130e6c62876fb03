import { dataError } from '../../base/errors.ts';
import { counted, describeValue, listed } from '../../base/messages.ts';
import { looseName } from '../preparation/match.ts';
import type { ColumnList } from './options.ts';
import type { TableSource } from './source.ts';

/** The position of a column with this name, else with this name in another case, else -1. */
export function positionOfName({ names }: TableSource, name: string): number {
  const exact = names.indexOf(name);
  return exact >= 0 ? exact : names.findIndex((other) => looseName(other) === looseName(name));
}

/** A number counts from 1. A string is a name if a column has it, else a number. */
export function findColumn(table: TableSource, wanted: string | number, flag: string): number {
  const named = typeof wanted === 'string' ? positionOfName(table, wanted) : -1;
  if (named >= 0) return named;
  const { source, names } = table;
  if (typeof wanted === 'number' || /^-?\d+$/.test(wanted)) {
    const number = Number(wanted);
    if (Number.isInteger(number) && number >= 1 && number <= names.length) return number - 1;
    throw dataError(
      `${source} has ${counted(names.length, 'column')}, counted from 1, so ${flag} cannot be ${wanted}.`,
    );
  }
  const choices = table.named
    ? `Its columns are ${listed(names.map(describeValue), 12)}.`
    : `It has no header, so give a number from 1 to ${names.length}.`;
  throw dataError(`${source} has no column ${describeValue(wanted)} for ${flag}. ${choices}`);
}

/** With `lenient`, a column that the file lacks is passed over. */
export function findColumns(
  table: TableSource,
  list: ColumnList | undefined,
  flag: string,
  lenient = false,
): Set<number> {
  const isName = (item: string): boolean => positionOfName(table, item) >= 0;
  const items = [list ?? []].flat().flatMap((item): (string | number)[] => {
    return typeof item === 'number' || isName(item)
      ? [item]
      : item
          .split(',')
          .map((part) => part.trim())
          .filter(Boolean);
  });
  const positions = new Set<number>();
  for (const item of items) {
    const range = typeof item === 'string' && !isName(item) ? /^(\d+)\s*-\s*(\d*)$/.exec(item) : null;
    try {
      const first = findColumn(table, range ? Number(range[1]) : item, flag);
      const last = range ? findColumn(table, Number(range[2] || table.names.length), flag) : first;
      if (last < first) throw dataError(`The range ${item} of ${flag} runs backwards.`);
      for (let position = first; position <= last; position++) positions.add(position);
    } catch (error) {
      if (!lenient) throw error;
    }
  }
  return positions;
}
