import { dataError, errorInCell } from '../../base/errors.ts';
import { checkCells } from '../../base/limits.ts';
import { describeValue, optionName, positionalName } from '../../base/messages.ts';
import { withKind } from '../cells/kinds.ts';
import type { Dataset } from '../dataset.ts';
import { leadingColumn } from '../disclosure.ts';
import { trusted } from '../features.ts';
import { hasIdName } from '../identifiers.ts';
import { groupsFrom, timesFrom } from '../splits/keys.ts';
import type { Column, Table } from '../table.ts';
import { cellText } from '../table.ts';
import { findColumns } from './column-list.ts';
import { labelsFrom } from './labels.ts';
import { columnsToLeaveOut } from './left-out.ts';
import type { ParseOptions } from './options.ts';
import type { Roles } from './roles.ts';
import { assignRoles } from './roles.ts';
import type { TableSource } from './source.ts';

/** Sorts a file's columns into features, label, weights, groups and ids. */
export function datasetFromTable(table: TableSource, options: ParseOptions): Dataset {
  const { source, lines, lineWord, named, rows, isOutOfStep, notices } = table;
  const { like } = options;
  if (rows === 0 && !like) throw dataError(`${source} has a header but no rows of data.`);
  checkCells(rows, table.names.length, source);
  const roles = assignRoles(table, options);
  const read = columnReader(table, roles, options);
  const candidates = roles.features.map(read);
  const labels = labelsFrom(table, roles, options);
  const labelName = roles.label === undefined ? undefined : table.names[roles.label];
  const kept = findColumns(table, options.keep, '`keep`', like !== undefined);
  const { ids = [], group, leftOut = [] } = like ? {} : columnsToLeaveOut(candidates, table, roles, kept, labels.y);
  const columns = candidates.filter((column) => !leftOut.includes(column));
  for (const column of columns) if (column.kind === 'text' && column.fault) throw dataError(column.fault);

  const converted = new Map(candidates.map((column) => [column.position, column]));
  const used = new Set(columns.map(({ position }) => position));
  const isRead = (position: number): boolean => position === roles.label || position === roles.weight;
  const aside = roles.present
    .filter((position) => !used.has(position))
    .map((position) => converted.get(position) ?? (isRead(position) ? read(position) : table.column(position, 'text')));
  const { ignored } = roles;
  const unused = aside.filter(({ position }) => !isRead(position));
  const id = like
    ? leadingColumn({ columns: unused, ignored, kept, first: roles.present[0] }, like)
    : (ids.find(({ name }) => hasIdName(name)) ?? ids[0]);
  const grouping = roles.group === undefined ? group : table.column(roles.group, 'literal');
  return {
    x: trusted<Table>({
      columns,
      shape: [rows, columns.length],
      named,
      setAside: { columns: aside, label: roles.label, guessed: roles.guessed },
    }),
    ...labels,
    weights: roles.weight === undefined ? undefined : weightsFrom(read(roles.weight), table),
    groups: grouping && groupsFrom(grouping),
    times: roles.time === undefined ? undefined : timesFrom(read(roles.time), table),
    labelName,
    ids: id && idsFrom(table, id),
    onlyIds: ignored.size > 0 ? ids.map(({ name }) => name) : undefined,
    isOutOfStep,
    source,
    lines,
    lineWord,
    notices,
  };
}

/** Reads a column, and settles what its text is, unless a model has done so. */
function columnReader(table: TableSource, roles: Roles, options: ParseOptions): (position: number) => Column {
  const { like, dateOrder } = options;
  const [words, dates] = (['words', 'dates'] as const).map((key) =>
    findColumns(table, options[key], optionName(key), like !== undefined),
  );
  return (position) => {
    const kinds = {
      words: words.has(position),
      dates: dates.has(position),
      dateOrder,
      isAlone: roles.features.length === 1,
    };
    const reading = roles.readings.get(position) ?? (!like && (kinds.words || kinds.dates) ? 'text' : 'auto');
    const column = table.column(position, reading);
    return like || reading === 'literal' || column.kind === 'number' ? column : withKind(column, table, kinds);
  };
}

function idsFrom(table: TableSource, { name, position }: Column): Dataset['ids'] {
  const column = table.column(position, 'literal');
  const values = Array.from({ length: table.rows }, (_, row) => cellText(column, row) ?? '');
  return { name: name === positionalName(position) ? 'id' : name, values };
}

export function weightsFrom(column: Column, table: TableSource): Float64Array {
  const parse = (row: number): number =>
    column.kind === 'number' ? column.values[row] : Number(cellText(column, row) ?? 'NaN');
  const weights = Float64Array.from({ length: table.rows }, (_, row) => parse(row));
  const bad = weights.findIndex((weight) => !(weight >= 0 && Number.isFinite(weight)));
  if (bad < 0) return weights;
  throw errorInCell(
    table,
    bad,
    column.name,
    `a weight must be a number of 0 or more, but found ${describeValue(cellText(column, bad) ?? '')}. Correct it.`,
  );
}
