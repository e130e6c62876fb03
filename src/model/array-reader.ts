import { demand, type StoredArrays } from './stored.ts';

/** Checks every length and index, since prediction trusts them. */
export class ArrayReader {
  readonly #arrays: StoredArrays;

  constructor(arrays: StoredArrays) {
    this.#arrays = arrays;
  }

  numbers(name: string, length: number): Float64Array {
    const values = this.#arrays[name];
    demand(
      values instanceof Float64Array && values.length === length,
      `the array "${name}" is missing or has the wrong length`,
    );
    let finite = true;
    for (let at = 0; at < length; at++) finite &&= Number.isFinite(values[at]);
    demand(finite, `the array "${name}" holds a value that is not finite`);
    return values;
  }

  indices(name: string, limit: number, length?: number): Int32Array {
    const values = this.#arrays[name];
    demand(
      values instanceof Int32Array && values.length === (length ?? values.length),
      `the array "${name}" is missing or has the wrong length`,
    );
    let inRange = true;
    for (let at = 0; at < values.length; at++) inRange &&= values[at] >= 0 && values[at] < limit;
    demand(inRange, `the array "${name}" holds an index out of range`);
    return values;
  }

  starts(name: string, rows: number): Int32Array {
    const starts = this.indices(name, 2 ** 31, rows + 1);
    demand(
      starts.every((start, row) => (row === 0 ? start === 0 : start >= starts[row - 1])),
      `the array "${name}" is out of order`,
    );
    return starts;
  }
}
