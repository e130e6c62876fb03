import type { ColumnData, ColumnMetaData, FileMetaData, SchemaTree } from 'hyparquet';
import { parquetMetadata, parquetRead, parquetSchema } from 'hyparquet';
import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import { compressors } from 'hyparquet-compressors';
import { isIndex } from '../../base/checks.ts';
import { dataError, InputError, limitError } from '../../base/errors.ts';
import { checkTableSize, MAX_BYTES } from '../../base/limits.ts';
import { asWritten, clockText, markUnreadable, pandasIndex, withIndex } from '../sources/arrow.ts';
import { type Field, Fields } from '../sources/fields.ts';
import type { Source } from '../sources/source.ts';
import type { FileBytes } from './options.ts';

/** Refuses a file by the sizes that it states, before anything is unpacked. */
function checkSize({ num_rows: rows, row_groups: groups, schema }: FileMetaData, source: string): void {
  const chunks = groups.flatMap(({ columns }) => columns.map(({ meta_data: chunk }) => chunk));
  const total = (size: 'num_values' | 'total_uncompressed_size'): number =>
    chunks.reduce((all, chunk) => all + Number(chunk?.[size]), 0);
  const grouped = groups.reduce((all, group) => all + Number(group.num_rows), 0);
  if (grouped !== Number(rows) || !(total('num_values') >= grouped)) throw new Error('Its counts of rows differ.');
  checkTableSize(source, grouped, schema.length - 1, total('num_values'));
  if (total('total_uncompressed_size') > MAX_BYTES)
    throw limitError(`${source} unpacks to more than the limit of 2 GB. Use fewer rows.`);
}

/** The reader trusts a page's header, and would loop for ever on some damaged ones. The fields are numbered as in parquet.thrift. */
function checkPages(bytes: Uint8Array, chunk: ColumnMetaData): void {
  const start = Number(chunk.dictionary_page_offset || chunk.data_page_offset);
  const reader = {
    view: new DataView(bytes.buffer, bytes.byteOffset + start, Number(chunk.total_compressed_size)),
    offset: 0,
  };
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

const leavesOf = (tree: SchemaTree): SchemaTree[] =>
  tree.children.length > 0 ? tree.children.flatMap(leavesOf) : [tree];

function converterOf(tree: SchemaTree): Field['convert'] {
  const { logical_type: logical, converted_type: converted = '' } = tree.element;
  const unit = logical?.type === 'TIME' ? logical.unit : /^TIME_(.*)/.exec(converted)?.[1];
  if (unit) return (time) => clockText(Number(time) / (unit === 'MILLIS' ? 1 : unit === 'MICROS' ? 1e3 : 1e6));
  const types = leavesOf(tree).map(({ element }) => element.type);
  return types.includes('FLOAT') && !types.includes('DOUBLE') ? asWritten : undefined;
}

/** One column of one group of rows is unpacked at a time, so that little more than the table is ever held. */
export async function parseParquet({ source, bytes }: FileBytes): Promise<Source> {
  const slice = (start: number, end?: number): ArrayBuffer => new Uint8Array(bytes.subarray(start, end)).buffer;
  const file = { byteLength: bytes.length, slice };
  try {
    const footer = new DataView(slice(-8)).getUint32(0, true) + 8;
    const metadata = parquetMetadata(slice(-footer));
    checkSize(metadata, source);
    for (const { columns } of metadata.row_groups)
      for (const column of columns) checkPages(bytes, column.meta_data as ColumnMetaData);
    const fields = new Fields(Number(metadata.num_rows), { source }, true);
    for (const tree of parquetSchema(metadata).children) {
      const field = fields.field(tree.element.name);
      field.convert = converterOf(tree);
      const odd = leavesOf(tree).find(({ element }) => ['INTERVAL', 'BSON'].includes(element.converted_type ?? ''));
      if (odd) markUnreadable(field, odd.element.converted_type === 'BSON' ? 'BSON' : 'intervals', { source });
      let rowStart = 0;
      for (const group of odd ? [] : metadata.row_groups) {
        const [rowEnd, chunks]: [number, ColumnData[]] = [rowStart + Number(group.num_rows), []];
        await parquetRead({
          file,
          metadata,
          compressors,
          columns: [field.name],
          rowStart,
          rowEnd,
          onChunk: (chunk) => chunks.push(chunk),
        });
        for (const { columnData, rowStart: first } of chunks)
          for (let at = 0; at < Math.min(columnData.length, rowEnd - first); at++)
            fields.put(field, first + at, columnData[at]);
        if (chunks.reduce((rows, { columnData }) => rows + columnData.length, rowStart) < rowEnd)
          throw new Error('A column ends early.');
        rowStart = rowEnd;
        // Lets a signal be heard.
        if (group.num_rows > 10_000) await new Promise((resolve) => setTimeout(resolve));
      }
    }
    const index = pandasIndex(metadata.key_value_metadata?.find(({ key }) => key === 'pandas')?.value);
    return { source, x: withIndex(fields.table(), index), notices: [] };
  } catch (cause) {
    if (cause instanceof InputError) throw cause;
    throw dataError(`${source} is a cut-off, damaged or encrypted Parquet file. Save or download it again.`, { cause });
  }
}
