import { errorInData, type InputError } from '../../base/errors.ts';
import { counted, describeValue, listed, type Provenance } from '../../base/messages.ts';
import { findAcrossTypes } from '../classes.ts';
import { allColumns, type Column, cellText, type Table } from '../table.ts';
import type { Preparation } from './shape.ts';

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
    return matchNames(preparation.names, names, place).map((index) => all[index]);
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

/** Each wanted name's index. Names that differ only in case or outer blanks match when nothing matches exactly. */
export function matchNames(wanted: readonly string[], found: readonly string[], place: Provenance): number[] {
  const exact = new Map(found.map((name, index) => [name, index]));
  const indices = wanted.map((name) => exact.get(name) ?? -1);
  if (!indices.includes(-1)) return indices;
  const taken = new Set(indices);
  const loose = new Map(found.flatMap((name, index) => (taken.has(index) ? [] : [[looseName(name), index] as const])));
  const matched = indices.map((index, i) => (index >= 0 ? index : (loose.get(looseName(wanted[i])) ?? -1)));
  const missing = wanted.filter((_, i) => matched[i] < 0).map(describeValue);
  if (missing.length === 0) return matched;
  const problem =
    `the model needs the column${missing.length === 1 ? '' : 's'} ${listed(missing)}, ` +
    `but the data has ${listed(found.map(describeValue)) || 'none'}.`;
  throw errorInData(place, problem);
}

export function looseName(name: string): string {
  return name.trim().toLowerCase();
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

export function wrongWidth({ width, source }: Preparation, found: number, place: Provenance): InputError {
  const whole = place.source && source ? `, or ${source.width} as in its training file` : '';
  return errorInData(place, `the model expects ${counted(width, 'feature column')}${whole}, but found ${found}.`);
}
