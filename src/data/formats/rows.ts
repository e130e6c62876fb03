import type { Cell } from '../cells/numbers.ts';
import { isNumeric } from '../cells/numbers.ts';
import { filledCount } from './grid.ts';
import { isWord } from './header.ts';
import type { SourceOptions } from './options.ts';

// The one rule for what is a row of a table: a line that fits the table is a row. A line is passed over only if it
// looks like something else and also cannot be a row, because it does not fit or lacks the label that is needed.

export interface Line {
  readonly cells: Cell[];
  /** Its row in the grid, and its line from 1. */
  readonly row: number;
  readonly line: number;
}

/** What a line is, if not a row. Notices give this in place of its text, which may hold cells of ignored columns. */
export type NonRow = 'a title' | 'a comment' | 'a row of units' | 'a repeated header' | 'a row of totals' | 'a note';

/** How many cells a line has up to its last filled one. */
export function extent(cells: readonly Cell[]): number {
  let end = cells.length;
  while (end > 0 && cells[end - 1] === '') end--;
  return end;
}

/** `# text`, `% text` or `// text`, but not a header whose first name is "#" or "# of rooms". */
export function looksLikeComment(cells: readonly Cell[]): boolean {
  const first = cells[0];
  if (typeof first !== 'string') return false;
  if (first === '#' || first.startsWith('```')) return extent(cells) === 1;
  return /^(?:#|%|\/\/) (?!of )/.test(first);
}

/** Judges the lines of one table, by some of them. */
export class RowRule {
  readonly #lines: readonly Line[];
  readonly #width: number;
  readonly #needsLabels: boolean;
  readonly #trainedNumbers: Set<number> | undefined;
  readonly #holdsNumbers = new Map<number, boolean>();

  constructor(lines: readonly Line[], width: number, { expected, labelled }: SourceOptions, header?: readonly Cell[]) {
    this.#lines = lines;
    this.#width = width;
    this.#needsLabels = labelled ?? !expected;
    this.#trainedNumbers = expected?.numberColumns(width, header?.map(String));
  }

  /** It has the table's cells, and no word where the table has numbers. */
  fits(cells: readonly Cell[]): boolean {
    return this.#hasWidth(cells) && !cells.some((cell, position) => isWord(cell) && this.#isNumberColumn(position));
  }

  /** For any line below the header. */
  anywhere(cells: readonly Cell[], header?: readonly Cell[]): NonRow | undefined {
    if (looksLikeComment(cells)) return this.#mayBeRow(cells) ? undefined : 'a comment';
    if (!this.#hasWidth(cells) && String(cells[0]).startsWith('#')) return 'a comment';
    if (!header?.every((name, position) => name === (cells[position] ?? '')) || !header.some(isWord)) return undefined;
    // As a row to learn from, it would make the label's name a class.
    return this.#needsLabels || !this.fits(cells) ? 'a repeated header' : undefined;
  }

  /** For a line above the first full one of a table without a header. */
  isTitle(cells: readonly Cell[]): boolean {
    return !this.fits(cells) || (this.#needsLabels && filledCount(cells) === 1 && !this.#recurs(cells));
  }

  /** For the line under the header: one such as `(cm), -, kg` stands over numbers and has none. */
  isUnits(cells: readonly Cell[], next: readonly Cell[]): boolean {
    if (cells.some(isNumeric) || this.fits(cells) || this.#recurs(cells)) return false;
    const words = cells.filter((cell, position) => isWord(cell) && isNumeric(next[position] ?? '')).length;
    return words >= (cells.every((cell) => /^(?:|-|\(.*\)|\[.*\])$/.test(String(cell))) ? 1 : 2);
  }

  /** For the last line. */
  footer({ cells, line }: Line, previous: Line): NonRow | undefined {
    const first = cells.find((cell) => cell !== '');
    if (!isWord(first) || this.#width < 2) return undefined;
    const fits = this.fits(cells);
    if ((fits && (!this.#needsLabels || this.#hasLoneTexts())) || this.#recurs(cells)) return undefined;
    if (/^(?:grand )?totals?:?$/i.test(first)) {
      return !fits || (cells.includes('') && cells.filter(isWord).length === 1) ? 'a row of totals' : undefined;
    }
    // Where the line fits, its cell may be a value such as "San Luis Obispo".
    const wording = fits ? /:|(?:\s+\S+){3}/ : /[:\s]/;
    return filledCount(cells) === 1 && (line > previous.line + 1 || wording.test(first)) ? 'a note' : undefined;
  }

  /** Whether a table of a text and its label has rows without one, as it does where the labels are tags. */
  #hasLoneTexts(): boolean {
    const isLone = ({ cells }: Line): boolean => cells[1] === '' && isWord(cells[0]) && !looksLikeComment(cells);
    const lastFull = this.#lines.findLastIndex(({ cells }) => filledCount(cells) === 2);
    return this.#width === 2 && this.#lines.slice(1, Math.max(0, lastFull)).some(isLone);
  }

  #hasWidth(cells: readonly Cell[]): boolean {
    return cells.length >= this.#width && extent(cells) <= this.#width;
  }

  /** A spreadsheet pads a comment to the table's width, but it then has no label. */
  #mayBeRow(cells: readonly Cell[]): boolean {
    return this.fits(cells) && !(this.#needsLabels && this.#width > 1 && filledCount(cells) === 1);
  }

  /** Whether another line has one of its words in the same column, which makes that word a value. */
  #recurs(cells: readonly Cell[]): boolean {
    const hasToo = (position: number): boolean =>
      this.#lines.some((other) => other.cells !== cells && other.cells[position] === cells[position]);
    return cells.some((cell, position) => isWord(cell) && hasToo(position));
  }

  #isNumberColumn(position: number): boolean {
    if (this.#trainedNumbers) return this.#trainedNumbers.has(position);
    let holds = this.#holdsNumbers.get(position);
    if (holds === undefined) {
      const cells = this.#lines.filter(({ cells }) => this.#hasWidth(cells)).map(({ cells }) => cells[position]);
      holds = cells.some(isNumeric) && cells.filter(isNumeric).length >= cells.filter(isWord).length;
      this.#holdsNumbers.set(position, holds);
    }
    return holds;
  }
}
