import { dataError } from '../../base/errors.ts';
import type { Column } from '../table.ts';
import { cellsOf } from '../table.ts';
import type { Label } from '../types.ts';
import { findColumns } from './column-list.ts';
import { isIdentifier, isUnnamedIdentifier, namesPeople } from './identifiers.ts';
import type { Kind } from './kinds.ts';
import { guessKind } from './kinds.ts';
import { guessedGroup, isCopyOfLabel, matchOfLabel } from './leaks.ts';
import { hasIdName, hasPersonIdName } from './names.ts';
import type { ColumnOptions } from './options.ts';
import type { Roles } from './roles.ts';
import type { ColumnSchema } from './schema.ts';
import { NO_VALUES } from './schema.ts';
import type { Sheet } from './typing.ts';
import { asText, typed } from './typing.ts';

type Verdict = Partial<Pick<ColumnSchema, 'role' | 'reason' | 'overruledBy' | 'hasOffsets' | 'tagSeparator'>>;

/** A column's entry in the schema, and the column as that reads it. */
export interface Inferred {
  entry: ColumnSchema;
  column: Column;
}

interface Rows extends Sheet {
  readonly y?: readonly Label[];
  readonly weights?: Float64Array;
}

export const hasValues = (column: Column, weights?: Float64Array): boolean =>
  cellsOf(column).some(
    (cell: number, row: number) => (column.kind === 'text' ? cell >= 0 : !Number.isNaN(cell)) && weights?.[row] !== 0,
  );

/** Which of the would-be features, by position, would teach a model who a row is or give its label away. */
function verdictsOn(
  features: readonly Column[],
  doubtful: ReadonlySet<number>,
  rows: Rows,
  roles: Roles,
): Map<number, Verdict> {
  const { x, y, weights } = rows;
  const verdicts = new Map<number, Verdict>();
  const isOpen = ({ position }: Column): boolean =>
    !roles.kept.has(x.columns[position]) && position !== roles.time?.position;
  const open = features.length > 1 ? features.filter(isOpen) : [];
  const people = new Set(open.filter(namesPeople));
  const group = guessedGroup(open, people);
  for (const column of open) {
    const { name, position } = column;
    const leave = (role: ColumnSchema['role'], reason: string, rest?: Verdict): unknown =>
      verdicts.set(position, { role, reason, overruledBy: 'keep', ...rest });
    const isPlain = hasIdName(name) || !(doubtful.has(position) || (column.kind === 'text' && column.holds));
    if (x.columns[position].role === 'id') leave('id', "is the table's index");
    else if (column === group && !roles.group) {
      const isPerson = people.has(column) || hasPersonIdName(name);
      leave(
        'group',
        `looks like ${isPerson ? 'a person' : 'a group of rows'}, so rows that share a value stay on one side of every split`,
        isPerson ? {} : { hasOffsets: true },
      );
    } else if (people.has(column)) leave('id', 'names a person');
    else if (column === group) leave('id', 'looks like an id');
    else if (!isPlain) continue;
    else if (position === roles.present[0].position && isUnnamedIdentifier(column, x.named))
      leave('id', 'looks like an id');
    else if (isIdentifier(column, features, y, weights)) {
      if (column.kind === 'number' || hasIdName(name)) leave('id', 'looks like an id');
      else leave('id', 'looks like an id or free text', { overruledBy: 'words' });
    } else {
      const match = y && matchOfLabel(column, y);
      if (match && isCopyOfLabel(column, y, roles.label?.name ?? 'label', match))
        leave('ignored', 'is the label under another name');
      else if (match)
        verdicts.set(position, {
          reason: 'matches the labels one to one, and may not be known before they are',
          overruledBy: 'ignore',
        });
    }
  }
  return verdicts;
}

/** Makes every guess that is left once the label is known: each column's kind and role, with the reason. */
export function inferSchema(rows: Rows, roles: Roles, options: ColumnOptions): Inferred[] {
  const { present, label, guess, weight, group, time, ignored } = roles;
  const named = (['text', 'words', 'dates'] as const).map(
    (key) => [key, findColumns(rows, options[key], key)] as const,
  );
  const givenOf = (column: Column): 'text' | 'words' | 'dates' | undefined =>
    named.find(([, columns]) => columns.has(column))?.[0];
  const kindOf = (column: Column): Kind =>
    guessKind(column, rows, {
      given: givenOf(column),
      dateOrder: options.dateOrder,
      isAlone: roles.features.length === 1,
    });
  const read = new Map(
    [...roles.features, ...(time ? [time] : [])].map((column) => {
      const kind = kindOf(column);
      const fault = column.fault ?? kind.fault;
      return [column, { kind, fault, column: fault ? asText(column, kind) : typed(column, kind, rows) }];
    }),
  );
  const candidates = roles.features.map((column) => read.get(column) as { column: Column; fault?: string });
  const doubtful = new Set(candidates.flatMap(({ column, fault }) => (fault ? column.position : [])));
  const kept = new Set([...roles.kept, ...named.flatMap(([key, columns]) => (key === 'text' ? [] : [...columns]))]);
  const filled = candidates.flatMap(({ column, fault }) => (fault || hasValues(column, rows.weights) ? column : []));
  const [verdicts, isFilled] = [verdictsOn(filled, doubtful, rows, { ...roles, kept }), new Set(filled)];

  return present.map((source): Inferred => {
    const {
      kind: { fault: _, ...kind } = { kind: source.kind === 'number' ? 'number' : 'category', reason: '' } as Kind,
      fault,
      column = source,
    } = read.get(source) ?? {};
    const by = (role: ColumnSchema['role'], key: string): Verdict => ({
      role,
      reason: `is named with \`${key}\``,
      overruledBy: undefined,
    });
    let verdict = verdicts.get(source.position);
    if (source === label)
      verdict = {
        ...(guess ? { role: 'label', reason: guess.reason, overruledBy: 'label' } : by('label', 'label')),
        tagSeparator: options.tagSeparator,
      };
    else if (source === weight) verdict = by('weight', 'weightColumn');
    else if (source === group) verdict = by('group', 'group');
    else if (ignored.has(source)) verdict = by('ignored', 'ignore');
    else if (source === time) verdict = by('time', 'time');
    else if (!isFilled.has(column)) verdict = { role: 'ignored', reason: NO_VALUES };
    if (fault && (!verdict?.role || source === time)) throw dataError(fault);
    const { name } = source;
    return {
      column,
      entry: JSON.parse(
        JSON.stringify({ name, kind: kind.kind, role: 'feature', reason: '', ...(kind as object), ...verdict }),
      ),
    };
  });
}
