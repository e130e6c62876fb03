import { dataError } from '../base/errors.ts';
import { checkCells } from '../base/limits.ts';
import { describeColumn, describeValue, listed } from '../base/messages.ts';
import { isMissingNumber, isMostlyNumbers, parsePlainNumber } from './cells.ts';
import { type Column, type Table, textColumn } from './table.ts';
import type { DataRecord } from './types.ts';

/** The columns are the keys of all the records, in order of first appearance. */
export function tableFromRecords(records: readonly DataRecord[], notices: string[]): Table {
  const names = new Set<string>();
  for (let row = 0; row < records.length; row++) {
    const record = records[row];
    if (typeof record !== 'object' || record === null || Array.isArray(record) || ArrayBuffer.isView(record)) {
      throw dataError(`x, row ${row + 1}: expected a record, as in row 1, but found ${describeValue(record)}.`);
    }
    for (const name of Object.keys(record)) names.add(name);
  }
  checkCells(records.length, names.size);
  const columns = [...names].map((name, position) => columnFromRecords(records, name, position));
  const parsed = columns.filter((column) => column.kind === 'number' && column.spellings);
  if (parsed.length > 0) {
    notices.push(`Read the numbers in the strings of ${listed(parsed.map(({ name }) => describeColumn(name)))}.`);
  }
  return { columns, shape: [records.length, columns.length], named: true };
}

function columnFromRecords(records: readonly DataRecord[], name: string, position: number): Column {
  const cells: unknown[] = records.map((record) => (Object.hasOwn(record, name) ? record[name] : undefined));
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
  const expected = unusable === undefined ? 'a number' : 'a finite number, text or a boolean';
  const fault =
    `x, row ${faultRow + 1}, ${describeColumn(name)}: expected ${expected} but found ` +
    `${describeValue(cells[faultRow])}. Correct it, or write null for a missing value.`;
  return { ...column, fault };
}

function isAbsent(cell: unknown): boolean {
  return cell === null || cell === undefined || cell === '' || Number.isNaN(cell);
}
