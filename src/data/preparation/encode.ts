import { errorInCell, type InputError } from '../../base/errors.ts';
import { checkCells } from '../../base/limits.ts';
import { counted, describeColumn, describeValue, listed, type Provenance } from '../../base/messages.ts';
import type { Dataset } from '../dataset.ts';
import type { Column } from '../table.ts';
import type { Matrix } from '../types.ts';
import { asCategories, asNumbers, MISSING, UNSEEN } from './convert.ts';
import { inputName, outputWidth, type Preparation } from './shape.ts';

/** One input column with no gaps left: scaled numbers, or category indices. `offset` is its first output column. */
type Ready = { offset: number } & ({ numbers: Float64Array; shift: number; divisor: number } | { codes: Int32Array });

/** Rows written together, so that column-wise reads and row-wise writes both stay in the cache. */
const BLOCK_ROWS = 64;

/** Imputes, encodes and scales one column for each of the model's inputs. */
export function encodeColumns(
  preparation: Preparation,
  columns: readonly Column[],
  data: Dataset,
  notices: string[],
): Matrix {
  const ready = readyColumns(preparation, columns, data, notices);
  const write = preparation.layout === 'dense' ? writeDense : writeSparse;
  return write(ready, data.x.shape[0], outputWidth(preparation));
}

function readyColumns(preparation: Preparation, columns: readonly Column[], data: Dataset, notices: string[]): Ready[] {
  const ready: Ready[] = [];
  const gaps: string[] = [];
  let imputed = 0;
  for (let j = 0, offset = 0, next = 0; j < columns.length; j++) {
    let missing = 0;
    if (preparation.encodings[next]?.column === j) {
      const encoding = preparation.encodings[next++];
      const unseen = new Set<string>();
      const codes = asCategories(columns[j], encoding, unseen);
      for (let row = 0; row < codes.length; row++) {
        if (codes[row] !== MISSING) continue;
        codes[row] = encoding.fill;
        missing++;
      }
      if (unseen.size > 0) {
        const values = listed([...unseen].map(describeValue));
        notices.push(`Training never saw ${values} in ${describeColumn(columns[j].name)}; encoded as zeros.`);
      }
      ready.push({ offset, codes });
      offset += encoding.categories.length;
    } else {
      const given = asNumbers(columns[j], data);
      const shift = preparation.shift?.[j] ?? 0;
      const divisor = preparation.divisor?.[j] ?? 1;
      let numbers = given;
      for (let row = 0; row < given.length; row++) {
        if (Number.isFinite((given[row] - shift) / divisor)) continue;
        if (!Number.isNaN(given[row])) throw overflow(preparation, data, row, j, given[row]);
        if (missing++ === 0) numbers = given.slice();
        numbers[row] = preparation.fill?.[j] ?? 0;
      }
      ready.push({ offset: offset++, numbers, shift, divisor });
    }
    if (missing > 0) gaps.push(`${missing} in ${describeColumn(columns[j].name)}`);
    imputed += missing;
  }
  if (imputed > 0) {
    const filler = preparation.fill ? 'the training mean or commonest category' : 'zero';
    notices.push(`Imputed ${counted(imputed, 'missing value')} with ${filler}: ${listed(gaps)}.`);
  }
  return ready;
}

function writeDense(columns: readonly Ready[], rows: number, width: number): Matrix {
  checkCells(rows, width);
  const data = new Float64Array(rows * width);
  for (let start = 0; start < rows; start += BLOCK_ROWS) {
    const end = Math.min(rows, start + BLOCK_ROWS);
    for (const column of columns) {
      const { offset } = column;
      if ('codes' in column) {
        const { codes } = column;
        for (let row = start; row < end; row++) if (codes[row] !== UNSEEN) data[row * width + offset + codes[row]] = 1;
      } else {
        const { numbers, shift, divisor } = column;
        for (let row = start; row < end; row++) data[row * width + offset] = (numbers[row] - shift) / divisor;
      }
    }
  }
  return { data, shape: [rows, width] };
}

function writeSparse(columns: readonly Ready[], rows: number, width: number): Matrix {
  const data = new Float64Array(rows * columns.length);
  const indices = new Int32Array(data.length);
  const indptr = new Int32Array(rows + 1);
  let count = 0;
  for (let row = 0; row < rows; row++) {
    for (const column of columns) {
      const oneHot = 'codes' in column;
      const value = oneHot
        ? Number(column.codes[row] !== UNSEEN)
        : (column.numbers[row] - column.shift) / column.divisor;
      if (value === 0) continue;
      data[count] = value;
      indices[count++] = oneHot ? column.offset + column.codes[row] : column.offset;
    }
    indptr[row + 1] = count;
  }
  return { data: data.slice(0, count), indices: indices.slice(0, count), indptr, shape: [rows, width] };
}

export function overflow(
  preparation: Preparation,
  place: Provenance,
  row: number,
  j: number,
  value: number,
): InputError {
  return errorInCell(
    place,
    row,
    inputName(preparation, j),
    `${value} is so far outside the ` + 'training values that scaling it gives Infinity. Correct it.',
  );
}
