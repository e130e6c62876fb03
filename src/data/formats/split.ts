import { scanNumber, scanned } from '../cells/numbers.ts';
import { Grid } from './grid.ts';
import { countNewlines } from './text.ts';

// A parser of our own, since those of libraries make a string of every cell, and that is most of their time.

/** Stands for any run of spaces and tabs. */
export const BLANKS = 'blanks';

const [TAB, NEWLINE, SPACE, QUOTE, APOSTROPHE] = [9, 10, 32, 34, 39];

/** With `merges`, a run of separators is one. */
export function splitText(
  source: string,
  text: string,
  separator: string,
  merges: boolean = separator === BLANKS,
): Grid {
  const { length } = text;
  const grid = new Grid(source, countNewlines(text) + Number(!text.endsWith('\n')));
  const isBlanks = separator === BLANKS;
  const [mark, otherMark] = isBlanks ? [SPACE, TAB] : [separator.charCodeAt(0), NEWLINE];
  const step = isBlanks ? 1 : separator.length;
  const endsCell = (at: number): boolean => {
    const code = at < length ? text.charCodeAt(at) : NEWLINE;
    return code === NEWLINE || code === otherMark || (code === mark && (step === 1 || text.startsWith(separator, at)));
  };
  const endsLine = (at: number): boolean => at >= length || text.charCodeAt(at) === NEWLINE;
  const escaped = text.includes('\\"') && /[^\\]\\"[^,;\t|\n"]/.test(text) ? '\\"' : '""';

  let [at, line] = [0, 1];
  /** The quoted cell at `at`, which is moved past it; or undefined if it is none. */
  function quoted(): string | undefined {
    const quote = text[at];
    let close = text.indexOf(quote, at + 1);
    while (close > 0 && quote === '"' && (escaped === '""' ? text[close + 1] === '"' : text[close - 1] === '\\'))
      close = text.indexOf(quote, close + (escaped === '""' ? 2 : 1));
    let end = close + 1;
    while (mark !== SPACE && text.charCodeAt(end) === SPACE) end++;
    const cell = close > 0 && endsCell(end) ? text.slice(at + 1, close) : undefined;
    if (cell === undefined && !isBlanks) grid.brokenQuote ??= line;
    if (cell === undefined || (isBlanks && cell.includes('\n'))) return undefined;
    at = end;
    line += countNewlines(cell);
    return cell.includes('"') ? cell.replaceAll(escaped, '"') : cell;
  }

  for (; at < length; at++, line++) {
    const row = grid.rows;
    const firstLine = line;
    let position = 0;
    for (let isOpen = !endsLine(at); isOpen; ) {
      while (merges && !endsLine(at) && endsCell(at)) at += step;
      if (merges && endsLine(at)) break;
      while (mark !== SPACE && at < length && text.charCodeAt(at) === SPACE) at++;
      const column = position < grid.columns.length ? grid.columns[position] : grid.column(position);
      const first = at < length ? text.charCodeAt(at) : NEWLINE;
      const end = first >= 45 && first <= 57 ? scanNumber(text, at) : -1;
      if (end > 0 && endsCell(end)) {
        column.setNumber(row, scanned[0], scanned[1]);
        at = end;
      } else {
        const start = at;
        const cell = first === QUOTE || (isBlanks && first === APOSTROPHE) ? quoted() : undefined;
        while (!endsCell(at)) at++;
        if (at > start) column.setText(row, cell ?? text.slice(start, at));
      }
      position++;
      isOpen = !endsLine(at);
      if (isOpen) at += step;
    }
    if (line > firstLine) grid.heights.set(row, 1 + line - firstLine);
    if (position > 0) grid.endRow(firstLine, position);
  }
  return grid;
}
