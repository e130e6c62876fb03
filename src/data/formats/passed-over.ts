import { counted, listed, type Provenance } from '../../base/messages.ts';
import type { NonRow } from './rows.ts';

/** A line of a file that is not empty, and is not a row. */
export interface SkippedLine {
  readonly line: number;
  readonly what: NonRow;
}

export function skippedNotice({ source, lineWord = 'line' }: Provenance, skipped: readonly SkippedLine[]): string {
  const places = skipped.toSorted((a, b) => a.line - b.line).map(({ line, what }) => `${lineWord} ${line} (${what})`);
  return `Skipped what is not data in ${source}: ${listed(places, 3)}.`;
}

/**
 * Finds the lines without a row that lie among a file's rows, after which the nth answer is not that of the nth line.
 * `linesOf` gives how many lines a row takes up, and `top` is the line on which the first is expected.
 */
export function passedOver(
  { source, lines = new Int32Array(0), lineWord = 'line' }: Provenance,
  top = lines[0],
  linesOf: (row: number) => number = () => 1,
): { isOutOfStep: boolean; notices: string[] } {
  let [count, first] = [0, 0];
  for (let row = 0; row < lines.length; row++) {
    const step = row === 0 ? lines[0] - top + 1 : lines[row] - lines[row - 1];
    const missing = step > 1 ? step - (row === 0 ? 1 : linesOf(row - 1)) : 0;
    if (missing <= 0) continue;
    if (count === 0) first = lines[row] - missing;
    count += missing;
  }
  const which = `${count === 1 ? '' : 'the first is '}${lineWord} ${first}`;
  const notice = `Passed over ${counted(count, lineWord)} without data among the rows of ${source} (${which}).`;
  return { isOutOfStep: count > 0, notices: count > 0 ? [notice] : [] };
}
