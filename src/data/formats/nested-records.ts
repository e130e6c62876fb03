import { errorInRow } from '../../base/errors.ts';
import { checkTableSize } from '../../base/limits.ts';
import type { Provenance } from '../../base/messages.ts';
import { describeValue } from '../../base/messages.ts';
import { range } from '../../base/vectors.ts';
import { isoText } from '../cells/dates.ts';
import type { Cell } from '../cells/numbers.ts';
import { cellAt } from '../cells/numbers.ts';
import { findNames } from '../preparation/match.ts';
import type { ParseOptions } from './options.ts';
import { passedOver } from './passed-over.ts';
import { sheetFromGrid } from './sheet.ts';
import type { TableSource } from './source.ts';
import { typedSheet } from './typed-sheet.ts';

const DEEPEST = 16;

function cellOf(value: unknown): Cell {
  if (value === null || value === undefined || Number.isNaN(value)) return '';
  if (typeof value === 'number' && Math.abs(value) < 1e15) return value;
  if (value instanceof Date) return isoText(value.getTime());
  const text = String(value);
  return cellAt(text, 0, text.length, false);
}

/** Records as a table. A nested object's keys become `outer.inner`, and a list of numbers `key.0`, `key.1` and so on. */
export function tableOfRecords(
  records: readonly unknown[],
  place: Provenance & { source: string },
  options: ParseOptions,
): TableSource {
  const { source, lineWord = 'row', lines = range(records.length).map((row) => row + 1) } = place;
  const positions = new Map<string, number>();
  const positionOf = (name: string): number => {
    if (!positions.has(name)) checkTableSize(source, records.length, positions.set(name, positions.size).size);
    return positions.get(name) as number;
  };
  const rows = records.map((record, row) => {
    const cells: Cell[] = [];
    const put = (name: string, value: unknown, depth: number): void => {
      if (typeof value !== 'object' || value === null || value instanceof Date) cells[positionOf(name)] = cellOf(value);
      else if (depth > DEEPEST)
        throw errorInRow({ source, lines, lineWord }, row, `it is nested more than ${DEEPEST} deep. Flatten it.`);
      else if (Array.isArray(value) && value.every((item) => typeof item === 'string'))
        cells[positionOf(name)] = cellOf(value.join(', '));
      else for (const [key, item] of Object.entries(value)) put(`${name}.${key}`, item, depth + 1);
    };
    if (typeof record !== 'object' || record === null || Array.isArray(record)) {
      throw errorInRow(
        { source, lines, lineWord },
        row,
        `expected a record, such as {"age": 52}, but found ${describeValue(record)}.`,
      );
    }
    for (const key of Object.keys(record)) put(key, Reflect.get(record, key), 0);
    return cells;
  });
  // A key that is left out is a missing value, so all the records may lack one that a model knows.
  const wanted = options.like?.names ?? [];
  const found = findNames(wanted, [...positions.keys()]);
  if (records.length === 0 || found.some((position) => position >= 0))
    for (const name of wanted.filter((_, at) => found[at] < 0)) positionOf(name);
  const header = [...positions.keys()];
  const { isOutOfStep, notices } =
    lineWord === 'line' ? passedOver({ source, lines }) : { isOutOfStep: false, notices: [] };
  return typedSheet(
    { source, lineWord, lines, header, rows, width: header.length, isOutOfStep, notices },
    options.decimal,
    ',',
  );
}

/** Rows that are lists of cells, under `header` if there is one. */
export function tableOfLists(
  lists: readonly unknown[],
  place: Provenance & { source: string },
  options: ParseOptions,
  header?: unknown[],
): TableSource {
  const { source, lineWord = 'row' } = place;
  const lines = Array.from(lists, (_, row) => place.lines?.[row] ?? row + 1);
  const rows = lists.map((list, row) => {
    if (Array.isArray(list) && list.every((cell) => typeof cell !== 'object' || cell === null)) return list.map(cellOf);
    throw errorInRow(
      place,
      row,
      `expected a list of numbers and texts, such as [52, "yes"], but found ${Array.isArray(list) ? 'one with more lists or records in it' : describeValue(list)}.`,
    );
  });
  const grid = header ? { rows: [header.map(cellOf), ...rows], lines: [0, ...lines] } : { rows, lines };
  checkTableSize(
    source,
    rows.length,
    rows.reduce((most, { length }) => Math.max(most, length), 0),
  );
  return typedSheet(
    sheetFromGrid(grid, source, lineWord, header ? { ...options, header: true } : options),
    options.decimal,
    ',',
  );
}
