import { checkTableSize, MAX_TABLE_COLUMNS } from '../../base/limits.ts';

const NEWLINE = 10;
const SPACE = 32;

/**
 * Refuses a text with too many lines or cells before any is built, since a full JavaScript heap ends the process.
 * The separator is not yet known, so a line has as many cells as the commonest of `separators` in it gives.
 */
export function checkTableText(text: string, source: string, separators: string): void {
  if (text.length <= MAX_TABLE_COLUMNS) return;
  const marks = [...new Set(Array.from(separators, (mark) => mark.charCodeAt(0) & 127))];
  const counts = new Int32Array(128);
  let [rows, widest, cells] = [0, 0, 0];
  for (let at = 0, previous = NEWLINE; at <= text.length; at++) {
    const code = at < text.length ? text.charCodeAt(at) : NEWLINE;
    if (code === NEWLINE) {
      let width = 1;
      for (const mark of marks) {
        width = Math.max(width, counts[mark] + 1);
        counts[mark] = 0;
      }
      if (at < text.length || previous !== NEWLINE) rows++;
      widest = Math.max(widest, width);
      cells += width;
      checkTableSize(source, rows, widest, cells);
    } else if (code < 128 && (code !== SPACE || previous !== SPACE)) counts[code]++;
    previous = code;
  }
}
