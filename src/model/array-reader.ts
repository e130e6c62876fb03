import { MAX_CLASSES, pairCount } from './pairs.ts';
import { demand, isObject, type StoredArrays, type StoredModel } from './stored.ts';
import type { Voting } from './tally.ts';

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

export function storeVoting({ absent, sigmoids, labelsByVote = false }: Voting): StoredModel {
  return { head: { absentClasses: absent, labelsByVote }, arrays: sigmoids ? { sigmoids } : {} };
}

/** Reads back what `storeVoting` gave. After it, `head.parameters` is an object. */
export function restoreVoting({ head, arrays }: StoredModel, classCount: number, calibrated: boolean): Voting {
  demand(isObject(head.parameters) && classCount <= MAX_CLASSES, 'it has no parameters');
  const { absentClasses: absent, labelsByVote } = head.parameters;
  demand(typeof labelsByVote === 'boolean', 'it has no valid labelsByVote');
  demand(
    Array.isArray(absent) &&
      absent.length <= classCount - 2 &&
      absent.every((index) => Number.isInteger(index) && index >= 0 && index < classCount),
    'it has no valid absentClasses',
  );
  const sigmoids = calibrated ? new ArrayReader(arrays).numbers('sigmoids', 2 * pairCount(classCount)) : undefined;
  return { classCount, absent, sigmoids, labelsByVote };
}
