import { InputError } from '../../base/errors.ts';
import { range } from '../../base/vectors.ts';
import { selectMatrixRows } from '../../data/matrix.ts';
import type { Matrix } from '../../data/types.ts';
import { demand } from '../../model/stored.ts';
import { customValues, type KernelFunction } from './of-spec.ts';

const ROWS = 6;
/** Engines differ in the last digits of exp and pow, and a function may sum in another order. */
const TOLERANCE = 1e-6;

/** A custom kernel's values among a few support vectors. A model file cannot hold the function, so it holds these. */
export function fingerprintOf(kernel: KernelFunction, basis: Matrix): number[] {
  const count = Math.min(ROWS, basis.shape[0]);
  const rows = selectMatrixRows(
    basis,
    range(count).map((at) => (at * basis.shape[0]) / count),
  );
  const value = customValues(kernel, rows, rows);
  return [...range(count)].flatMap((row) => Array.from(range(row + 1), (column) => value(row, column)));
}

export function checkFingerprint(stored: unknown, kernel: KernelFunction, basis: Matrix): void {
  demand(Array.isArray(stored) && stored.every(Number.isFinite), 'it has no valid kernelValues');
  const found = fingerprintOf(kernel, basis);
  const rounding = 1e-12 * Math.max(...found.map(Math.abs));
  const at = stored.findIndex((value, k) => !(Math.abs(found[k] - value) <= TOLERANCE * Math.abs(value) + rounding));
  if (at < 0) return;
  throw new InputError(
    `kernel: this is not the function that the model was trained with. For two of its rows that one gave ${stored[at]}, and this gives ${found[at]}.`,
  );
}
