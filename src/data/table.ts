import { positionalName } from '../base/messages.ts';
import { pick } from '../base/vectors.ts';
import type { DateOrder, NumberFormat, Schema } from './schema/schema.ts';
import type { DenseMatrix, Shape } from './types.ts';

interface ColumnBase {
  /** From the header or the records' keys, else `column 3`. */
  readonly name: string;
  /** Its place among all the columns of its source, from 0. */
  readonly position: number;
  /** The type and the role that its source gives it. A workbook's dates are `serials`, since they are numbers too. */
  readonly declared?: 'strings' | 'categories' | 'booleans' | 'serials';
  /** Present where its cells were lists of strings. It has those whose own items hold what joins them. */
  readonly lists?: ReadonlyMap<string, readonly string[]>;
  readonly role?: 'label' | 'id' | 'ignored';
  /** Why its source could not read it. It is an error only if the column is used. */
  readonly fault?: string;
}

export interface Texts {
  readonly categories: readonly string[];
  /** Each row's index into `categories`, or -1. */
  readonly codes: Int32Array;
}

export interface NumberColumn extends ColumnBase {
  readonly kind: 'number';
  /** NaN is a missing value. */
  readonly values: Float64Array;
  /** The cells that are not plain numbers. They are NaN among `values` until a schema is applied, which sets `format`. */
  readonly texts?: Texts;
  /** A cell's decimals as written, where `String` would spell it otherwise or the point may mark thousands; else 0. */
  readonly decimals?: Uint8Array;
  readonly format?: NumberFormat;
}

export interface TextColumn extends ColumnBase, Texts {
  readonly kind: 'text';
  /** What its cells are, if not categories. */
  readonly holds?: 'words' | 'dates';
  /** For dates that do not start with the year. */
  readonly dateOrder?: DateOrder;
}

export type Column = NumberColumn | TextColumn;

/** Named columns: those of a source as they stand in it or, once there is a `schema`, the features as it reads them. */
export interface Table {
  readonly columns: readonly Column[];
  readonly shape: Shape;
  /** False when the source had no header, so that columns are matched by position. */
  readonly named: boolean;
  /** Whether its rows were records, in which a key that is left out is a missing value. */
  readonly ofRecords?: boolean;
  /** Whether its cells are parted by something else than commas, which may then be decimal marks. */
  readonly separator?: string;
  readonly schema?: Schema;
  /** The source's other columns. A model may still need one: a file to predict on often has no label. */
  readonly setAside?: readonly Column[];
}

export function isTable(x: object): x is Table {
  return Array.isArray((x as Table).columns);
}

/** Every column of the table's source, in its order. */
export function allColumns(table: Table): readonly Column[] {
  if (!table.setAside) return table.columns;
  return [...table.columns, ...table.setAside].sort((a, b) => a.position - b.position);
}

/** `null` is a missing value. */
export function textColumn(name: string, position: number, cells: readonly (string | null)[]): TextColumn {
  const codeOf = new Map<string, number>();
  const codes = new Int32Array(cells.length).fill(-1);
  for (let row = 0; row < cells.length; row++) {
    const cell = cells[row];
    if (cell === null) continue;
    const code = codeOf.get(cell) ?? codeOf.size;
    if (code === codeOf.size) codeOf.set(cell, code);
    codes[row] = code;
  }
  return { kind: 'text', name, position, categories: [...codeOf.keys()], codes };
}

/** The cells that are not plain numbers. */
export const textsOf = (column: Column): Texts | undefined => (column.kind === 'text' ? column : column.texts);

/** A cell as it was written, or `null` when it is missing. */
export function cellText(column: Column, row: number): string | null {
  const texts = textsOf(column);
  if (texts && texts.codes[row] >= 0) return texts.categories[texts.codes[row]];
  if (column.kind === 'text' || Number.isNaN(column.values[row])) return null;
  return column.decimals?.[row] ? column.values[row].toFixed(column.decimals[row]) : String(column.values[row]);
}

/** Fills `target` with the chosen items of `source`. */
export function gather<Item, Target extends { [index: number]: Item }>(
  source: ArrayLike<Item>,
  rows: ArrayLike<number>,
  target: Target,
): Target {
  for (let i = 0; i < rows.length; i++) target[i] = source[rows[i]];
  return target;
}

export function selectTableRows(table: Table, rows: ArrayLike<number>): Table {
  const select = (column: Column): Column =>
    column.kind === 'text'
      ? { ...column, codes: pick(column.codes, rows) }
      : {
          ...column,
          values: pick(column.values, rows),
          texts: column.texts && { ...column.texts, codes: pick(column.texts.codes, rows) },
          decimals: column.decimals && gather(column.decimals, rows, new Uint8Array(rows.length)),
        };
  const columns = table.columns.map(select);
  return { ...table, columns, shape: [rows.length, columns.length], setAside: table.setAside?.map(select) };
}

export function columnsOf({ data, shape: [rows, width] }: DenseMatrix): Column[] {
  return Array.from({ length: width }, (_, position) => {
    const values = new Float64Array(rows);
    for (let row = 0; row < rows; row++) values[row] = data[row * width + position];
    return { kind: 'number', name: positionalName(position), position, values };
  });
}

/** The schema of columns that are features as they stand. */
export const ownSchema = (columns: readonly Column[]): Schema =>
  columns.map((column) => {
    const kind = column.kind === 'number' ? 'number' : column.holds === 'dates' ? 'date' : (column.holds ?? 'category');
    return { name: column.name, kind, role: 'feature', reason: 'is given as such' };
  });

export const unnamedTable = (columns: readonly Column[], rows: number): Table => ({
  columns,
  shape: [rows, columns.length],
  named: false,
  schema: ownSchema(columns),
});

/** Any column as text. */
export function spelledOut(column: Column): TextColumn {
  if (column.kind === 'text') return column;
  const cells = Array.from(column.values, (_, row) => cellText(column, row));
  return { ...textColumn(column.name, column.position, cells), declared: column.declared };
}

/** Numbers or codes, equal where the cells are. */
export const cellsOf = (column: Column): Float64Array | Int32Array =>
  column.kind === 'number' ? column.values : column.codes;

/** How many different values a column has, counted no further than `most`. */
export function distinctCount(column: Column, most = Number.POSITIVE_INFINITY): number {
  if (column.kind === 'text') return Math.min(column.categories.length, most);
  const seen = new Set<number>();
  for (let row = 0; row < column.values.length && seen.size < most; row++)
    if (!Number.isNaN(column.values[row])) seen.add(column.values[row]);
  return seen.size;
}

export const isEmpty = (column: Column): boolean =>
  distinctCount(column, 1) === 0 && !textsOf(column)?.categories.length;

/** How many rows each category stands for. A whole weight is as many rows, and any other above 0 is one. */
export function categoryCounts(
  { categories, codes }: Texts,
  weights?: Float64Array,
): { counts: Float64Array; gaps: number } {
  const counts = new Float64Array(categories.length);
  let gaps = 0;
  for (let row = 0; row < codes.length; row++) {
    const rows = !weights ? 1 : Number.isInteger(weights[row]) ? weights[row] : 1;
    if (codes[row] < 0) gaps += rows;
    else counts[codes[row]] += rows;
  }
  return { counts, gaps };
}
