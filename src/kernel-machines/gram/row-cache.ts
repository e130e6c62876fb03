import { pick, range } from '../../base/vectors.ts';
import { type Precision, padded, type Reals, realsOf, type Work } from '../../compute/job.ts';
import type { Workspace } from '../../compute/workspace.ts';
import { combineRows, diagonalOf, type Gram, gatherBlock } from './gram.ts';
import type { KernelSource } from './source.ts';

const NONE = -1;

/**
 * Kernel values of any row against one group of rows, such as a class. Kept by class, a row's values against its own class
 * serve every pair that the class is in. A value is the same whenever it is worked out, and sums are taken in the
 * same order, so the cache's size changes no result.
 */
export class GroupCache {
  readonly columns: Int32Array;
  readonly stride: number;
  readonly values: Reals;
  /** Each data row's line in `values`, or NONE. */
  readonly slots: Int32Array;
  /** Each line's data row or NONE, and the call that last used it. */
  readonly #owners: Int32Array;
  readonly #lastUse: Int32Array;
  readonly #free: number[];
  readonly #workspace: Workspace;
  readonly #source: KernelSource;
  #calls = 0;

  constructor(workspace: Workspace, source: KernelSource, dataRows: number, columns: Int32Array, capacity: number) {
    this.columns = columns;
    this.stride = padded(columns.length);
    this.values = workspace.heap.reserve<Reals>(realsOf(source.precision), capacity * this.stride);
    this.slots = new Int32Array(dataRows).fill(NONE);
    this.#owners = new Int32Array(capacity).fill(NONE);
    this.#lastUse = new Int32Array(capacity);
    this.#free = Array.from(range(capacity).reverse());
    this.#workspace = workspace;
    this.#source = source;
  }

  /** Frees the lines of rows that will not be asked for again. */
  forget(rows: Int32Array): void {
    for (let i = 0; i < rows.length; i++) if (this.slots[rows[i]] !== NONE) this.#release(this.slots[rows[i]]);
  }

  *accumulate(rows: Int32Array, coefficients: Float64Array, sums: Float64Array): Work {
    const capacity = this.#owners.length;
    for (let first = 0; first < rows.length; first += capacity) {
      const batch = rows.subarray(first, first + capacity);
      const missing = this.#admit(batch);
      if (missing.length > 0)
        yield* this.#source.store(missing, this.columns, this.values, this.stride, pick(this.slots, missing));
      yield* combineRows(
        this.#workspace,
        this,
        pick(this.slots, batch),
        coefficients.subarray(first, first + capacity),
        sums,
      );
    }
  }

  /** Gives every row a line, taking those used longest ago, and returns the rows that had none. */
  #admit(rows: Int32Array): Int32Array {
    const call = ++this.#calls;
    const missing: number[] = [];
    for (let i = 0; i < rows.length; i++) {
      if (this.slots[rows[i]] === NONE) missing.push(rows[i]);
      else this.#lastUse[this.slots[rows[i]]] = call;
    }
    const short = missing.length - this.#free.length;
    if (short > 0) {
      const used = range(this.#owners.length).filter((slot) => this.#owners[slot] !== NONE);
      for (const slot of used.sort((a, b) => this.#lastUse[a] - this.#lastUse[b]).subarray(0, short))
        this.#release(slot);
    }
    for (const row of missing) {
      const slot = this.#free.pop() as number;
      this.slots[row] = slot;
      this.#owners[slot] = row;
      this.#lastUse[slot] = call;
    }
    return new Int32Array(missing);
  }

  #release(slot: number): void {
    this.slots[this.#owners[slot]] = NONE;
    this.#owners[slot] = NONE;
    this.#free.push(slot);
  }
}

/** The matrix of some groups' rows, one group after another, out of their caches. */
export class CachedGram implements Gram {
  readonly size: number;
  readonly precision: Precision;
  readonly diagonal: Float64Array;
  readonly entryCost: number;
  readonly #workspace: Workspace;
  readonly #source: KernelSource;
  readonly #rows: Int32Array;
  readonly #caches: GroupCache[];

  constructor(workspace: Workspace, source: KernelSource, rows: Int32Array, caches: GroupCache[]) {
    this.size = rows.length;
    this.precision = source.precision;
    this.diagonal = diagonalOf(source, rows);
    this.entryCost = source.entryCost;
    this.#workspace = workspace;
    this.#source = source;
    this.#rows = rows;
    this.#caches = caches;
  }

  /** `members` must ascend, so that those of one group lie together. */
  *block(members: Int32Array, out: Reals): Work {
    const rows = pick(this.#rows, members);
    const cached: number[] = [];
    const missing: number[] = [];
    for (let i = 0; i < rows.length; i++) {
      (this.#caches.every(({ slots }) => slots[rows[i]] !== NONE) ? cached : missing).push(i);
    }
    if (missing.length > cached.length) return yield* this.#source.storeSquare(rows, out);
    const stride = padded(rows.length);
    const lines = new Int32Array(cached);
    let [firstRow, from] = [0, 0];
    for (const cache of this.#caches) {
      let to = from;
      while (members[to] < firstRow + cache.columns.length) to++;
      const columns = members.slice(from, to).map((member) => member - firstRow);
      const target = { values: out.subarray(from), stride };
      const filled = (cache === this.#caches.at(-1) ? stride : to) - from;
      yield* gatherBlock(this.#workspace, cache, pick(cache.slots, pick(rows, lines)), columns, target, lines, filled);
      [firstRow, from] = [firstRow + cache.columns.length, to];
    }
    if (missing.length > 0) yield* this.#source.store(pick(rows, missing), rows, out, stride, new Int32Array(missing));
  }

  *accumulate(members: Int32Array, coefficients: Float64Array, sums: Float64Array): Work {
    const rows = pick(this.#rows, members);
    let firstRow = 0;
    for (const cache of this.#caches) {
      yield* cache.accumulate(rows, coefficients, sums.subarray(firstRow));
      firstRow += cache.columns.length;
    }
  }
}
