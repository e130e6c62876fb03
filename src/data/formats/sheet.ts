import { InputError } from '../errors.ts';
import { counted, describeValue, listed } from '../messages.ts';
import { isWord, looksLikeHeader } from './header.ts';
import { type Cell, isNumeric } from './numbers.ts';
import type { ParseOptions } from './options.ts';
import { commonest, filledCount, type Grid } from './split.ts';

/** The table inside a grid: its header and its even rows, without titles, comments and empty rows. */
export interface Sheet {
  readonly source: string;
  readonly lineWord: 'line' | 'row';
  readonly header?: readonly Cell[];
  /** A row may end early where only empty columns follow. */
  readonly rows: readonly Cell[][];
  readonly lines: Int32Array;
  readonly width: number;
  readonly notices: string[];
}

interface Row {
  readonly cells: Cell[];
  readonly line: number;
}

const MAX_TITLE_ROWS = 30;

export function sheetFromGrid(grid: Grid, source: string, lineWord: 'line' | 'row', options: ParseOptions): Sheet {
  const filled = grid.rows.map((cells, i) => ({ cells, line: grid.lines[i] })).filter(({ cells }) => extent(cells) > 0);
  const uncommented = filled.filter(({ cells }) => !isComment(cells));
  if (uncommented.length === 0) throw new InputError(`${source} is empty: it has no rows.`);
  const width = commonWidth(uncommented);
  const rows = uncommented.filter(({ cells }) => cells.length === width || !String(cells[0]).startsWith('#'));
  const used = rows.reduce((most, { cells }) => (cells.length === width ? Math.max(most, extent(cells)) : most), 0);

  const { header, body, skipped } = findHeader(rows, used, options);
  while (body.length > 2 && isFooter(body[body.length - 1], body[body.length - 2], used))
    skipped.push(body.pop() as Row);
  if (header && body.length > 2 && isUnitsRow(body)) skipped.push(body.shift() as Row);
  const names = header?.cells ?? (options.header === false ? undefined : commentedHeader(filled, body[0], used));
  const repeatsHeader = ({ cells }: Row): boolean => names?.every((name, j) => name === (cells[j] ?? '')) ?? false;
  const data = names?.some(isWord) ? body.filter((row) => !(repeatsHeader(row) && skipped.push(row))) : body;

  const notices: string[] = [];
  if (skipped.length > 0) {
    const places = skipped
      .sort((a, b) => a.line - b.line)
      .map(({ line, cells }) => `${lineWord} ${line} (${preview(cells)})`);
    notices.push(`Skipped what is not data in ${source}: ${listed(places, 3)}.`);
  }
  if (!names && options.header === undefined && !options.like) {
    notices.push(`${source} has no header, so its columns go by number. If its first row is one, give --header.`);
  }
  // A header may name fewer columns than the rows have only when R has written row names before them.
  const expected = header && (header.cells.length < used || extent(header.cells) > used) ? extent(header.cells) : used;
  for (const { cells, line } of data) {
    if (cells.length >= expected && extent(cells) <= expected) continue;
    const remedy =
      cells.length < expected
        ? 'Add the rest; a missing value is an empty cell or "?".'
        : 'Quote a cell that holds the separator.';
    throw new InputError(
      `${source}, ${lineWord} ${line}: expected ${counted(expected, 'cell')}, as in ` +
        `${header ? 'the header' : 'the other rows'}, but found ${cells.length}. ${remedy}`,
    );
  }
  const lines = Int32Array.from(data, ({ line }) => line);
  return {
    source,
    lineWord,
    header: names,
    rows: data.map(({ cells }) => cells),
    lines,
    width: Math.max(width, expected),
    notices,
  };
}

/** How many cells a row has up to its last filled one. */
function extent(cells: readonly Cell[]): number {
  let end = cells.length;
  while (end > 0 && cells[end - 1] === '') end--;
  return end;
}

function commonWidth(rows: readonly Row[]): number {
  const split = rows.filter(({ cells }) => cells.length > 1);
  const titlesOnly =
    split.length > 0 && rows.length - split.length <= MAX_TITLE_ROWS && rows[rows.length - 1].cells.length > 1;
  return commonest((titlesOnly ? split : rows).map(({ cells }) => cells.length)).size;
}

/** `# text` is a comment, unless it starts a header whose first name is "#" or "# of rooms". */
function isComment(cells: readonly Cell[]): boolean {
  const first = String(cells[0]);
  if (first === '#' || first.startsWith('```')) return extent(cells) === 1;
  return /^(?:#|%|\/\/) (?!of )/.test(first);
}

/** NumPy writes its header as a comment just above the first row. */
function commentedHeader(rows: readonly Row[], first: Row | undefined, used: number): Cell[] | undefined {
  const cells = first && rows[rows.indexOf(first) - 1]?.cells;
  if (!cells || !String(cells[0]).startsWith('#')) return undefined;
  const names = cells[0] === '#' ? cells.slice(1) : [String(cells[0]).slice(1).trim(), ...cells.slice(1)];
  return used > 1 && extent(names) === used && names.every((name) => !isNumeric(name)) ? names : undefined;
}

function findHeader(
  rows: readonly Row[],
  used: number,
  options: ParseOptions,
): { header?: Row; body: Row[]; skipped: Row[] } {
  const top = rows.slice(0, MAX_TITLE_ROWS + 1);
  const fullest = Math.max(...top.map(({ cells }) => (extent(cells) <= used ? filledCount(cells) : 0)));
  const isFull = ({ cells }: Row): boolean =>
    cells.length >= used && extent(cells) <= used && filledCount(cells) > 0.6 * fullest;
  const start = Math.max(0, top.findIndex(isFull));
  const below = rows.slice(start + 1).map(({ cells }) => cells);
  const isHeader = looksLikeHeader(rows[start].cells, below, options.like);
  if (options.header !== false && isHeader) {
    return { header: rows[start], body: rows.slice(start + 1), skipped: rows.slice(0, start) };
  }

  // The first full row is data, so a row just above it may be uneven or gappy data, or a header of the wrong width.
  let first = start;
  while (first > 0 && isUnevenData(rows[first - 1].cells, used)) first--;
  const above = rows[first - 1];
  if (options.header !== false && above && filledCount(above.cells) >= Math.max(2, used - 1) && used > 2) {
    const rowNames = new Set(rows.slice(first).map(({ cells }) => cells[0]));
    const hasRowNames = above.cells.length === used - 1 && rowNames.size === rows.length - first;
    const header = hasRowNames ? { ...above, cells: ['', ...above.cells] } : above;
    return { header, body: rows.slice(first), skipped: rows.slice(0, first - 1) };
  }
  const skipped = rows.slice(0, first);
  return options.header
    ? { header: rows[first], body: rows.slice(first + 1), skipped }
    : { body: rows.slice(first), skipped };
}

function isUnevenData(cells: readonly Cell[], used: number): boolean {
  const numbers = cells.filter(isNumeric).length;
  return numbers > 0 && (numbers >= cells.filter(isWord).length || (cells.length >= used - 1 && numbers > 1));
}

/** A second header row such as `(cm), -, kg`, which stands over numbers and has none. */
function isUnitsRow(body: readonly Row[]): boolean {
  const [{ cells }, { cells: next }] = body;
  const recurs = (cell: Cell, j: number): boolean =>
    isWord(cell) && body.some((row, i) => i > 0 && row.cells[j] === cell);
  if (cells.some(isNumeric) || cells.some(recurs)) return false;
  const overNumbers = cells.filter((cell, j) => cell !== '' && isNumeric(next[j] ?? ''));
  const onlyMarks = cells.every((cell) => /^(?:|-|\(.*\)|\[.*\])$/.test(String(cell)));
  return overNumbers.filter(isWord).length >= 2 || (onlyMarks && overNumbers.length > 0);
}

/** A note or a row of totals under the table. */
function isFooter({ cells, line }: Row, previous: Row, used: number): boolean {
  const first = cells.find((cell) => cell !== '');
  if (!isWord(first) || used < 2) return false;
  if (/^(?:grand )?totals?:?$/i.test(first) && previous.cells[0] !== first) {
    return cells.includes('') || cells.length < used || !isWord(previous.cells[0]);
  }
  return filledCount(cells) === 1 && (line > previous.line + 1 || /[:\s]/.test(first));
}

function preview(cells: readonly Cell[]): string {
  return describeValue(cells.filter((cell) => cell !== '').join(' '));
}
