import { errorInCell, type InputError, limitError } from '../../base/errors.ts';
import { checkCells, MAX_CELLS } from '../../base/limits.ts';
import type { Provenance } from '../../base/messages.ts';
import { counted, describeColumn, listed } from '../../base/messages.ts';
import type { Dataset } from '../dataset.ts';
import { ENCODERS } from '../encoders/all.ts';
import type { Encoded } from '../encoders/encoder.ts';
import { toDense } from '../matrix.ts';
import type { Column } from '../table.ts';
import type { Matrix } from '../types.ts';
import { scalerOf } from './scaling.ts';
import type { Preparation } from './shape.ts';
import { inputName } from './shape.ts';

/** What one input column has become, and its first output column. */
type PlacedColumns = Exclude<Encoded, { numbers: unknown }> & { offset: number };

/** Rows written together, so that column-wise reads and row-wise writes both stay in the cache. */
const BLOCK_ROWS = 64;

/** Encodes, imputes and scales one column for each of the model's inputs. */
export function encodeColumns(
  preparation: Preparation,
  columns: readonly Column[],
  data: Dataset,
  notices: string[],
): Matrix {
  const encodings = new Map(preparation.encodings.map((encoding) => [encoding.column, encoding]));
  const blocks: PlacedColumns[] = [];
  const gapColumns: Float64Array[] = [];
  const imputed: [count: number, name: string][] = [];
  let offset = 0;
  for (const [at, column] of columns.entries()) {
    const encoding = encodings.get(at) ?? { kind: 'number', column: at };
    const encoder = ENCODERS[encoding.kind];
    const encoded = encoder.apply(encoding, column, { data, notices });
    if ('numbers' in encoded) {
      const { numbers } = encoded;
      const { values, gaps } = scaleNumbers(preparation, at, numbers, data);
      if (gaps > 0) imputed.push([gaps, column.name]);
      if (encoding.kind === 'number' && encoding.hasGaps)
        gapColumns.push(numbers.map((value) => Number(Number.isNaN(value))));
      blocks.push({ offset, columns: [values] });
    } else blocks.push({ offset, ...encoded });
    offset += encoder.width(encoding);
  }
  if (imputed.length > 0) {
    const total = counted(
      imputed.reduce((all, [count]) => all + count, 0),
      'missing value',
    );
    const where = listed(imputed.map(([count, name]) => `${count} in ${describeColumn(name)}`));
    notices.push(`Imputed ${total} with ${preparation.fill ? 'the training mean' : 'zero'}: ${where}.`);
  }
  blocks.push({ offset, columns: gapColumns });
  return (preparation.layout === 'dense' ? writeDense : writeSparse)(
    blocks,
    data.x.shape[0],
    offset + gapColumns.length,
  );
}

function scaleNumbers(
  preparation: Preparation,
  column: number,
  given: Float64Array,
  data: Dataset,
): { values: Float64Array; gaps: number } {
  const scale = scalerOf(preparation, column);
  const values = new Float64Array(given.length);
  let gaps = 0;
  for (let row = 0; row < given.length; row++) {
    const isGap = Number.isNaN(given[row]);
    gaps += Number(isGap);
    values[row] = scale(isGap ? (preparation.fill?.[column] ?? 0) : given[row]);
    if (!Number.isFinite(values[row])) throw overflow(preparation, data, row, column, given[row]);
  }
  return { values, gaps };
}

function writeDense(blocks: readonly PlacedColumns[], rows: number, width: number): Matrix {
  if (blocks.some((block) => 'vectors' in block)) return toDense(writeSparse(blocks, rows, width));
  checkCells(rows, width);
  const data = new Float64Array(rows * width);
  for (let start = 0; start < rows; start += BLOCK_ROWS) {
    const end = Math.min(rows, start + BLOCK_ROWS);
    for (const block of blocks) {
      const { offset } = block;
      if ('codes' in block) {
        const { codes } = block;
        for (let row = start; row < end; row++) if (codes[row] >= 0) data[row * width + offset + codes[row]] = 1;
        continue;
      }
      for (let at = 0; at < block.columns.length; at++) {
        const values = block.columns[at];
        for (let row = start; row < end; row++) data[row * width + offset + at] = values[row];
      }
    }
  }
  return { data, shape: [rows, width] };
}

function mostEntries(block: PlacedColumns, rows: number): number {
  if (!('vectors' in block)) return 'codes' in block ? rows : rows * block.columns.length;
  const { indptr } = block.vectors;
  return block.codes.reduce((total, code) => total + (code < 0 ? 0 : indptr[code + 1] - indptr[code]), 0);
}

function writeSparse(blocks: readonly PlacedColumns[], rows: number, width: number): Matrix {
  const most = blocks.reduce((total, block) => total + mostEntries(block, rows), 0);
  if (most > MAX_CELLS)
    throw limitError(`Encoded, the rows would have more than the limit of ${MAX_CELLS} values. Use fewer rows.`);
  const [data, indices, indptr] = [new Float64Array(most), new Int32Array(most), new Int32Array(rows + 1)];
  let count = 0;
  const put = (column: number, value: number): void => {
    if (value === 0) return;
    data[count] = value;
    indices[count++] = column;
  };
  for (let row = 0; row < rows; row++) {
    for (const block of blocks) {
      if (!('codes' in block)) {
        for (let at = 0; at < block.columns.length; at++) put(block.offset + at, block.columns[at][row]);
        continue;
      }
      const code = block.codes[row];
      if (code < 0) continue;
      if (!('vectors' in block)) put(block.offset + code, 1);
      else {
        const { vectors } = block;
        for (let at = vectors.indptr[code]; at < vectors.indptr[code + 1]; at++)
          put(block.offset + vectors.indices[at], vectors.data[at]);
      }
    }
    indptr[row + 1] = count;
  }
  return { data: data.subarray(0, count), indices: indices.subarray(0, count), indptr, shape: [rows, width] };
}

export function overflow(
  preparation: Preparation,
  place: Provenance,
  row: number,
  column: number,
  value: number,
): InputError {
  const problem = `${value} is so far outside the training values that scaling it gives Infinity. Correct it.`;
  return errorInCell(place, row, inputName(preparation, column), problem);
}
