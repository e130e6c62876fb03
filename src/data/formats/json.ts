import { dataError, errorAtLine, limitError } from '../../base/errors.ts';
import { interruptibly } from '../../base/interruptible.ts';
import { checkTableSize } from '../../base/limits.ts';
import type { Provenance } from '../../base/messages.ts';
import { describeValue, listed } from '../../base/messages.ts';
import { tableOfLists, tableOfRecords } from './nested-records.ts';
import type { FileBytes, ParseOptions } from './options.ts';
import type { TableSource } from './source.ts';
import { countNewlines } from './split.ts';
import { decodeText, withoutComments } from './text.ts';

/** Parsed JSON takes far more of the heap than its text. */
const MOST_VALUES = 2 ** 24;
/** What `JSON.parse` refuses or rounds: Python's NaN and Infinity, and whole numbers of over 15 digits. */
const UNREADABLE = /(?<![\w.])(?:NaN|-?Infinity|-?\d{16,})(?=\s*[,\]}])/;
const STRING_OR_UNREADABLE = new RegExp(String.raw`"[^"\\]*(?:\\.[^"\\]*){0,99999}"|${UNREADABLE.source}`, 'g');

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function checkSize(text: string, source: string): void {
  let values = 0;
  for (const mark of text.length > MOST_VALUES ? ',[\n' : '') {
    for (let at = text.indexOf(mark); at >= 0; at = text.indexOf(mark, at + 1)) {
      if (++values > MOST_VALUES)
        throw limitError(
          `${source} has more than the limit of ${MOST_VALUES} values for JSON. Save it as CSV or Parquet.`,
        );
    }
  }
}

function parsed(text: string, source: string, firstLine: number): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    const { message } = cause as Error;
    // The engine's own message may quote the data.
    const position = message.includes('end of JSON') ? text.trimEnd().length : /at position (\d+)/.exec(message)?.[1];
    const problem = 'it is not valid JSON. Look for a missing or a spare comma, quote or bracket.';
    if (position === undefined && text.includes('\n'))
      throw dataError(`${source}: ${problem}`, { place: { file: source } });
    throw errorAtLine(source, firstLine + countNewlines(text.slice(0, Number(position))), problem);
  }
}

function startsWithValue(line: string): boolean {
  try {
    return typeof JSON.parse(line) === 'object';
  } catch {
    return false;
  }
}

/** pandas and R also save a table as its columns, each a list or a record by row name. */
function recordsOfColumns(columns: Record<string, unknown>): unknown[] | undefined {
  const all = Object.entries(columns) as [string, Record<string, unknown>][];
  if (all.length < 2 || !all.every(([, column]) => typeof column === 'object' && column !== null)) return undefined;
  const keys = Object.keys(all[0][1]);
  if (!keys.every((key) => /^\d+$/.test(key)) || all.some(([, column]) => Object.keys(column).length !== keys.length))
    return undefined;
  return keys.map((key) => Object.fromEntries(all.map(([name, column]) => [name, column[key]])));
}

function tableOfRows(rows: unknown[], place: Provenance & { source: string }, options: ParseOptions): TableSource {
  return (Array.isArray(rows[0]) ? tableOfLists : tableOfRecords)(rows, place, options);
}

function tableOfDocument(document: unknown, source: string, options: ParseOptions): TableSource {
  if (Array.isArray(document)) return tableOfRows(document, { source }, options);
  if (!isRecord(document))
    throw dataError(`${source} holds ${describeValue(document)}, but a table is a list of records.`);
  if (String(document.format).startsWith('marginkit-'))
    throw dataError(`${source} is a model or a result, not a table. Check the order of the arguments.`);
  const { columns, data } = document;
  if (Array.isArray(columns) && Array.isArray(data) && Array.isArray(data[0]))
    return tableOfLists(data, { source }, options, columns);
  const ofColumns = recordsOfColumns(document);
  if (ofColumns) return tableOfRecords(ofColumns, { source }, options);
  const lists = Object.keys(document).filter(
    (key) => Array.isArray(document[key]) && typeof document[key][0] === 'object',
  );
  const key = options.sheet === undefined ? lists[0] : lists.find((each) => each === options.sheet);
  if (options.sheet === undefined ? lists.length > 1 : key === undefined) {
    throw dataError(
      `${source} has these lists of rows: ${listed(lists.map(describeValue)) || 'none'}. Choose one with \`sheet\`.`,
    );
  }
  if (key !== undefined) return tableOfRows(document[key] as unknown[], { source }, options);
  // Records by their ids, or else a single record.
  const members = Object.values(document);
  return tableOfRecords(members.length > 1 && members.every(isRecord) ? members : [document], { source }, options);
}

/** JSON, or JSON lines: one record a line. */
export function parseJson(file: FileBytes, options: ParseOptions): TableSource {
  const { source } = file;
  return interruptibly(file.bytes.length, () => {
    const given = withoutComments(decodeText(file));
    checkSize(given, source);
    const text = UNREADABLE.test(given)
      ? given.replace(STRING_OR_UNREADABLE, (token) => (token[0] === '"' ? token : `"${token}"`))
      : given;
    const [first, rest] = /^\s*(.*)\n?\s*(\S?)/.exec(text)?.slice(1) ?? [];
    const isNamedLines =
      options.format === 'jsonl' ||
      (/\.(?:jsonl|ndjson)(?:\.gz)?$/i.test(source) && first.length > 2 && first[0] === '{');
    if (!isNamedLines && !(rest && startsWithValue(first)))
      return tableOfDocument(parsed(text, source, 1), source, options);
    const filled = text.split('\n').flatMap((line, at) => (/\S/.test(line) ? { line, number: at + 1 } : []));
    checkTableSize(source, filled.length, 1);
    const place = { source, lines: Int32Array.from(filled, ({ number }) => number), lineWord: 'line' as const };
    return tableOfRows(
      filled.map(({ line, number }) => parsed(line, source, number)),
      place,
      options,
    );
  });
}
