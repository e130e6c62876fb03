import { InputError } from './errors.ts';

/** The widest data accepted. Scaling and a linear model each keep a number a column, 512 MB at this width. */
export const MAX_COLUMNS = 2 ** 26;
/** The most cells of a dense matrix: 4 GB as Float64. */
export const MAX_CELLS = 2 ** 29;
/** The most bytes of a file, after unpacking. */
export const MAX_BYTES = 2 ** 31 - 1;
/** The most bytes of a text table or a worksheet, whose cells all have to fit in the JavaScript heap. */
export const MAX_TEXT_BYTES = 2 ** 28;

export function checkCells(rows: number, columns: number, source = 'The data'): void {
  if (rows * columns <= MAX_CELLS) return;
  throw new InputError(
    `${source} has ${rows} rows of ${columns} columns, more than the ${MAX_CELLS} cells that a dense matrix can hold. ` +
      'Use fewer rows, or a sparse form such as LIBSVM text.',
  );
}
