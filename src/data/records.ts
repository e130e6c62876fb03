import { isTexts } from '../base/checks.ts';
import { dataError, optionError } from '../base/errors.ts';
import { checkCells } from '../base/limits.ts';
import { describeColumn, describeValue, listed } from '../base/messages.ts';
import { checkDateOrder } from './cells/dates.ts';
import { withKind } from './cells/kinds.ts';
import { isMissingNumber, isMostlyNumbers, parsePlainNumber } from './cells/plain.ts';
import { asQuantities } from './cells/quantities.ts';
import type { DateOrder } from './table.ts';
import { type Column, spelledOut, type Table, textColumn } from './table.ts';
import type { DataRecord } from './types.ts';

/** What the columns of records hold, where that is not to be detected. */
export interface ColumnKinds {
  /** The keys of free text, of dates, and of categories. */
  readonly words?: readonly string[];
  readonly dates?: readonly string[];
  readonly text?: readonly string[];
  /** The keys to use although they look like ids, groups or copies of the label. */
  readonly keep?: readonly string[];
  /** For dates such as 03/04/2024, where none of them tells. */
  readonly dateOrder?: DateOrder;
}

/** One text a row, as a column of words. It has no name, so it serves any model of one column. */
export function tableFromTexts(texts: readonly unknown[]): Table {
  const odd = texts.findIndex((text) => typeof text !== 'string' && text != null);
  if (odd >= 0)
    throw dataError(`x, row ${odd + 1}: expected a text, as in row 1, but found ${describeValue(texts[odd])}.`);
  const column = textColumn(
    'text',
    0,
    texts.map((text) => (text as string | null) || null),
  );
  return { columns: [{ ...column, holds: 'words' }], shape: [texts.length, 1], named: false };
}

/** The columns are the keys of all the records, in order of first appearance. */
export function tableFromRecords(records: readonly DataRecord[], notices: string[], kinds: ColumnKinds): Table {
  const names = new Set<string>();
  for (let row = 0; row < records.length; row++) {
    const record = records[row];
    if (typeof record !== 'object' || record === null || Array.isArray(record) || ArrayBuffer.isView(record)) {
      throw dataError(`x, row ${row + 1}: expected a record, as in row 1, but found ${describeValue(record)}.`);
    }
    for (const name of Object.keys(record)) names.add(name);
  }
  checkCells(records.length, names.size);
  const { words = [], dates = [], text = [], keep = [], dateOrder } = kinds;
  checkDateOrder(dateOrder);
  if (![words, dates, text, keep].every(isTexts))
    throw optionError('`words`, `dates`, `text` and `keep` are lists of keys.');
  const unknown = [words, dates, text, keep].flat().find((name) => !names.has(name));
  if (unknown !== undefined) throw dataError(`No record has the key ${describeValue(unknown)}.`);
  const columns = [...names].map((name, position): Column => {
    const column = columnFromRecords(records, name, position);
    if (text.includes(name)) return { ...spelledOut(column), fault: undefined };
    const given = { isAlone: names.size === 1, words: words.includes(name), dates: dates.includes(name), dateOrder };
    if (given.words || given.dates) return withKind(spelledOut(column), {}, given);
    return column.kind === 'number' ? column : (asQuantities(column, '.', {}) ?? withKind(column, {}, given));
  });
  const parsed = columns.filter((column) => column.kind === 'number' && column.spellings);
  if (parsed.length > 0) {
    notices.push(`Read the numbers in the strings of ${listed(parsed.map(({ name }) => describeColumn(name)))}.`);
  }
  return { columns, shape: [records.length, columns.length], named: true, ofRecords: true, kept: [...keep, ...text] };
}

function columnFromRecords(records: readonly DataRecord[], name: string, position: number): Column {
  const cells = records.map((record): unknown => {
    const cell = Object.hasOwn(record, name) ? record[name] : undefined;
    return cell instanceof Date ? cell.toJSON() : cell;
  });
  const values = new Float64Array(cells.length).fill(Number.NaN);
  let numbers = 0;
  let spelled = false;
  const wordRows: number[] = [];
  for (let row = 0; row < cells.length; row++) {
    const cell = cells[row];
    if (isAbsent(cell)) continue;
    const value =
      typeof cell === 'number' ? cell : typeof cell === 'string' ? parsePlainNumber(cell.trim()) : undefined;
    if (value !== undefined && Number.isFinite(value)) {
      values[row] = value;
      numbers++;
      spelled ||= typeof cell === 'string';
    } else if (typeof cell !== 'string' || !isMissingNumber(cell.trim())) wordRows.push(row);
  }
  if (wordRows.length === 0 && (numbers > 0 || cells.every(isAbsent))) {
    return { kind: 'number', name, position, values, spellings: spelled ? cells.map(String) : undefined };
  }
  const texts = cells.map((cell) => (isAbsent(cell) ? null : String(cell)));
  const column = textColumn(name, position, texts);
  const unusable = wordRows.find((row) => typeof cells[row] !== 'string' && typeof cells[row] !== 'boolean');
  const faultRow = unusable ?? (isMostlyNumbers(numbers, wordRows.length) ? wordRows[0] : undefined);
  if (faultRow === undefined) return column;
  const expected = unusable === undefined ? 'a number' : 'a finite number, text, a boolean or a date';
  const fault =
    `x, row ${faultRow + 1}, ${describeColumn(name)}: expected ${expected} but found ` +
    `${describeValue(cells[faultRow])}. Correct it, or write null for a missing value.`;
  return { ...column, fault };
}

function isAbsent(cell: unknown): boolean {
  return cell === null || cell === undefined || cell === '' || Number.isNaN(cell);
}
