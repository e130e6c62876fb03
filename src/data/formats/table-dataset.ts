import { dataError, errorInCell } from '../../base/errors.ts';
import { checkCells } from '../../base/limits.ts';
import { columnArgument, describeColumn, describeRow, describeValue, positionalName } from '../../base/messages.ts';
import type { Dataset } from '../dataset.ts';
import { leadingColumn } from '../disclosure.ts';
import { trusted } from '../features.ts';
import { hasIdName, isIdentifier, isUnnamedIdentifier } from '../identifiers.ts';
import { type Column, cellText, type Table } from '../table.ts';
import type { Label } from '../types.ts';
import { findColumns } from './column-list.ts';
import type { ParseOptions } from './options.ts';
import { assignRoles } from './roles.ts';
import type { TableSource } from './source.ts';

/** Sorts a file's columns into features, label, weights and ids. */
export function datasetFromTable(table: TableSource, options: ParseOptions): Dataset {
  const { source, lines, lineWord, named, rows, isOutOfStep, notices } = table;
  if (rows === 0 && !options.like) throw dataError(`${source} has a header but no rows of data.`);
  checkCells(rows, table.names.length, source);
  const roles = assignRoles(table, options);
  const read = (position: number): Column => table.column(position, roles.readings.get(position) ?? 'auto');
  const candidates = roles.features.map(read);
  const label = roles.label === undefined ? undefined : read(roles.label);
  const weight = roles.weight === undefined ? undefined : read(roles.weight);
  const labels = labelsFrom(label, table, options);

  const kept = findColumns(table, options.keep, '`keep`', options.like !== undefined);
  const ids = options.like ? [] : findIds(candidates, table, kept, labels.y);
  const columns = candidates.filter((column) => !ids.includes(column));
  for (const column of columns) if (column.kind === 'text' && column.fault) throw dataError(column.fault);

  const converted = new Map([...candidates, label, weight].map((column) => [column?.position, column]));
  const used = new Set(columns.map(({ position }) => position));
  const aside = roles.present
    .filter((position) => !used.has(position))
    .map((j) => converted.get(j) ?? table.column(j, 'text'));
  const setAside = { columns: aside, label: roles.label, guessed: roles.guessed };
  const { ignored } = roles;
  const unused = aside.filter(({ position }) => position !== roles.label && position !== roles.weight);
  const id = options.like
    ? leadingColumn({ columns: unused, ignored, kept, first: roles.present[0] }, options.like)
    : (ids.find(({ name }) => hasIdName(name)) ?? ids[0]);
  return {
    x: trusted<Table>({ columns, shape: [rows, columns.length], named, setAside }),
    ...labels,
    weights: weight && weightsFrom(weight, table),
    labelName: label?.name,
    ids: id && idsFrom(table, id),
    onlyIds: ignored.size > 0 ? ids.map(({ name }) => name) : undefined,
    isOutOfStep,
    source,
    lines,
    lineWord,
    notices,
  };
}

function findIds(columns: readonly Column[], table: TableSource, kept: ReadonlySet<number>, y?: Label[]): Column[] {
  const first = table.names.findIndex((_, position) => !table.blank.has(position));
  const ids = columns.filter((column) => {
    if (kept.has(column.position) || columns.length === 1) return false;
    if (column.kind === 'text' && column.fault && !hasIdName(column.name)) return false;
    const unnamedFirst = column.position === first && column.name === positionalName(first);
    return (unnamedFirst && isUnnamedIdentifier(column, table.named)) || isIdentifier(column, columns, y);
  });
  for (const { name, kind } of ids) {
    const resemblance = kind === 'text' && !hasIdName(name) ? 'an id or free text' : 'an id';
    table.notices.push(
      `Left out ${describeColumn(name)}, which looks like ${resemblance}; use it with \`keep: ${columnArgument(name)}\`.`,
    );
  }
  return ids;
}

function idsFrom(table: TableSource, { name, position }: Column): Dataset['ids'] {
  const column = table.column(position, 'literal');
  const values = Array.from({ length: table.rows }, (_, row) => cellText(column, row) ?? '');
  return { name: name === positionalName(position) ? 'id' : name, values };
}

/** A file to predict on may have no labels, or gaps in them, so a fault here is kept for when they are needed. */
export function labelsFrom(
  column: Column | undefined,
  table: TableSource,
  options: ParseOptions,
): Pick<Dataset, 'y' | 'whyNoLabels'> {
  if (!column) {
    const expected = options.like?.labelName ? ` (in training it was ${describeColumn(options.like.labelName)})` : '';
    return { whyNoLabels: `${table.source} has no label column${expected}. Add one, or name it with \`label\`.` };
  }
  if (column.kind === 'text' && column.fault && !options.like) {
    return { whyNoLabels: column.fault.replace(/, or leave the column out with `ignore: .*?`\.(?= If|$)/, '.') };
  }
  const gap = column.kind === 'text' ? column.codes.indexOf(-1) : column.values.findIndex(Number.isNaN);
  if (gap >= 0) {
    const place = `${describeRow(table, gap)}, ${describeColumn(column.name)}`;
    return {
      whyNoLabels: `${place}: the label is missing. Fill it in or remove the row, or name another column with \`label\`.`,
    };
  }
  if (column.kind === 'text') return { y: Array.from(column.codes, (code) => column.categories[code]) };
  return { y: Array.from(column.values, (value) => value + 0) };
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
    `a weight must be a number of 0 or more, but found ` + `${describeValue(cellText(column, bad) ?? '')}. Correct it.`,
  );
}
