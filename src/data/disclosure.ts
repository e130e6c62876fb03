import type { Dataset } from './dataset.ts';
import { matchColumns } from './preparation/match.ts';
import { hasIdName } from './schema/names.ts';
import type { Roles } from './schema/roles.ts';
import type { ColumnSchema, Schema } from './schema/schema.ts';
import { inputsOf, isInput } from './schema/schema.ts';
import { type Column, isTable, type Table } from './table.ts';

// What of a user's table may leave the process. Reports need no rule of their own: they are drawn from models, which
// never see a column that is not in use, and from notices, which quote no such cell.

function tableInUse(data: Dataset, x: Table, training: Dataset['x']): Table {
  const { schema, named = false } = isTable(training) ? training : {};
  const isUsed = (entry: ColumnSchema): boolean => isInput(entry) || entry.hasOffsets === true;
  const inputs = schema && inputsOf(schema);
  const known = {
    layout: 'dense' as const,
    encodings: [],
    width: training.shape[1],
    schema,
    names: named ? inputs?.map(({ name }) => name) : undefined,
  };
  const columns = x === training ? x.columns : matchColumns(known, x, data);
  const setAside = x.setAside?.filter(({ name }) => schema?.some((entry) => entry.name === name && entry.hasOffsets));
  return {
    columns,
    shape: [x.shape[0], columns.length],
    named: named && x.named,
    schema: schema?.filter(isUsed),
    setAside,
  };
}

/**
 * What another machine needs in order to train on `data`, or to test on it a model of `training`. The fields are
 * listed one by one, so that a new one stays here until it is added.
 */
export function columnsInUse(data: Dataset, training: Dataset = data): Dataset {
  const { x, y, weights, groups, times, asPublished, labelName, image } = data;
  const { source, parts, lines, lineWord, origin, originRows } = data;
  const place = { source, parts, lines, lineWord, origin, originRows };
  const used = isTable(x) ? tableInUse(data, x, training.x) : x;
  return { x: used, y, weights, groups, times, asPublished, labelName, image, notices: [], ...place };
}

/**
 * The column that names the rows of a prediction. An ignored one never does, unless it is kept. The first column does
 * if training took it for an id or ignored nothing.
 */
export function leadingColumn(unused: readonly Column[], roles: Roles, schema: Schema = []): Column | undefined {
  const shown = unused.filter(
    (column) => !roles.ignored.has(column) && column !== roles.label && column !== roles.weight,
  );
  const roleOf = ({ name }: Column): string => schema.find((entry) => entry.name === name)?.role ?? '';
  const mayLead = (column: Column): boolean =>
    column === roles.present[0] &&
    (['id', 'group'].includes(roleOf(column)) || schema.every(({ role }) => role !== 'ignored'));
  return (
    shown.find((column) => roles.kept.has(column)) ??
    shown.find((column) => roleOf(column) !== 'ignored' && (hasIdName(column.name) || mayLead(column)))
  );
}
