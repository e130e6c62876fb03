import { errorInData, errorInRow } from '../../base/errors.ts';
import type { Provenance } from '../../base/messages.ts';
import { counted, describeColumn, describeValue } from '../../base/messages.ts';
import type { Table } from '../table.ts';
import { Fields } from './fields.ts';

export const isList = (value: unknown): value is ArrayLike<unknown> =>
  Array.isArray(value) || ArrayBuffer.isView(value);

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !isList(value);

/** The columns are the keys of all the records, in order of first appearance. */
export function tableOfRecords(records: readonly unknown[], place: Provenance = {}): Table {
  const fields = new Fields(records.length, place);
  for (let row = 0; row < records.length; row++) {
    const record = records[row];
    if (!isRecord(record))
      throw errorInRow(place, row, `expected a record, such as {"age": 52}, but found ${describeValue(record)}.`);
    for (const key of Object.keys(record)) fields.put(fields.field(key), row, record[key]);
  }
  return Object.assign(fields.table(), { ofRecords: true });
}

export function tableOfColumns(columns: readonly [string, ArrayLike<unknown>][], place: Provenance = {}): Table {
  const rows = columns[0]?.[1].length ?? 0;
  const fields = new Fields(rows, place);
  for (const [key, values] of columns) {
    const field = fields.field(key);
    if (values.length !== rows) {
      const problem = `${describeColumn(field.name)} has ${counted(values.length, 'value')}, but the first has ${rows}.`;
      throw errorInData(place, problem);
    }
    for (let row = 0; row < rows; row++) fields.put(field, row, values[row]);
  }
  return fields.table();
}
