import { type Precision, padded, type Reals, realsOf, type Work } from '../../compute/job.ts';
import type { Workspace } from '../../compute/workspace.ts';
import { pick, range } from '../vectors.ts';
import { combineRows, diagonalOf, type Gram } from './gram.ts';
import { type KernelSource, singleTerms } from './source.ts';

/**
 * Kernel values of any row against the rows of one class. Kept by class, a row's values against its own class
 * serve every pair that the class is in. A value is the same whether cached or not, and sums are taken in the
 * same order, so the cache's size changes no result.
 */
export class ClassCache {
  readonly columns: Int32Array;
  readonly stride: number;
  readonly values: Reals;
  /** Each cached row's line in `values`. */
  readonly #slots: Map<number, number> = new Map();
  readonly #free: number[];
  readonly #workspace: Workspace;
  readonly #source: KernelSource;

  constructor(workspace: Workspace, source: KernelSource, columns: Int32Array, capacity: number) {
    this.columns = columns;
    this.stride = padded(columns.length);
    this.values = workspace.heap.reserve<Reals>(realsOf(source.precision), capacity * this.stride);
    this.#free = Array.from(range(capacity).reverse());
    this.#workspace = workspace;
    this.#source = source;
  }

  slotOf(row: number): number | undefined {
    return this.#slots.get(row);
  }

  /** Frees the lines of rows that will not be asked for again. */
  forget(rows: Int32Array): void {
    for (const row of rows) {
      const slot = this.#slots.get(row);
      if (slot !== undefined && this.#slots.delete(row)) this.#free.push(slot);
    }
  }

  *accumulate(rows: Int32Array, coefficients: Float64Array, sums: Float64Array): Work {
    if (rows.length > this.#slots.size + this.#free.length) {
      yield* this.#source.sum(rows, this.columns, singleTerms(coefficients), sums, 0);
      return;
    }
    const slots = new Int32Array(rows.length);
    const missing: number[] = [];
    // A Map keeps the order of insertion, so entering a row again makes it the last to be evicted.
    rows.forEach((row, i) => {
      const slot = this.#slots.get(row);
      if (slot === undefined) return void missing.push(i);
      this.#slots.delete(row);
      this.#slots.set(row, slot);
      slots[i] = slot;
    });
    const oldest = this.#slots.entries();
    for (const i of missing) {
      if (this.#free.length === 0) this.forget(Int32Array.of((oldest.next().value as [number, number])[0]));
      slots[i] = this.#free.pop() as number;
      this.#slots.set(rows[i], slots[i]);
    }
    yield* this.#source.store(pick(rows, missing), this.columns, this.values, this.stride, pick(slots, missing));
    yield* combineRows(this.#workspace, this.values, this.stride, slots, coefficients, sums);
  }
}

/** The matrix of two classes, the first one's rows first, out of their caches. */
export class CachedGram implements Gram {
  readonly size: number;
  readonly precision: Precision;
  readonly diagonal: Float64Array;
  readonly entryCost: number;
  readonly #source: KernelSource;
  readonly #rows: Int32Array;
  readonly #caches: [ClassCache, ClassCache];

  constructor(source: KernelSource, rows: Int32Array, caches: [ClassCache, ClassCache]) {
    this.size = rows.length;
    this.precision = source.precision;
    this.diagonal = diagonalOf(source, rows);
    this.entryCost = source.entryCost;
    this.#source = source;
    this.#rows = rows;
    this.#caches = caches;
  }

  *block(members: Int32Array, out: Reals): Work {
    const rows = pick(this.#rows, members);
    const missing: number[] = [];
    for (let i = 0; i < members.length; i++) if (!this.#copyLine(rows[i], members, out, i)) missing.push(i);
    yield* this.#source.store(pick(rows, missing), rows, out, padded(rows.length), Int32Array.from(missing));
  }

  *accumulate(members: Int32Array, coefficients: Float64Array, sums: Float64Array): Work {
    const [first, second] = this.#caches;
    const rows = pick(this.#rows, members);
    yield* first.accumulate(rows, coefficients, sums);
    yield* second.accumulate(rows, coefficients, sums.subarray(first.columns.length));
  }

  /** `members` ascend, so those of the first class come first. */
  #copyLine(row: number, members: Int32Array, out: Reals, line: number): boolean {
    const [first, second] = this.#caches;
    const firstSlot = first.slotOf(row);
    const secondSlot = second.slotOf(row);
    if (firstSlot === undefined || secondSlot === undefined) return false;
    const split = first.columns.length;
    const stride = padded(members.length);
    const to = line * stride;
    let j = 0;
    for (const from = firstSlot * first.stride; j < members.length && members[j] < split; j++) {
      out[to + j] = first.values[from + members[j]];
    }
    for (const from = secondSlot * second.stride - split; j < members.length; j++) {
      out[to + j] = second.values[from + members[j]];
    }
    out.fill(0, to + j, to + stride);
    return true;
  }
}
