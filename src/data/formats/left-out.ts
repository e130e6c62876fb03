import { columnArgument, describeColumn, positionalName } from '../../base/messages.ts';
import { hasIdName, isIdentifier, isUnnamedIdentifier } from '../identifiers.ts';
import { copiesLabel, guessedGroup, isNamedAfter } from '../leaks.ts';
import { holdsEmails } from '../splits/keys.ts';
import type { Column } from '../table.ts';
import type { Label } from '../types.ts';
import type { Roles } from './roles.ts';
import type { TableSource } from './source.ts';

export interface LeftOut {
  leftOut: Column[];
  /** Those of them that name the rows. */
  ids: Column[];
  /** The one that splits go by. */
  group?: Column;
}

/** The columns of a file that would teach a model who a row is, or give its label away. Each gets a notice. */
export function columnsToLeaveOut(
  columns: readonly Column[],
  table: TableSource,
  roles: Roles,
  kept: ReadonlySet<number>,
  y?: Label[],
): LeftOut {
  if (columns.length === 1) return { leftOut: [], ids: [] };
  const first = table.names.findIndex((_, position) => !table.blank.has(position));
  const isFree = (column: Column): boolean =>
    !kept.has(column.position) &&
    !(column.kind === 'text' && (column.fault || column.holds) && !hasIdName(column.name));
  const free = columns.filter(isFree);
  const guess = guessedGroup(
    columns.filter(({ position }) => position !== roles.time),
    isFree,
  );
  const group = roles.group === undefined && roles.time === undefined ? guess : undefined;
  const ids = free.filter((column) => {
    const isUnnamedFirst = column.position === first && column.name === positionalName(first);
    return (
      column === guess ||
      holdsEmails(column) ||
      (isUnnamedFirst && isUnnamedIdentifier(column, table.named)) ||
      isIdentifier(column, columns, y)
    );
  });
  const leave = ({ name }: Column, reason: string, option = 'keep'): void => {
    table.notices.push(
      `Left out ${describeColumn(name)}, which ${reason}; use it with \`${option}: ${columnArgument(name)}\`.`,
    );
  };
  for (const column of ids) {
    if (column === group)
      leave(column, 'looks like a group of rows, so rows that share a value stay on one side of every split');
    else if (column.kind === 'text' && !hasIdName(column.name) && !holdsEmails(column))
      leave(column, 'looks like an id or free text', 'words');
    else leave(column, 'looks like an id');
  }
  const alike = y ? free.filter((column) => !ids.includes(column) && copiesLabel(column, y)) : [];
  const copies = alike.filter(({ name }) => isNamedAfter(name, table.names[roles.label ?? -1] ?? ''));
  for (const column of alike) {
    if (copies.includes(column)) leave(column, 'is the label under another name');
    else
      table.notices.push(
        `The values of ${describeColumn(column.name)} match the labels one to one. If it is not known before the label is, give \`ignore: ${columnArgument(column.name)}\`.`,
      );
  }
  return { leftOut: [...ids, ...copies], ids, group };
}
