import { dataError, errorInRow } from '../../base/errors.ts';
import { counted } from '../../base/messages.ts';
import { pick, range } from '../../base/vectors.ts';
import type { Cell } from '../cells/numbers.ts';
import { isNumeric } from '../cells/numbers.ts';
import { asText } from '../schema/typing.ts';
import { distinctNames } from '../sources/fields.ts';
import type { Source } from '../sources/source.ts';
import { type Column, cellText } from '../table.ts';
import { commonest, filledCount, type Grid } from './grid.ts';
import { isWord, looksLikeHeader, namesLabel } from './header.ts';
import type { SourceOptions } from './options.ts';
import { passedOver, type SkippedLine, skippedNotice } from './passed-over.ts';
import { extent, type Line, looksLikeComment, RowRule } from './rows.ts';

const MAX_TITLE_ROWS = 30;
/** The layout is judged by about so many cells at the top of a grid, and by its last lines. */
const SAMPLED_CELLS = 20_000;

interface Origin {
  readonly source: string;
  readonly lineWord: 'line' | 'row';
  readonly separator?: string;
}

/** The table inside a grid: its header and its even rows, without titles, comments and empty rows. */
export function sourceOfGrid(grid: Grid, { source, lineWord, separator }: Origin, given: SourceOptions): Source {
  const orange = orangeDeclarations([0, 1, 2].map((row) => grid.cells(row)));
  const options = orange ? { ...given, header: true } : given;
  if (orange) grid.heights.set(0, 1 + orange.lines);
  const rows = range(grid.rows).filter((row) => grid.extent(row) > 0 && !(orange && row > 0 && row <= orange.lines));
  const head =
    Math.max(2 * MAX_TITLE_ROWS, SAMPLED_CELLS / grid.columns.length) +
    rows.findIndex((row) => !looksLikeComment(grid.cells(row)));
  const sampled = rows.filter((_, at) => at < head || at >= rows.length - MAX_TITLE_ROWS);
  const lineAt = (row: number): Line => ({ cells: grid.cells(row), row, line: grid.lines[row] });
  const filled = Array.from(sampled, lineAt);
  const plain = filled.filter(({ cells }) => !looksLikeComment(cells));
  const typical = plain.length > 0 ? plain : filled.filter(({ cells }) => cells.length > 1 || options.expected);
  if (typical.length === 0) throw dataError(`${source} is empty: it has no rows.`);
  const width = commonWidth(typical);
  const candidates = typical.filter(({ cells }) => cells.length === width || !String(cells[0]).startsWith('#'));
  // In a file to predict on, the only row with a value in the last column may be one that looks like a comment.
  const countsComments = plain.length === 0 || width <= (options.expected?.width ?? 0);
  const widens = (row: number, most: number): boolean =>
    grid.lengths[row] === width && grid.extent(row) > most && (countsComments || !looksLikeComment(grid.cells(row)));
  const used = rows.reduce((most, row) => (most < width && widens(row, most) ? grid.extent(row) : most), 0);

  const start = findStart(candidates, used, new RowRule(filled, used, options), options);
  const header = start.header ?? (options.header === false ? undefined : commentedHeader(filled, start.first, used));
  const top = header ? header.line + (grid.heights.get(header.row) ?? 1) : start.first.line;
  // A header may name fewer columns than the rows have only when row names or labels stand before them.
  const expected = header && (header.cells.length < used || extent(header.cells) > used) ? extent(header.cells) : used;
  // Without a header, the lines that only look like comments may be rows, however early they stand.
  const isBelow = (row: number): boolean => grid.lines[row] >= top || (!header && looksLikeComment(grid.cells(row)));
  const skipped = filled
    .filter(({ row }) => !isBelow(row) && row !== header?.row)
    .map(({ cells, line }): SkippedLine => ({ line, what: /^[#%/]/.test(String(cells[0])) ? 'a comment' : 'a title' }));
  const below = new Map(filled.flatMap((line) => (isBelow(line.row) ? [[line.row, line]] : [])));
  const rule = new RowRule([...below.values()], expected, options, header?.cells);
  const data = rowsAmong(rows.filter(isBelow), grid, (row) => below.get(row) ?? lineAt(row), rule, header, skipped);

  const uneven = data.find(
    (row) => grid.lengths[row] < expected || (grid.lengths[row] > expected && grid.extent(row) > expected),
  );
  if (uneven !== undefined) {
    const found = grid.lengths[uneven];
    const remedy =
      found < expected
        ? 'Add the rest; a missing value is an empty cell or "?".'
        : 'Quote a cell that holds the separator.';
    const problem = `expected ${counted(expected, 'cell')}, as in ${header ? 'the header' : 'the other rows'}, but found ${found}.`;
    throw errorInRow({ source, lineWord, lines: grid.lines }, uneven, `${problem} ${remedy}`);
  }
  const place = { source, lines: pick(grid.lines, data), lineWord };
  const gaps = passedOver(place, header ? top : 1, (row) => grid.heights.get(data[row]) ?? 1);
  const notices = skipped.length > 0 ? [skippedNotice(place, skipped)] : gaps.notices;
  if (!header && options.header === undefined && !options.expected)
    notices.push(
      `${source} has no header, so its columns go by number. If its first row is one, give \`header: true\`.`,
    );
  // A name such as 0.50 keeps its spelling.
  const names = header?.cells.map((cell, at) =>
    typeof cell === 'number' ? (cellText(grid.column(at).finish('', at, Int32Array.of(header.row)), 0) ?? cell) : cell,
  );
  const columns = distinctNames(names ?? [], Math.max(width, expected)).map((name, position) => {
    const column = grid.column(position).finish(name, position, data);
    return orange ? orange.declare(column) : column;
  });
  const x = { columns, shape: [data.length, columns.length] as const, named: header !== undefined, separator };
  return { ...place, x, isOutOfStep: gaps.isOutOfStep || skipped.some(({ line }) => line >= top), notices };
}

/** Orange's tables have a line of types under the header, and then one of roles. */
function orangeDeclarations([header, types, roles]: readonly Cell[][]):
  | { lines: number; declare(column: Column): Column }
  | undefined {
  const count = (cells: readonly Cell[], pattern: RegExp): number =>
    cells.filter((cell) => pattern.test(`${cell}`)).length;
  if (roles.length === 0 || types.length !== header.length) return undefined;
  if (count(types, /^(?:continuous|discrete|string|time|[cdst])$|\S \S/) < types.length) return undefined;
  const hasRoles =
    count(roles, /^(?:|class|meta|ignore|weight|[cmiw])$/) === roles.length && count(roles, /^(?:class)?$/) > 0;
  if (
    count(types, /^(?:continuous|discrete)$/) < 2 &&
    !(hasRoles && count(types, /^(?:continuous|discrete|[cd])$/) > 0)
  )
    return undefined;
  const declare = (column: Column): Column => {
    const role = hasRoles ? `${roles[column.position] ?? ''}` : '';
    if (role !== '') return { ...column, role: role[0] === 'c' ? 'label' : 'ignored' };
    return /^(?:discrete|d)$|\S \S/.test(`${types[column.position]}`)
      ? { ...asText(column, { kind: 'category', gaps: ['?'] }), declared: 'categories' }
      : column;
  };
  return { lines: hasRoles ? 2 : 1, declare };
}

/** The other lines are added to `skipped`. */
function rowsAmong(
  all: Int32Array,
  grid: Grid,
  lineAt: (row: number) => Line,
  rule: RowRule,
  header: Line | undefined,
  skipped: SkippedLine[],
): Int32Array {
  const skips = (row: number, what: SkippedLine['what'] | undefined | false): boolean =>
    Boolean(what && skipped.push({ line: grid.lines[row], what }));
  let rows = all.filter((row) => {
    // The first cell shows whether a line can be a comment or the header again.
    const first = grid.columns[0].cell(row);
    const isSuspect = first === header?.cells[0] || (typeof first === 'string' && '#%/`'.includes(first[0]));
    return !(isSuspect && skips(row, rule.anywhere(lineAt(row).cells, header?.cells)));
  });
  const last = (back: number): Line => lineAt(rows[rows.length - back]);
  while (rows.length > 2 && skips(last(1).row, rule.footer(last(1), last(2)))) rows = rows.subarray(0, -1);
  const isUnits = header && rows.length > 2 && rule.isUnits(lineAt(rows[0]).cells, lineAt(rows[1]).cells);
  return skips(rows[0], isUnits && 'a row of units') ? rows.subarray(1) : rows;
}

function commonWidth(rows: readonly Line[]): number {
  const split = rows.filter(({ cells }) => cells.length > 1);
  const titlesOnly =
    split.length > 0 && rows.length - split.length <= MAX_TITLE_ROWS && rows[rows.length - 1].cells.length > 1;
  return commonest((titlesOnly ? split : rows).map(({ cells }) => cells.length)).size;
}

/** NumPy writes its header as a comment just above the first row. A row has a number, or a word that another has too. */
function commentedHeader(lines: readonly Line[], first: Line, used: number): Line | undefined {
  const above = lines[lines.indexOf(first) - 1];
  if (!above || !String(above.cells[0]).startsWith('#')) return undefined;
  const { cells, line } = above;
  const names = cells[0] === '#' ? cells.slice(1) : [String(cells[0]).slice(1).trim(), ...cells.slice(1)];
  const isName = (name: Cell, j: number): boolean =>
    !isNumeric(name) && !lines.some((other) => other.line > line && other.cells[j] === name && name !== '');
  return used > 1 && extent(names) === used && names.every(isName) ? { ...above, cells: names } : undefined;
}

/** The table's first line, and its header if it has one. */
function findStart(
  lines: readonly Line[],
  used: number,
  rule: RowRule,
  options: SourceOptions,
): { first: Line; header?: Line } {
  const { expected } = options;
  const top = lines.slice(0, MAX_TITLE_ROWS + 1);
  const fullest = Math.max(...top.map(({ cells }) => (extent(cells) <= used ? filledCount(cells) : 0)));
  const isFull = ({ cells }: Line): boolean =>
    cells.length >= used && extent(cells) <= used && filledCount(cells) > 0.6 * fullest;
  const start = Math.max(0, top.findIndex(isFull));
  const { cells } = lines[start];
  const below = lines.slice(start + 1).map((each) => each.cells);
  // For a model that knows no names, words that it can read are a row, however unlike the others.
  const isRow = (given: readonly Cell[]): boolean =>
    expected !== undefined && !expected.names && given.some(isWord) && rule.fits(given) && !given.some(namesLabel);
  if (options.header !== false && !isRow(cells) && looksLikeHeader(cells, below, expected)) {
    return { first: lines[start], header: lines[start] };
  }

  // The first full line is data, so a line just above it may be uneven or gappy data, or a header of the wrong width.
  let first = start;
  const isData = (given: readonly Cell[]): boolean => isUnevenData(given, used) || !rule.isTitle(given);
  while (first > 0 && isData(lines[first - 1].cells)) first--;
  const above = lines[first - 1];
  if (options.header !== false && above && filledCount(above.cells) >= Math.max(2, used - 1) && used > 2) {
    const rowNames = new Set(lines.slice(first).map((each) => each.cells[0]));
    const hasRowNames =
      above.cells.length === used - 1 && (options.startsWithLabel || rowNames.size === lines.length - first);
    return { first: above, header: hasRowNames ? { ...above, cells: ['', ...above.cells] } : above };
  }
  return { first: lines[first], header: options.header ? lines[first] : undefined };
}

function isUnevenData(cells: readonly Cell[], used: number): boolean {
  const numbers = cells.filter(isNumeric).length;
  return numbers > 0 && (numbers >= cells.filter(isWord).length || (cells.length >= used - 1 && numbers > 1));
}
