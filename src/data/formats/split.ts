import type Papa from 'papaparse';
import { interruptibly } from '../../base/interruptible.ts';
import type { Cell } from '../cells/numbers.ts';
import { cellAt, tidyCell } from '../cells/numbers.ts';

/** Cells as they stand in a file, before the header is known. */
export interface Grid {
  readonly rows: Cell[][];
  /** Each row's line, from 1. */
  readonly lines: number[];
  /** For a row whose cells run over several lines: how many, by its first. */
  readonly heights?: ReadonlyMap<number, number>;
  /** The line of the first quote that is never closed or is followed by more text. */
  readonly brokenQuote?: number;
}

/** Stands for any run of spaces and tabs. */
export const BLANKS = 'blanks';

/** The count is bounded, since the matcher's stack grows with it. */
const BLANK_PARTED = /"[^"]*(?:""[^"]*){0,99999}"(?![^ \t])|'[^']*'(?![^ \t])|[^ \t]+/g;

export async function splitText(text: string, separator: string): Promise<Grid> {
  const parser = separator !== BLANKS && text.includes('"') ? (await import('papaparse')).default : undefined;
  const split = (): Grid => (separator === BLANKS ? splitAtBlanks(text) : splitAt(text, separator, parser));
  return interruptibly(text.length, split);
}

function splitAt(text: string, separator: string, parser?: typeof Papa): Grid {
  const lastQuote = text.lastIndexOf('"');
  if (!parser) return splitPlain(text, separator, { rows: [], lines: [] }, 1);
  // Often only the header is quoted, and the lines after the last quote need no parser.
  const lineEnd = text.indexOf('\n', lastQuote);
  const quoted = lineEnd < 0 ? text : text.slice(0, lineEnd);
  const grid = splitQuoted(quoted, separator, parser);
  return splitPlain(text.slice(quoted.length + 1), separator, grid, countNewlines(quoted) + 2);
}

function splitPlain(text: string, separator: string, grid: Grid, firstLine: number): Grid {
  const pointIsCertain = separator === ',' && grid.rows.length <= 1;
  for (let start = 0, line = firstLine; start < text.length; line++) {
    const found = text.indexOf('\n', start);
    const end = found < 0 ? text.length : found;
    if (end > start) {
      grid.rows.push(splitLine(text, start, end, separator, pointIsCertain));
      grid.lines.push(line);
    }
    start = end + 1;
  }
  return grid;
}

function splitLine(text: string, from: number, to: number, separator: string, pointIsCertain: boolean): Cell[] {
  const mark = separator.charCodeAt(0);
  const row: Cell[] = [];
  let start = from;
  for (let at = from; at < to; at++) {
    if (text.charCodeAt(at) !== mark || (separator.length > 1 && !text.startsWith(separator, at))) continue;
    row.push(cellAt(text, start, at, pointIsCertain));
    start = at + separator.length;
    at = start - 1;
  }
  row.push(cellAt(text, start, to, pointIsCertain));
  return row;
}

function splitQuoted(text: string, separator: string, parser: typeof Papa): Grid {
  // In `a, "b, c"` the parser would take the quote for part of the text.
  const padded = separator !== ' ' && text.includes(`${separator} `);
  const unpad = (match: string, offset: number): string =>
    match[0] === ' ' && (text[offset - 1] === '\n' || text.endsWith(separator, offset)) ? '' : match;
  const source = padded ? text.replace(/"[^"]*"|(?<! ) +(?=")/g, unpad).trimEnd() : text.replace(/" +$/, '"');
  const escapeChar = /[^\\]\\"[^,;\t|\n"]/.test(source) ? '\\' : '"';
  const { data, errors } = parser.parse<string[]>(source, { delimiter: separator, newline: '\n', escapeChar });
  const lines: number[] = [];
  const heights = new Map<number, number>();
  let line = 1;
  const rows = data.map((cells) => {
    const height = cells.reduce((total, cell) => total + countNewlines(cell), 1);
    if (height > 1) heights.set(line, height);
    lines.push(line);
    line += height;
    return cells.map((cell) => cellAt(cell, 0, cell.length, false));
  });
  const broken = errors.find(({ type }) => type === 'Quotes');
  return { rows, lines, heights, brokenQuote: broken && lines[broken.row ?? 0] };
}

function splitAtBlanks(text: string): Grid {
  const cellOf = (token: string): Cell =>
    /^".*"$/.test(token) ? tidyCell(token.slice(1, -1).replaceAll('""', '"')) : cellAt(token, 0, token.length, false);
  const rows = text.split('\n').map((line) => line.match(BLANK_PARTED)?.map(cellOf) ?? []);
  return { rows, lines: rows.map((_, index) => index + 1) };
}

export function countNewlines(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

export function filledCount(row: readonly Cell[]): number {
  let count = 0;
  for (const cell of row) if (cell !== '') count++;
  return count;
}

/** The commonest size and the share of the items that have it. Of equally common ones the first above 1 wins. */
export function commonest(sizes: readonly number[]): { size: number; share: number } {
  const counts = new Map<number, number>();
  for (const size of sizes) counts.set(size, (counts.get(size) ?? 0) + 1);
  let [best, most] = [0, 0];
  for (const [size, count] of counts) if (count > most || (count === most && best <= 1)) [best, most] = [size, count];
  return { size: best, share: most / Math.max(1, sizes.length) };
}
