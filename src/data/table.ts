import { positionalName } from '../base/messages.ts';
import type { DenseMatrix, Shape } from './types.ts';

interface ColumnBase {
  /** From the header or the records' keys, else `column 3`. */
  readonly name: string;
  /** Its place among all the columns of its source, from 0. */
  readonly position: number;
}

export interface NumberFormat {
  readonly decimal?: DecimalMark;
  /** What follows each number, such as `kg`. */
  readonly unit?: string;
}

export type DecimalMark = '.' | ',';

/** Whether 03/04/2024 starts with its day or with its month. */
export type DateOrder = 'day-first' | 'month-first';

export interface NumberColumn extends ColumnBase {
  readonly kind: 'number';
  /** NaN is a missing value. */
  readonly values: Float64Array;
  /** The cells as written, kept where they may be codes such as "01". */
  readonly spellings?: readonly string[];
  /** How its cells were written, where that could be otherwise. It then has `spellings`. */
  readonly format?: NumberFormat;
}

export interface TextColumn extends ColumnBase {
  readonly kind: 'text';
  readonly categories: readonly string[];
  /** Each row's index into `categories`; -1 is a missing value. */
  readonly codes: Int32Array;
  /** Why it cannot be trained on, such as a stray word among numbers. A model that knows it as text can still use it. */
  readonly fault?: string;
  /** What its cells are, if not categories. */
  readonly holds?: 'words' | 'dates';
  /** For dates that do not start with the year. */
  readonly dateOrder?: DateOrder;
  /** Whether its dates are a workbook's, which are numbers too. */
  readonly hasSerials?: boolean;
}

export type Column = NumberColumn | TextColumn;

/** Named columns of numbers or text. */
export interface Table {
  readonly columns: readonly Column[];
  readonly shape: Shape;
  /** False when the source had no header, so that columns are matched by position. */
  readonly named: boolean;
  /** Whether its rows were records, in which a key that is left out is a missing value. */
  readonly ofRecords?: boolean;
  /** For records: by position, why a column is no feature. */
  readonly leftOut?: Readonly<Record<number, string>>;
  /** The keys of records that are features, whatever they look like. */
  readonly kept?: readonly string[];
  /** Present when a file reader chose the features. */
  readonly setAside?: SetAside;
}

/** The columns of a file that are not features. A model may still need one: a file to predict on often has no label. */
export interface SetAside {
  readonly columns: readonly Column[];
  /** The label column's `position`. */
  readonly label?: number;
  /** Whether the reader had to guess the label. */
  readonly guessed: boolean;
}

export function isTable(x: object): x is Table {
  return Array.isArray((x as Table).columns);
}

/** Every column of the table's source, in its order. */
export function allColumns(table: Table): readonly Column[] {
  if (!table.setAside) return table.columns;
  return [...table.columns, ...table.setAside.columns].sort((a, b) => a.position - b.position);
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

/** A cell as text, or `null` when it is missing. */
export function cellText(column: Column, row: number): string | null {
  if (column.kind === 'text') return column.codes[row] < 0 ? null : column.categories[column.codes[row]];
  return Number.isNaN(column.values[row]) ? null : (column.spellings?.[row] ?? String(column.values[row]));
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
      ? { ...column, codes: gather(column.codes, rows, new Int32Array(rows.length)) }
      : {
          ...column,
          values: gather(column.values, rows, new Float64Array(rows.length)),
          spellings: column.spellings && gather(column.spellings, rows, new Array<string>(rows.length)),
        };
  return {
    ...table,
    columns: table.columns.map(select),
    shape: [rows.length, table.columns.length],
    setAside: table.setAside && { ...table.setAside, columns: table.setAside.columns.map(select) },
  };
}

export function columnsOf({ data, shape: [rows, width] }: DenseMatrix): Column[] {
  return Array.from({ length: width }, (_, position) => {
    const values = new Float64Array(rows);
    for (let row = 0; row < rows; row++) values[row] = data[row * width + position];
    return { kind: 'number', name: positionalName(position), position, values };
  });
}

/** Any column as text. */
export function spelledOut(column: Column): TextColumn {
  if (column.kind === 'text') return column;
  return textColumn(
    column.name,
    column.position,
    Array.from(column.values, (_, row) => cellText(column, row)),
  );
}

/** Numbers or codes, equal where the cells are. */
export const cellsOf = (column: Column): Float64Array | Int32Array =>
  column.kind === 'number' ? column.values : column.codes;

/** How many rows each category stands for. A whole weight is as many rows, and any other above 0 is one. */
export function categoryCounts(
  { categories, codes }: TextColumn,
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
