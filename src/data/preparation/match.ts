import { errorInData, type InputError } from '../../base/errors.ts';
import { counted, describeValue, listed, type Provenance } from '../../base/messages.ts';
import { looseName, parsePlainNumber } from '../cells/plain.ts';
import type { Schema } from '../schema/schema.ts';
import { inputsOf, isInput, isLabelGuessed } from '../schema/schema.ts';
import type { Sheet } from '../schema/typing.ts';
import { asText, typed } from '../schema/typing.ts';
import type { Column, Table, TextColumn } from '../table.ts';
import { allColumns, spelledOut } from '../table.ts';
import { checkKeys } from './keys.ts';
import type { Preparation } from './shape.ts';
import { inputWidth } from './shape.ts';

/** A model's inputs, in its order, and the label. */
interface Match<Item> {
  readonly inputs: readonly Item[];
  readonly label?: Item;
}

/** The table's columns that are the model's inputs, in the model's order, each read as its schema says. */
export function matchColumns(preparation: Preparation, x: Table, place: Provenance): readonly Column[] {
  const [sheet, all] = [(place as Sheet).x === x ? (place as Sheet) : { ...place, x }, allColumns(x)];
  const fits = !(preparation.names && x.named) && x.columns.length === preparation.width;
  // Training from a bare matrix says nothing of where a label stands, so the reader's guess holds.
  const isSettled = fits && !(isLabelGuessed(x.schema) && hasOthers(preparation) && matchPositions(preparation, all));
  const { inputs } = isSettled
    ? { inputs: x.columns }
    : matchTable(preparation, all === x.columns ? sheet : { ...sheet, x: { ...x, columns: all } });
  return typedInputs(preparation, inputs, sheet, true);
}

/** With `keepsNumbers`, plain numbers are not spelt for an encoder of text, which can then tell that 3 may have been 3.0. */
export function typedInputs(
  { schema }: Preparation,
  columns: readonly Column[],
  sheet: Sheet,
  keepsNumbers = false,
): Column[] {
  const entries = schema && inputsOf(schema);
  return columns.map((column, at) => {
    const entry = entries?.[at];
    const isPlain = column.kind === 'number' && !column.texts && !column.fault;
    if (keepsNumbers && isPlain && entry?.kind === 'category' && !entry.isBoolean) return column;
    return typed(column, entry ?? { kind: 'number' }, sheet);
  });
}

/** The column of a group whose values a model may learn something of, in the training table or in another. */
export function groupColumnOf(schema: Schema | undefined, x: Table): TextColumn | undefined {
  const [entry, all] = [schema?.find(({ hasOffsets }) => hasOffsets), allColumns(x)];
  const column =
    entry &&
    all[
      findNames(
        [entry.name],
        all.map(({ name }) => name),
      )[0]
    ];
  return column && asText(column, { kind: 'category' });
}

/** `filled` are the columns that are not blank, `free` those of them that have no role yet, and `label` one that is named like it. */
export function matchTable(
  preparation: Preparation,
  sheet: Sheet,
  known: { filled?: Column[]; free?: Column[]; label?: Column } = {},
): Match<Column> {
  const [{ names, width }, { columns, named, ofRecords, shape }] = [preparation, sheet.x];
  const { filled = columns, free = filled, label } = known;
  if (names && named) {
    if (!label && columns.length === width && names.every((name, at) => name === columns[at]?.name))
      return { inputs: columns };
    const found = columns.map(({ name }) => name);
    const indices = findNames(names, found);
    if (!ofRecords) checkFound(names, indices, found, sheet);
    const values = new Float64Array(shape[0]).fill(Number.NaN);
    const inputs = indices.map(
      (index, at): Column =>
        columns[index] ?? { kind: 'number', name: names[at], position: columns.length + at, values },
    );
    if (ofRecords) checkKeys(preparation, sheet, inputs);
    return { inputs, label: label && inputs.includes(label) ? undefined : label };
  }
  const rest = free.filter((column) => column !== label);
  if (rest.length === width && rest.length < filled.length) return { inputs: rest, label };
  // An empty column may be padding, or a feature that is missing in every row.
  const layouts = [columns.slice(0, columns.indexOf(filled.at(-1) as Column) + 1), columns, filled];
  const complete = layouts.findLast(({ length }) => length === fullWidth(preparation));
  const match = (complete ? [complete] : layouts).map((layout) => matchPositions(preparation, layout)).find(Boolean);
  if (match) return match;
  throw wrongWidth(preparation, filled.length, sheet);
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
  const offered = uniqueAmong(found, (index) => !taken.has(index));
  const sought = uniqueAmong(wanted, (at) => indices[at] < 0);
  return indices.map((index, at) =>
    index < 0 && sought.get(looseName(wanted[at])) === at ? (offered.get(looseName(wanted[at])) ?? -1) : index,
  );
}

function checkFound(wanted: readonly string[], indices: number[], found: readonly string[], place: Provenance): void {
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

const hasOthers = ({ schema = [], width }: Preparation): boolean => schema.length > width;

/** How many columns the training table had, with its label. */
export const fullWidth = (preparation: Preparation): number =>
  hasOthers(preparation) ? (preparation.schema as Schema).length : preparation.width + 1;

/** Lines unnamed columns up with the training table, which they may repeat without its label or its ids. */
export function matchPositions<Item extends Column | number>(
  preparation: Preparation,
  items: readonly Item[],
): Match<Item> | undefined {
  const { width, schema = [], labelTexts } = preparation;
  if (items.length === width) return { inputs: items };
  if (!hasOthers(preparation))
    return items.length === width + 1 ? { inputs: items.slice(0, width), label: items[width] } : undefined;
  const layouts = [
    schema,
    schema.filter((entry) => isInput(entry) || entry.role === 'label'),
    schema.filter(({ role }) => role !== 'label'),
  ];
  const [first, second] = layouts
    .filter(({ length }) => length === items.length)
    .map((layout) => ({
      inputs: items.filter((_, at) => isInput(layout[at])),
      label: items[layout.findIndex(({ role }) => role === 'label')],
    }));
  if (!second || items.length === schema.length) return first;
  // With one id, only the cells tell a file without it from a file without the label.
  if (!labelTexts || typeof first.label === 'number') return undefined;
  const isLabel = (cell: string): boolean =>
    labelTexts.some((text) => text === cell || parsePlainNumber(text) === parsePlainNumber(cell));
  return spelledOut(first.label).categories.every(isLabel) ? first : second;
}

export function wrongWidth(preparation: Preparation, found: number, place: Provenance): InputError {
  const whole = place.source && hasOthers(preparation) ? `, or ${fullWidth(preparation)} as in its training file` : '';
  return errorInData(
    place,
    `the model expects ${counted(inputWidth(preparation), 'feature column')}${whole}, but found ${found}.`,
  );
}
