import { job, STRIP, type Work } from './job.ts';
import type { Workspace } from './workspace.ts';

/** Part of a matrix of doubles in the heap: `values` starts at its first entry, and its rows lie `stride` apart. */
export interface Block {
  values: Float64Array;
  stride: number;
}

export const blockAt = ({ values, stride }: Block, row: number, column: number): Block => ({
  values: values.subarray(row * stride + column),
  stride,
});

export interface Product {
  out: Block;
  left: Block;
  right: Block;
  rows: number;
  columns: number;
  width: number;
  scale?: number;
  /** Only the lower triangle of `out` is needed. */
  lowerOnly?: boolean;
}

/** Keeps a chunk short, and its rows in cache. */
const ROWS_PER_JOB = 4096;

/** out += scale · left · rightᵀ */
export function* addProduct({ heap, threads }: Workspace, product: Product): Work {
  const { out, left, right, columns, width, scale = 1, lowerOnly } = product;
  if (width === 0) return;
  const mark = heap.mark();
  const scratchBytes = 8 * STRIP * width;
  const scratch = heap.reserve(Uint8Array, threads * scratchBytes);
  for (let first = 0; first < product.rows; first += ROWS_PER_JOB) {
    const rows = Math.min(ROWS_PER_JOB, product.rows - first);
    const fields = {
      left: left.values.byteOffset + 8 * first * left.stride,
      leftStride: left.stride,
      right: right.values,
      rightStride: right.stride,
      out: out.values.byteOffset + 8 * first * out.stride,
      outStride: out.stride,
      lowerOnly: Number(lowerOnly === true && first === 0),
      rows,
      columns,
      width,
      scale,
      scratch,
      scratchBytes,
    };
    yield job('add_product', 'f64', fields, Math.ceil(columns / STRIP), 2 * rows * columns * width);
  }
  heap.release(mark);
}

const PANEL = 32;

/** Cholesky's factorisation in place, for a matrix too small to repay the routines. False if it is not positive definite. */
export function factorSmall({ values, stride }: Block, size: number): boolean {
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

function invertPanel({ values, stride }: Block, size: number, inverse: Float64Array): void {
  for (let i = 0; i < size; i++) {
    for (let j = 0; j <= i; j++) {
      let sum = Number(i === j);
      for (let k = j; k < i; k++) sum -= values[i * stride + k] * inverse[k * PANEL + j];
      inverse[i * PANEL + j] = sum / values[i * stride + i];
    }
  }
}

/** Moves the panel's columns of `rows` rows into `held`, leaving zeros. */
function takeColumns({ values, stride }: Block, rows: number, size: number, held: Float64Array): void {
  for (let i = 0; i < rows; i++) {
    for (let j = 0; j < size; j++) {
      held[i * PANEL + j] = values[i * stride + j];
      values[i * stride + j] = 0;
    }
  }
}

/**
 * Replaces the lower triangle of the first `size` rows, a symmetric A, by L with A = L·Lᵀ, and the rows X below
 * them by X·L⁻ᵀ. `rowsBelow(columns)` says how many rows of X have a non-zero in their first `columns`.
 * Returns false if A is not positive definite.
 */
export function* cholesky(
  workspace: Workspace,
  matrix: Block,
  size: number,
  rowsBelow: (columns: number) => number = () => 0,
): Work<boolean> {
  const { heap } = workspace;
  const mark = heap.mark();
  const inverse = heap.zeros(Float64Array, PANEL * PANEL);
  const held = heap.reserve(Float64Array, (size + rowsBelow(size)) * PANEL);
  let definite = true;
  for (let first = 0; definite && first < size; first += PANEL) {
    const columns = Math.min(PANEL, size - first);
    const rows = size - first + rowsBelow(first + columns);
    const done = blockAt(matrix, first, 0);
    const panel = blockAt(matrix, first, first);
    yield* addProduct(workspace, { out: panel, left: done, right: done, rows, columns, width: first, scale: -1 });
    definite = factorSmall(panel, columns);
    invertPanel(panel, columns, inverse);
    const out = blockAt(panel, columns, 0);
    takeColumns(out, rows - columns, columns, held);
    const [left, right] = [held, inverse].map((values) => ({ values, stride: PANEL }));
    yield* addProduct(workspace, { out, left, right, rows: rows - columns, columns, width: columns });
  }
  heap.release(mark);
  return definite;
}

/** x ← L⁻¹·x */
export function solveLower({ values, stride }: Block, x: Float64Array): Float64Array {
  for (let i = 0; i < x.length; i++) {
    let sum = x[i];
    for (let k = 0; k < i; k++) sum -= values[i * stride + k] * x[k];
    x[i] = sum / values[i * stride + i];
  }
  return x;
}

/** x ← L⁻ᵀ·x */
export function solveUpper({ values, stride }: Block, x: Float64Array): Float64Array {
  for (let i = x.length - 1; i >= 0; i--) {
    const solved = x[i] / values[i * stride + i];
    x[i] = solved;
    for (let k = 0; k < i; k++) x[k] -= values[i * stride + k] * solved;
  }
  return x;
}
