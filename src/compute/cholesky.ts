import { job, precisionOf, type Reals, realsOf, STRIP, type Work } from './job.ts';
import type { Workspace } from './workspace.ts';

/** Part of a matrix in the heap: `values` starts at its first entry, and its rows lie `stride` apart. */
export interface Submatrix<Values extends Reals = Float64Array> {
  values: Values;
  stride: number;
}

export const blockAt = <Values extends Reals>(
  { values, stride }: Submatrix<Values>,
  row: number,
  column: number,
): Submatrix<Values> => ({
  values: values.subarray(row * stride + column) as Values,
  stride,
});

/** Its three matrices have one precision. */
export interface Product {
  out: Submatrix<Reals>;
  left: Submatrix<Reals>;
  right: Submatrix<Reals>;
  rows: number;
  columns: number;
  width: number;
  scale?: number;
  /** Only the lower triangle of `out` is needed. */
  lowerOnly?: boolean;
  /** From this row on, `out` is replaced, not added to. With up to `STRIP` columns it may then be `left` itself. */
  replacesFrom?: number;
  /** From this row on, `left` is upper triangular. */
  triangleFrom?: number;
}

/** Keeps a chunk short, and its rows in cache. It is a multiple of the routine's tiles. */
const BAND_ROWS = 384;

/** out += scale · left · rightᵀ */
export function* addProduct({ heap, threads }: Workspace, product: Product): Work {
  const {
    out,
    left,
    right,
    rows,
    columns,
    width,
    scale = 1,
    lowerOnly = false,
    replacesFrom = rows,
    triangleFrom = rows,
  } = product;
  if (width === 0 || rows === 0) return;
  const mark = heap.mark();
  const scratchBytes = out.values.BYTES_PER_ELEMENT * STRIP * width;
  const fields = {
    rows,
    columns,
    width,
    scale,
    triangleFrom,
    scratchBytes,
    left: left.values,
    leftStride: left.stride,
    right: right.values,
    rightStride: right.stride,
    out: out.values,
    outStride: out.stride,
    lowerOnly: Number(lowerOnly),
    replacesFrom,
    bandRows: BAND_ROWS,
    scratch: heap.reserve(Uint8Array, threads * scratchBytes),
  };
  const chunks = Math.ceil(columns / STRIP) * Math.ceil(rows / BAND_ROWS);
  yield job('add_product', precisionOf(out.values), fields, chunks, 2 * rows * columns * width);
  heap.release(mark);
}

const PANEL = 32;

/** Cholesky's factorisation in place, for a matrix too small to repay the routines. False if it is not positive definite. */
export function factorSmall({ values, stride }: Submatrix<Reals>, size: number): boolean {
  for (let i = 0; i < size; i++) {
    for (let j = 0; j <= i; j++) {
      let sum = values[i * stride + j];
      for (let k = 0; k < j; k++) sum -= values[i * stride + k] * values[j * stride + k];
      if (j === i && !(sum > 0 && sum < Number.POSITIVE_INFINITY)) return false;
      values[i * stride + j] = j === i ? Math.sqrt(sum) : sum / values[j * stride + j];
    }
  }
  return true;
}

function invertPanel({ values, stride }: Submatrix<Reals>, size: number, inverse: Reals): void {
  for (let i = 0; i < size; i++) {
    for (let j = 0; j <= i; j++) {
      let sum = Number(i === j);
      for (let k = j; k < i; k++) sum -= values[i * stride + k] * inverse[k * PANEL + j];
      inverse[i * PANEL + j] = sum / values[i * stride + i];
    }
  }
}

/**
 * Replaces the lower triangle of the first `size` rows, a symmetric A, by L with A = L·Lᵀ, and `rowsBelow` rows X below
 * them by X·L⁻ᵀ. With `inverts`, the upper triangle of `size` further rows becomes L⁻ᵀ. Returns false if A is not
 * positive definite.
 */
export function* cholesky(
  workspace: Workspace,
  matrix: Submatrix<Reals>,
  size: number,
  rowsBelow = 0,
  inverts = false,
): Work<boolean> {
  const { heap } = workspace;
  const mark = heap.mark();
  const inverse = { values: heap.zeros<Reals>(realsOf(precisionOf(matrix.values)), PANEL * PANEL), stride: PANEL };
  for (let i = 0; inverts && i < size; i++) {
    const line = (size + rowsBelow + i) * matrix.stride;
    // It starts as the identity, of which only the part near the diagonal is ever read.
    matrix.values.fill(0, line + Math.max(0, i - PANEL), line + Math.min(size, i + PANEL));
    matrix.values[line + i] = 1;
  }
  let definite = true;
  for (let first = 0; definite && first < size; first += PANEL) {
    const columns = Math.min(PANEL, size - first);
    const triangleFrom = size - first + rowsBelow;
    const rows = triangleFrom + (inverts ? first : 0);
    const done = blockAt(matrix, first, 0);
    const panel = blockAt(matrix, first, first);
    yield* addProduct(workspace, {
      out: panel,
      left: done,
      right: done,
      rows,
      columns,
      width: first,
      scale: -1,
      triangleFrom,
      replacesFrom: triangleFrom,
    });
    definite = factorSmall(panel, columns);
    invertPanel(panel, columns, inverse.values);
    const out = blockAt(panel, columns, 0);
    yield* addProduct(workspace, {
      out,
      left: out,
      right: inverse,
      rows: inverts ? rows : rows - columns,
      columns,
      width: columns,
      replacesFrom: 0,
    });
  }
  heap.release(mark);
  return definite;
}

/** x ← L⁻¹·x */
export function solveLower({ values, stride }: Submatrix, x: Float64Array): Float64Array {
  for (let i = 0; i < x.length; i++) {
    let sum = x[i];
    for (let k = 0; k < i; k++) sum -= values[i * stride + k] * x[k];
    x[i] = sum / values[i * stride + i];
  }
  return x;
}

/** x ← L⁻ᵀ·x */
export function solveUpper({ values, stride }: Submatrix, x: Float64Array): Float64Array {
  for (let i = x.length - 1; i >= 0; i--) {
    const solved = x[i] / values[i * stride + i];
    x[i] = solved;
    for (let k = 0; k < i; k++) x[k] -= values[i * stride + k] * solved;
  }
  return x;
}
