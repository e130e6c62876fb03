import { dataError, errorAtLine, errorInRow, limitError } from '../../base/errors.ts';
import type { Provenance } from '../../base/messages.ts';
import { describeValue, listed } from '../../base/messages.ts';
import { withIndex } from '../sources/arrow.ts';
import { KEY_MARK } from '../sources/fields.ts';
import { isRecord, tableOfColumns, tableOfRecords } from '../sources/records.ts';
import type { Source } from '../sources/source.ts';
import { Grid } from './grid.ts';
import type { FileBytes, SourceOptions } from './options.ts';
import { passedOver } from './passed-over.ts';
import { sourceOfGrid } from './sheet.ts';
import { countNewlines, decodeText, withoutComments } from './text.ts';

/** Parsed JSON takes far more of the heap than its text. */
const MOST_VALUES = 2 ** 24;
/** What `JSON.parse` refuses, rounds or reorders: Python's NaN and Infinity, whole numbers of over 15 digits, and keys that are whole numbers. */
const UNREADABLE = /(?<![\w.])(?:NaN|-?Infinity|-?\d{16,})(?=\s*[,\]}])|"\d+"\s*:/;
const UNREADABLE_OR_STRING = new RegExp(String.raw`${UNREADABLE.source}|"[^"\\]*(?:\\.[^"\\]*){0,99999}"`, 'g');

const readable = (token: string): string =>
  token.endsWith(':')
    ? JSON.stringify(KEY_MARK).slice(0, -1) + token.slice(1)
    : token[0] === '"'
      ? token
      : `"${token}"`;

type Place = Provenance & { source: string };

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

/** Rows that are records; or lists of cells, under `header` if there is one. */
function sourceOfRows(rows: unknown[], place: Place, options: SourceOptions, header?: unknown[]): Source {
  const { source, lines, lineWord = 'row' } = place;
  if (!Array.isArray(rows[0])) return { ...place, x: tableOfRecords(rows, place), ...passedOver(place) };
  const grid = new Grid(source, rows.length + 1);
  if (header) grid.addRow(0, header.map(String));
  for (const [row, list] of rows.entries()) {
    if (!Array.isArray(list) || list.some((cell) => typeof cell === 'object' && cell !== null)) {
      const found = Array.isArray(list) ? 'one with more lists or records in it' : describeValue(list);
      throw errorInRow(place, row, `expected a list of numbers and texts, such as [52, "yes"], but found ${found}.`);
    }
    grid.addRow(
      lines?.[row] ?? row + 1,
      list.map((cell) => (Number.isFinite(cell) ? cell : `${cell ?? ''}`)),
    );
  }
  return sourceOfGrid(grid, { source, lineWord }, header ? { ...options, header: true } : options);
}

/** pandas writes a table as a record of records, by column or by row. Rows are numbered, or mix types, or are the more numerous. */
function isByColumn(outer: string[], members: Record<string, unknown>[]): boolean {
  const inner = Object.keys(members[0]);
  if (members.some((member) => Object.keys(member).length !== inner.length || !inner.every((key) => key in member)))
    return false;
  const mixes = (values: unknown[]): boolean =>
    new Set(values.flatMap((value) => (value === null ? [] : typeof value))).size > 1;
  const signs = [
    [inner, outer].map((keys) => keys.every((key) => key[0] === KEY_MARK)),
    [
      inner.some((key) => mixes(members.map((member) => member[key]))),
      members.some((member) => mixes(Object.values(member))),
    ],
  ];
  return signs.find(([byColumn, byRow]) => byColumn !== byRow)?.[0] ?? inner.length >= outer.length;
}

function sourceOfDocument(document: unknown, source: string, options: SourceOptions): Source {
  const place = { source };
  if (Array.isArray(document)) return sourceOfRows(document, place, options);
  if (!isRecord(document))
    throw dataError(`${source} holds ${describeValue(document)}, but a table is a list of records.`);
  if (String(document.format).startsWith('marginkit-'))
    throw dataError(`${source} is a model or a result, not a table. Check the order of the arguments.`);
  const { columns, data, schema } = document;
  if (Array.isArray(columns) && Array.isArray(data) && Array.isArray(data[0]))
    return sourceOfRows(data, place, options, columns);
  const [keys, members] = [Object.keys(document), Object.values(document)];
  const areRecords = members.length > 0 && members.every(isRecord);
  const areLists = members.every((list) => Array.isArray(list) && list.length === (members[0] as []).length);
  const lists = keys.filter((key) => Array.isArray(document[key]) && typeof (document[key][0] ?? 0) === 'object');
  if (
    options.sheet === undefined &&
    (areRecords ? isByColumn(keys, members) : areLists && lists.length < keys.length)
  ) {
    const rows = Object.keys(members[0] as object);
    const x = tableOfColumns(
      keys.map((key, at) => [key, rows.map((row) => Reflect.get(members[at] as object, row))]),
      place,
    );
    return { source, x, notices: [] };
  }
  const key = options.sheet === undefined ? lists[0] : lists.find((each) => each === options.sheet);
  if (options.sheet === undefined ? lists.length > 1 : key === undefined)
    throw dataError(
      `${source} has these lists of rows: ${listed(lists.map(describeValue)) || 'none'}. Choose one with \`sheet\`.`,
    );
  // Records by their ids, or else a single record.
  if (key === undefined) return sourceOfRows(members.length > 1 && areRecords ? members : [document], place, options);
  const found = sourceOfRows(document[key] as unknown[], place, options);
  return { ...found, x: withIndex(found.x, Object(schema).primaryKey) };
}

/** JSON, or JSON lines: one record a line. */
export function parseJson(file: FileBytes, options: SourceOptions): Source {
  const { source } = file;
  const given = withoutComments(decodeText(file));
  checkSize(given, source);
  const text = UNREADABLE.test(given) ? given.replace(UNREADABLE_OR_STRING, readable) : given;
  const [first, rest] = /^\s*([^\n]*)\n?\s*(\S?)/.exec(text)?.slice(1) ?? [];
  const isNamedLines =
    options.format === 'jsonl' ||
    (/\.(?:jsonl|ndjson)(?:\.gz)?$/i.test(source) && first.length > 2 && first[0] === '{');
  if (!isNamedLines && !(rest && startsWithValue(first)))
    return sourceOfDocument(parsed(text, source, 1), source, options);
  const filled = text.split('\n').flatMap((line, at) => (/\S/.test(line) ? { line, number: at + 1 } : []));
  const place = { source, lines: Int32Array.from(filled, ({ number }) => number), lineWord: 'line' as const };
  return sourceOfRows(
    filled.map(({ line, number }) => parsed(line, source, number)),
    place,
    options,
  );
}
