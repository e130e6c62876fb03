import { dataError } from '../../base/errors.ts';
import { counted, describeValue } from '../../base/messages.ts';
import { parsePlainNumber } from '../cells/plain.ts';
import type { FileBytes } from '../formats/options.ts';

/** How a publisher's table becomes rows of numbers. A row with `?` in a column that is used is left out. */
export interface Recipe {
  /** How many cells a line has. Blanks, commas and colons part them. */
  readonly cells: number;
  readonly header?: true;
  readonly features: readonly Feature[];
  readonly labelColumn: number;
  /** The label for each class. The rows of a class that has `null` are left out. */
  readonly labels: Readonly<Record<string, number | null>>;
}

export interface Feature {
  readonly name: string;
  /** From 1. */
  readonly column: number;
  /** NaN for a cell that does not belong in the column. */
  value(cell: string): number;
}

/** Labels that are numbers match however they are written. */
const plain = (cell: string): string => (Number.isNaN(parsePlainNumber(cell)) ? cell : String(Number(cell)));

const words = (text: string): string[] => text.split(' ');

/** `x1 x2 …` */
export const numbered = (prefix: string, count: number): string =>
  Array.from({ length: count }, (_, k) => `${prefix}${k + 1}`).join(' ');

/** Number columns that stand side by side, from `column` on. */
export const numbers = (column: number, names: string): Feature[] =>
  words(names).map((name, k) => ({ name, column: column + k, value: parsePlainNumber }));

/** Columns whose values are coded 0, 1, … in the order given. */
export function coded(column: number, names: string, values: string): Feature[] {
  const codes = new Map(words(values).map((value, code) => [value, code]));
  return words(names).map((name, k) => ({ name, column: column + k, value: (cell) => codes.get(cell) ?? Number.NaN }));
}

/** A 0-or-1 feature for each value, named by the value unless there are `suffixes`. */
export function oneHot(column: number, name: string, values: string, suffixes: string = values): Feature[] {
  const all = words(values);
  return words(suffixes).map((suffix, k) => ({
    name: `${name}_${suffix}`,
    column,
    value: (cell) => (all.includes(cell) ? +(cell === all[k]) : Number.NaN),
  }));
}

/** A feature for each letter of a word. */
export const letters = (column: number, names: string, alphabet: string): Feature[] =>
  coded(column, names, alphabet).map(({ name, value }, k) => ({ name, column, value: (cell) => value(cell[k]) }));

/** Each row is its features, then its label. */
export function buildRows(recipe: Recipe, { source, bytes }: FileBytes): number[][] {
  const labels = new Map(Object.entries(recipe.labels));
  const rows: number[][] = [];
  for (const [index, line] of new TextDecoder().decode(bytes).split('\n').entries()) {
    const cells = line.split(/[\s,:]+/).filter(Boolean);
    if (cells.length === 0 || (recipe.header && index === 0)) continue;
    const place = `${source}, line ${index + 1}`;
    if (cells.length !== recipe.cells) {
      throw dataError(`${place}: expected ${counted(recipe.cells, 'cell')} but found ${cells.length}.`);
    }
    const refuse = (column: number): never => {
      throw dataError(`${place}, column ${column}: did not expect ${describeValue(cells[column - 1])}.`);
    };
    const label = labels.get(plain(cells[recipe.labelColumn - 1]));
    if (label === undefined) return refuse(recipe.labelColumn);
    if (label === null || recipe.features.some(({ column }) => cells[column - 1] === '?')) continue;
    const values = recipe.features.map(({ column, value }) => value(cells[column - 1]));
    const fault = values.findIndex((value) => !Number.isFinite(value));
    if (fault >= 0) refuse(recipe.features[fault].column);
    rows.push([...values, label]);
  }
  return rows;
}

export function toCsv({ features }: Recipe, rows: readonly number[][]): string {
  return [[...features.map(({ name }) => name), 'label'], ...rows].map((row) => `${row.join(',')}\n`).join('');
}

export function toLibsvm(rows: readonly number[][]): string {
  const entries = (row: number[]): string[] =>
    row.slice(0, -1).flatMap((value, j) => (value ? `${j + 1}:${value}` : []));
  return rows.map((row) => `${[row.at(-1), ...entries(row)].join(' ')}\n`).join('');
}
