import { dataError } from '../../base/errors.ts';
import { counted, positionalName } from '../../base/messages.ts';
import type { Cell } from '../cells/numbers.ts';
import { isNumeric } from '../cells/numbers.ts';
import { isWord, looksLikeHeader, namesLabel } from './header.ts';
import type { ParseOptions } from './options.ts';
import { passedOver, type SkippedLine, skippedNotice } from './passed-over.ts';
import { extent, type Line, looksLikeComment, RowRule } from './rows.ts';
import type { Declarations } from './source.ts';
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
  readonly declared?: Declarations;
  /** Whether it is a workbook's, whose dates are numbers too. */
  readonly hasSerials?: boolean;
  readonly isOutOfStep: boolean;
  readonly notices: string[];
}

const MAX_TITLE_ROWS = 30;

export function sheetFromGrid(grid: Grid, source: string, lineWord: 'line' | 'row', options: ParseOptions): Sheet {
  const linesOf = ({ line }: Line): number => grid.heights?.get(line) ?? 1;
  const orange = orangeDeclarations(grid.rows);
  if (orange) {
    const rest = {
      rows: grid.rows.toSpliced(1, orange.lines),
      lines: grid.lines.toSpliced(1, orange.lines).with(0, grid.lines[orange.lines]),
    };
    return { ...sheetFromGrid(rest, source, lineWord, { ...options, header: true }), declared: orange.declared };
  }
  const filled = grid.rows.map((cells, i) => ({ cells, line: grid.lines[i] })).filter(({ cells }) => extent(cells) > 0);
  const plain = filled.filter(({ cells }) => !looksLikeComment(cells));
  const typical = plain.length > 0 ? plain : filled.filter(({ cells }) => cells.length > 1 || options.like);
  if (typical.length === 0) throw dataError(`${source} is empty: it has no rows.`);
  const width = commonWidth(typical);
  const candidates = typical.filter(({ cells }) => cells.length === width || !String(cells[0]).startsWith('#'));
  // In a file to predict on, the only row with a value in the last column may be one that looks like a comment.
  const trainedWidth = options.like?.source?.width ?? options.like?.width ?? 0;
  const measured = width <= trainedWidth ? filled : typical;
  const used = measured.reduce((most, { cells }) => (cells.length === width ? Math.max(most, extent(cells)) : most), 0);

  const headerless = new RowRule(filled, used, options);
  const start = findStart(candidates, used, headerless, options);
  const header = start.header ?? (options.header === false ? undefined : commentedHeader(filled, start.first, used));
  const top = header ? header.line + linesOf(header) : start.first.line;
  // A header may name fewer columns than the rows have only when row names or labels stand before them.
  const expected = header && (header.cells.length < used || extent(header.cells) > used) ? extent(header.cells) : used;
  // Without a header, the lines that only look like comments may be rows, however early they stand.
  const isBelow = ({ cells, line }: Line): boolean => line >= top || (!header && looksLikeComment(cells));
  const below = filled.filter(isBelow);
  const skipped = filled
    .filter((each) => !isBelow(each) && each.line !== header?.line)
    .map(({ cells, line }): SkippedLine => ({ line, what: /^[#%/]/.test(String(cells[0])) ? 'a comment' : 'a title' }));
  const data = rowsAmong(below, new RowRule(below, expected, options, header?.cells), header, skipped);

  const lines = Int32Array.from(data, ({ line }) => line);
  const place = { source, lines, lineWord };
  const gaps = passedOver(place, header ? top : 1, (row) => linesOf(data[row]));
  const notices = skipped.length > 0 ? [skippedNotice(place, skipped)] : gaps.notices;
  if (!header && options.header === undefined && !options.like) {
    notices.push(
      `${source} has no header, so its columns go by number. If its first row is one, give \`header: true\`.`,
    );
  }
  for (const { cells, line } of data) {
    if (cells.length >= expected && extent(cells) <= expected) continue;
    const remedy =
      cells.length < expected
        ? 'Add the rest; a missing value is an empty cell or "?".'
        : 'Quote a cell that holds the separator.';
    throw dataError(
      `${source}, ${lineWord} ${line}: expected ${counted(expected, 'cell')}, as in ` +
        `${header ? 'the header' : 'the other rows'}, but found ${cells.length}. ${remedy}`,
    );
  }
  return {
    ...place,
    header: header?.cells,
    rows: data.map(({ cells }) => cells),
    width: Math.max(width, expected),
    isOutOfStep: gaps.isOutOfStep || skipped.some(({ line }) => line >= top),
    notices,
  };
}

/** Orange's tables have a line of types under the header, and then one of roles. */
function orangeDeclarations([header, types, roles]: readonly Cell[][]):
  | { declared: Declarations; lines: number }
  | undefined {
  const where = (cells: readonly Cell[], pattern: RegExp): number[] =>
    [...cells.keys()].filter((position) => pattern.test(String(cells[position])));
  if (
    !roles ||
    types.length !== header.length ||
    where(types, /^(?:continuous|discrete|string|time|[cdst])$|\S \S/).length < types.length
  )
    return undefined;
  const hasRoles =
    where(roles, /^(?:|class|meta|ignore|weight|[cmiw])$/).length === roles.length &&
    (roles.includes('') || roles.includes('class'));
  if (
    where(types, /^(?:continuous|discrete)$/).length < 2 &&
    !(hasRoles && where(types, /^(?:continuous|discrete|[cd])$/).length > 0)
  )
    return undefined;
  const categories = where(types, /^(?:discrete|d)$|\S \S/);
  if (!hasRoles) return { declared: { categories }, lines: 1 };
  const [label] = where(roles, /^(?:class|c)$/);
  return {
    declared: {
      label,
      ignored: where(roles, /^(?:meta|ignore|weight|[miw])$/),
      categories: categories.filter((position) => position !== label),
    },
    lines: 2,
  };
}

/** The other lines are added to `skipped`. */
function rowsAmong(lines: readonly Line[], rule: RowRule, header: Line | undefined, skipped: SkippedLine[]): Line[] {
  const skips = ({ line }: Line, what: SkippedLine['what'] | undefined | false): boolean =>
    Boolean(what && skipped.push({ line, what }));
  const rows = lines.filter((each) => !skips(each, rule.anywhere(each.cells, header?.cells)));
  while (rows.length > 2 && skips(rows[rows.length - 1], rule.footer(rows[rows.length - 1], rows[rows.length - 2])))
    rows.pop();
  if (header && rows.length > 2 && skips(rows[0], rule.isUnits(rows[0].cells, rows[1].cells) && 'a row of units'))
    rows.shift();
  return rows;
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
  return used > 1 && extent(names) === used && names.every(isName) ? { cells: names, line } : undefined;
}

/** The table's first line, and its header if it has one. */
function findStart(
  lines: readonly Line[],
  used: number,
  rule: RowRule,
  options: ParseOptions,
): { first: Line; header?: Line } {
  const { like } = options;
  const top = lines.slice(0, MAX_TITLE_ROWS + 1);
  const fullest = Math.max(...top.map(({ cells }) => (extent(cells) <= used ? filledCount(cells) : 0)));
  const isFull = ({ cells }: Line): boolean =>
    cells.length >= used && extent(cells) <= used && filledCount(cells) > 0.6 * fullest;
  const start = Math.max(0, top.findIndex(isFull));
  const { cells } = lines[start];
  const below = lines.slice(start + 1).map((each) => each.cells);
  // For a model that knows no names, words that it can read are a row, however unlike the others.
  const isRow = (given: readonly Cell[]): boolean =>
    like !== undefined && !like.names && given.some(isWord) && rule.fits(given) && !given.some(namesLabel);
  if (options.header !== false && !isRow(cells) && looksLikeHeader(cells, below, like)) {
    return { first: lines[start], header: lines[start] };
  }

  // The first full line is data, so a line just above it may be uneven or gappy data, or a header of the wrong width.
  let first = start;
  const isData = (given: readonly Cell[]): boolean => isUnevenData(given, used) || !rule.isTitle(given);
  while (first > 0 && isData(lines[first - 1].cells)) first--;
  const above = lines[first - 1];
  if (options.header !== false && above && filledCount(above.cells) >= Math.max(2, used - 1) && used > 2) {
    const rowNames = new Set(lines.slice(first).map((each) => each.cells[0]));
    const startsWithLabel = String(options.label) === '1' || like?.labelName === positionalName(0);
    const hasRowNames = above.cells.length === used - 1 && (startsWithLabel || rowNames.size === lines.length - first);
    return { first: above, header: hasRowNames ? { ...above, cells: ['', ...above.cells] } : above };
  }
  return { first: lines[first], header: options.header ? lines[first] : undefined };
}

function isUnevenData(cells: readonly Cell[], used: number): boolean {
  const numbers = cells.filter(isNumeric).length;
  return numbers > 0 && (numbers >= cells.filter(isWord).length || (cells.length >= used - 1 && numbers > 1));
}
