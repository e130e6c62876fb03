import { limitError } from './errors.ts';

// docs/reference/limits.md states these.

/** The most rows held in memory. Their labels are one JavaScript array. */
export const MAX_ROWS = 2 ** 25;
/** The widest data accepted. Scaling and a linear model each keep a number a column, 512 MB at this width. */
export const MAX_COLUMNS = 2 ** 26;
/** The most cells of a dense matrix: 4 GB as Float64. */
export const MAX_CELLS = 2 ** 29;
/** The most bytes of a file, after unpacking. */
export const MAX_BYTES = 2 ** 31 - 1;

/** Just under JavaScript's longest string. */
export const MAX_TEXT_BYTES = 500 * 2 ** 20;
export const MAX_TABLE_COLUMNS = 2 ** 20;
/** 2 GB as Float64. */
const MAX_TABLE_CELLS = 2 ** 28;
/** The most different texts among a table's cells: what a Map can hold. */
export const MAX_TEXTS = 2 ** 24 - 1;

// A worksheet or an ARFF file has to fit in the JavaScript heap, cell by cell.
export const MAX_DOCUMENT_BYTES = 2 ** 28;
export const MAX_HEAP_ROWS = 2 ** 22;
const MAX_HEAP_CELLS = 2 ** 26;

export function checkRows(rows: number, source = 'The data'): void {
  if (rows <= MAX_ROWS) return;
  throw limitError(
    `${source} has more than the limit of ${MAX_ROWS} rows. Use fewer, or stream a text file with \`kernel: 'linear'\` \`solver: 'asgd'\`.`,
  );
}

export function checkCells(rows: number, columns: number, source = 'The data'): void {
  checkRows(rows, source);
  if (rows * columns <= MAX_CELLS) return;
  throw limitError(
    `${source} has ${rows} rows of ${columns} columns, more than the ${MAX_CELLS} cells that a dense matrix can hold. ` +
      'Use fewer rows, or a sparse form such as LIBSVM text.',
  );
}

export function checkTableSize(
  source: string | undefined,
  rows: number,
  columns: number,
  cells: number = rows * columns,
): void {
  const excess =
    (rows > MAX_ROWS && `${MAX_ROWS} rows`) ||
    (columns > MAX_TABLE_COLUMNS && `${MAX_TABLE_COLUMNS} columns`) ||
    (cells > MAX_TABLE_CELLS && `${MAX_TABLE_CELLS} cells`);
  if (excess)
    throw limitError(
      `${source ?? 'The data'} has more than a table's limit of ${excess}. Use fewer, or save it as npy or LIBSVM text.`,
    );
}

export function checkHeapCells(source: string, cells: number): void {
  if (cells > MAX_HEAP_CELLS)
    throw limitError(`${source} has more than its format's limit of ${MAX_HEAP_CELLS} cells. Save it as CSV.`);
}
