import { type ColumnMetaData, type FileMetaData, parquetMetadata, parquetReadObjects } from 'hyparquet';
import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import { compressors } from 'hyparquet-compressors';
import { isIndex } from '../../base/checks.ts';
import { dataError, InputError, limitError } from '../../base/errors.ts';
import { interruptibly } from '../../base/interruptible.ts';
import { checkTableSize, MAX_TEXT_BYTES } from '../../base/limits.ts';
import { tableOfRecords } from './nested-records.ts';
import type { FileBytes, ParseOptions } from './options.ts';
import type { TableSource } from './source.ts';

/** Refuses a file by the sizes that it states, before anything is unpacked. */
function checkSize({ num_rows: rows, row_groups: groups, schema }: FileMetaData, source: string): void {
  const chunks = groups.flatMap(({ columns }) => columns.map(({ meta_data: chunk }) => chunk));
  const total = (size: 'num_values' | 'total_uncompressed_size'): number =>
    chunks.reduce((all, chunk) => all + Number(chunk?.[size]), 0);
  const grouped = groups.reduce((all, group) => all + Number(group.num_rows), 0);
  if (grouped !== Number(rows) || !(total('num_values') >= grouped)) throw new Error('Its counts of rows differ.');
  checkTableSize(source, grouped, schema.length - 1, total('num_values'));
  if (total('total_uncompressed_size') > 4 * MAX_TEXT_BYTES)
    throw limitError(`${source} unpacks to more than the limit of 1 GB for Parquet. Use fewer rows.`);
}

/** The reader trusts a page's header, and would loop for ever on some damaged ones. The fields are numbered as in parquet.thrift. */
function checkPages(file: ArrayBuffer, chunk: ColumnMetaData): void {
  const start = Number(chunk.dictionary_page_offset || chunk.data_page_offset);
  const reader = { view: new DataView(file, start, Number(chunk.total_compressed_size)), offset: 0 };
  let left = Number(chunk.num_values);
  while (left > 0) {
    const {
      field_2: unpacked,
      field_3: packed,
      field_5: plain,
      field_7: dictionary,
      field_8: second,
    } = deserializeTCompactProtocol(reader);
    const { field_1: values } = plain ?? second ?? dictionary;
    const isSound =
      [unpacked, packed].every((size) =>
        isIndex(size, Number(chunk.total_uncompressed_size + chunk.total_compressed_size) + 1),
      ) &&
      isIndex(values, (dictionary ? unpacked : left) + 1) &&
      (!second ||
        ([second.field_2, second.field_3].every((count) => isIndex(count, values + 1)) &&
          [second.field_5, second.field_6].every((size) => isIndex(size, packed + 1))));
    if (!isSound) throw new Error('A page has a damaged header.');
    if (!dictionary) left -= values;
    reader.offset += packed;
  }
}

/** The shortest decimal that single precision stores so, which is what a CSV of the same table holds. */
function asWritten(value: number): number {
  for (let digits = 6; digits < 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return short;
  }
  return Number(value.toPrecision(9));
}

export async function parseParquet({ source, bytes }: FileBytes, options: ParseOptions): Promise<TableSource> {
  const file = bytes.slice().buffer;
  const records: Record<string, unknown>[] = [];
  try {
    const metadata = parquetMetadata(file);
    checkSize(metadata, source);
    const singles = metadata.schema.filter(({ type }) => type === 'FLOAT').map(({ name }) => name);
    const decimals = metadata.schema.filter(({ converted_type: type }) => type === 'DECIMAL').map(({ name }) => name);
    for (const group of metadata.row_groups) {
      const rowStart = records.length;
      for (const column of group.columns) checkPages(file, column.meta_data as ColumnMetaData);
      for (const record of await parquetReadObjects({
        file,
        metadata,
        compressors,
        rowStart,
        rowEnd: rowStart + Number(group.num_rows),
      })) {
        for (const name of singles) if (typeof record[name] === 'number') record[name] = asWritten(record[name]);
        for (const name of decimals)
          if (typeof record[name] === 'number') record[name] = Number(record[name].toPrecision(15));
        records.push(record);
      }
      // Lets a signal be heard.
      await new Promise((resolve) => setTimeout(resolve));
    }
  } catch (cause) {
    if (cause instanceof InputError) throw cause;
    throw dataError(`${source} is a cut-off, damaged or encrypted Parquet file. Save or download it again.`, { cause });
  }
  return interruptibly(bytes.length, () => tableOfRecords(records, { source }, options));
}
