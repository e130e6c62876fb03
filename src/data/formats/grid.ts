import { checkTableSize } from '../../base/limits.ts';
import type { Cell } from '../cells/numbers.ts';
import type { Capacity } from '../sources/column-builder.ts';
import { ColumnBuilder } from '../sources/column-builder.ts';

/** Cells as they stand in a file, before the header is known. They are kept by column. */
export class Grid {
  rows = 0;
  readonly columns: ColumnBuilder[] = [];
  /** Each row's line, from 1, and how many cells it has. */
  readonly lines: Int32Array;
  readonly lengths: Int32Array;
  /** For a row whose cells run over several lines: how many. */
  readonly heights: Map<number, number> = new Map();
  /** The line of the first quote that is never closed or is followed by more text. */
  brokenQuote: number | undefined;
  readonly #capacity: Capacity;

  constructor(source: string, mostRows: number) {
    checkTableSize(source, mostRows, 1);
    this.#capacity = { source, rows: mostRows, texts: 0 };
    [this.lines, this.lengths] = [new Int32Array(mostRows), new Int32Array(mostRows)];
  }

  column(position: number): ColumnBuilder {
    while (position >= this.columns.length)
      checkTableSize(this.#capacity.source, this.#capacity.rows, this.columns.push(new ColumnBuilder(this.#capacity)));
    return this.columns[position];
  }

  endRow(line: number, length: number): void {
    this.lines[this.rows] = line;
    this.lengths[this.rows++] = length;
  }

  addRow(line: number, cells: readonly (Cell | undefined)[], length: number = cells.length): void {
    this.column(Math.max(0, length - 1));
    cells.forEach((cell, position) => {
      if (typeof cell === 'number') this.columns[position].setNumber(this.rows, cell);
      else if (cell) this.columns[position].setText(this.rows, cell);
    });
    this.endRow(line, length);
  }

  cells(row: number): Cell[] {
    return Array.from({ length: this.lengths[row] }, (_, position) => this.columns[position]?.cell(row) ?? '');
  }

  /** How many cells a row has up to its last filled one. */
  extent(row: number): number {
    let end = Math.min(this.lengths[row], this.columns.length);
    while (end > 0 && this.columns[end - 1].cell(row) === '') end--;
    return end;
  }
}

export const filledCount = (cells: readonly Cell[]): number =>
  cells.reduce<number>((count, cell) => count + Number(cell !== ''), 0);

/** The commonest size and the share of the items that have it. Of equally common ones the first above 1 wins. */
export function commonest(sizes: ArrayLike<number> & Iterable<number>): { size: number; share: number } {
  const counts = new Map<number, number>();
  for (const size of sizes) counts.set(size, (counts.get(size) ?? 0) + 1);
  let [best, most] = [0, 0];
  for (const [size, count] of counts) if (count > most || (count === most && best <= 1)) [best, most] = [size, count];
  return { size: best, share: most / Math.max(1, sizes.length) };
}
