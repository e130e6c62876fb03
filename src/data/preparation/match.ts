import { errorInData, type InputError } from '../../base/errors.ts';
import { counted, describeValue, listed, type Provenance } from '../../base/messages.ts';
import { findAcrossTypes } from '../classes.ts';
import { allColumns, type Column, cellText, type Table } from '../table.ts';
import type { Preparation } from './shape.ts';
import { columnsWithGaps, inputName, inputWidth } from './shape.ts';

/** Indices into a list of columns. */
export interface Match {
  /** One for each of the model's input columns. */
  readonly inputs: readonly number[];
  readonly label?: number;
}

/** The table's columns that are the model's inputs, in the model's order. */
export function matchColumns(preparation: Preparation, table: Table, place: Provenance): readonly Column[] {
  const all = allColumns(table);
  if (preparation.names && table.named) {
    const names = all.map(({ name }) => name);
    const indices = findNames(preparation.names, names);
    // A record may leave a key out, so all the records of a batch may. Only ones that share no key with the model are a mistake.
    const isSparseRecord =
      table.ofRecords &&
      (all.length === 0 || indices.some((index) => index >= 0) || columnsWithGaps(preparation).length > 0);
    if (!isSparseRecord) checkFound(preparation.names, indices, names, place);
    const gaps = new Float64Array(table.shape[0]).fill(Number.NaN);
    return indices.map(
      (index, position) =>
        all[index] ?? { kind: 'number', name: inputName(preparation, position), position, values: gaps },
    );
  }
  const fits = table.columns.length === preparation.width;
  if (fits && !table.setAside?.guessed) return table.columns;
  const match = matchPositions(preparation, all.length, (index) => {
    return Array.from({ length: table.shape[0] }, (_, row) => cellText(all[index], row) ?? '');
  });
  // Training from a bare matrix says nothing of where a label stands, so the reader's guess holds.
  if (fits && (!match || !preparation.source)) return table.columns;
  if (!match) throw wrongWidth(preparation, all.length, place);
  return match.inputs.map((index) => all[index]);
}

/** Each wanted name's index, or −1. Where none is the same, one that differs only in case or punctuation matches, if no other does. */
export function findNames(wanted: readonly string[], found: readonly string[]): number[] {
  const exact = new Map(found.map((name, index) => [name, index]));
  const indices = wanted.map((name) => exact.get(name) ?? -1);
  if (!indices.includes(-1)) return indices;
  const taken = new Set(indices);
  const uniqueAmong = (names: readonly string[], isFree: (index: number) => boolean): Map<string, number> => {
    const places = new Map<string, number>();
    for (const [index, name] of names.entries())
      if (isFree(index)) places.set(looseName(name), places.has(looseName(name)) ? -1 : index);
    return places;
  };
  const [offered, sought] = [
    uniqueAmong(found, (index) => !taken.has(index)),
    uniqueAmong(wanted, (at) => indices[at] < 0),
  ];
  return indices.map((index, at) =>
    index < 0 && sought.get(looseName(wanted[at])) === at ? (offered.get(looseName(wanted[at])) ?? -1) : index,
  );
}

function checkFound(
  wanted: readonly string[],
  indices: readonly number[],
  found: readonly string[],
  place: Provenance,
): void {
  const missing = wanted.filter((_, at) => indices[at] < 0).map(describeValue);
  if (missing.length === 0) return;
  const columns = `the column${missing.length === 1 ? '' : 's'} ${listed(missing)}`;
  throw errorInData(
    place,
    `the model needs ${columns}, but the data has ${listed(found.map(describeValue)) || 'none'}.`,
  );
}

/** `findNames`, for columns that must all be there. */
export function matchNames(wanted: readonly string[], found: readonly string[], place: Provenance): number[] {
  const indices = findNames(wanted, found);
  checkFound(wanted, indices, found, place);
  return indices;
}

/** The same for `Sepal Length`, `sepal.length` and `sepal_length`. Marks between digits count, so that x1.1 is not x11. */
export function looseName(name: string): string {
  return (
    name
      .trim()
      .toLowerCase()
      .replace(/(?<!\d)[\s_.()-]+|[\s_.()-]+(?!\d)/g, '') || name.trim()
  );
}

/** Lines `count` unnamed columns up with the training table, which they may repeat without its label or its ids. */
export function matchPositions(
  { width, source }: Preparation,
  count: number,
  cellsOf: (index: number) => readonly string[],
): Match | undefined {
  const first = Array.from({ length: Math.min(width, count) }, (_, index) => index);
  if (count === width) return { inputs: first };
  if (!source) return count === width + 1 ? { inputs: first, label: width } : undefined;
  const { positions, label, labels } = source;
  if (count === source.width) return { inputs: positions, label };
  if (label === undefined) return undefined;

  const withoutLabel = { inputs: positions.map((position) => (position > label ? position - 1 : position)) };
  if (count !== width + 1) return count === source.width - 1 ? withoutLabel : undefined;
  const at = positions.filter((position) => position < label).length;
  const withoutIds = { inputs: first.map((index) => (index >= at ? index + 1 : index)), label: at };
  if (count !== source.width - 1) return withoutIds;
  if (!labels) return undefined;
  const isLabel = (cell: string): boolean =>
    labels.includes(cell) || findAcrossTypes(Number(cell || 'NaN'), labels) >= 0;
  return [...new Set(cellsOf(at))].every(isLabel) ? withoutIds : withoutLabel;
}

export function wrongWidth(preparation: Preparation, found: number, place: Provenance): InputError {
  const [width, { source }] = [inputWidth(preparation), preparation];
  const whole = place.source && source ? `, or ${source.width} as in its training file` : '';
  return errorInData(place, `the model expects ${counted(width, 'feature column')}${whole}, but found ${found}.`);
}
