import type { DualPoint, Problem } from './problem.ts';

/** Reorders `rows[0..count)` so that the `wanted` with the greatest priority come first (quickselect). */
function bringForward(rows: Int32Array, count: number, priority: Float64Array, wanted: number): void {
  for (let low = 0, high = count - 1; low < high && wanted < count; ) {
    const pivot = priority[rows[(low + high) >> 1]];
    let i = low;
    let j = high;
    while (i <= j) {
      while (priority[rows[i]] > pivot) i++;
      while (priority[rows[j]] < pivot) j--;
      if (i > j) break;
      const held = rows[i];
      rows[i++] = rows[j];
      rows[j--] = held;
    }
    if (wanted <= j) high = j;
    else if (wanted >= i) low = i;
    else break;
  }
}

/** Breaks ties without favouring neighbouring rows, which are often alike. */
const jitter = (row: number): number => 1 + 1e-9 * ((Math.imul(row + 1, 0x9e3779b1) >>> 0) / 2 ** 32);

/** Picks the rows of the next block: those that break optimality most, and some of the last block's. */
export class WorkingSet {
  readonly #problem: Problem;
  readonly #priority: Float64Array;
  readonly #candidates: Int32Array;
  readonly #taken: Uint8Array;
  /** Newest first. */
  #members: number[] = [];

  constructor(problem: Problem) {
    this.#problem = problem;
    this.#priority = new Float64Array(problem.size);
    this.#candidates = new Int32Array(problem.size);
    this.#taken = new Uint8Array(problem.size);
  }

  /**
   * `errors[i]` is score − y. `varianceErrors` is the gradient of u, where there is one.
   * Returns ascending rows, all of them from `active`.
   */
  next(
    { a }: DualPoint,
    capacity: number,
    active: Int32Array,
    errors: Float64Array,
    varianceErrors?: Float64Array,
  ): Int32Array {
    const { lower, upper, freeIntercept } = this.#problem;
    // Rows inside their box are disturbed by every step; leaving them all out makes the blocks undo each other.
    const inside = varianceErrors ? [] : this.#members.filter((i) => a[i] > lower[i] && a[i] < upper[i]);
    const kept = inside.slice(0, capacity / 2);
    for (const i of kept) this.#taken[i] = 1;
    const room = capacity - kept.length;
    const fresh: number[] = [];
    if (freeIntercept) {
      // Every step raises one variable and lowers another, so both kinds are needed.
      this.#take(fresh, this.#rankMovable(a, upper, -1, active, errors), room >> 1);
      this.#take(fresh, this.#rankMovable(a, lower, 1, active, errors), room - fresh.length);
    } else {
      this.#take(fresh, this.#rankViolations(a, active, errors, varianceErrors), room);
    }
    this.#members = fresh.concat(kept);
    for (const i of this.#members) this.#taken[i] = 0;
    return new Int32Array(this.#members).sort();
  }

  #rankMovable(a: Float64Array, bound: Float64Array, sign: number, active: Int32Array, errors: Float64Array): number {
    let count = 0;
    for (let at = 0; at < active.length; at++) {
      const i = active[at];
      if (a[i] === bound[i] || this.#taken[i]) continue;
      this.#priority[i] = sign * errors[i] * jitter(i);
      this.#candidates[count++] = i;
    }
    return count;
  }

  #rankViolations(a: Float64Array, active: Int32Array, errors: Float64Array, varianceErrors?: Float64Array): number {
    const { lower, upper } = this.#problem;
    let count = 0;
    for (let at = 0; at < active.length; at++) {
      const i = active[at];
      if (this.#taken[i]) continue;
      const blocked = a[i] === (errors[i] > 0 ? lower[i] : upper[i]);
      const violation = blocked ? -Math.abs(errors[i]) : Math.abs(errors[i]);
      this.#priority[i] = (varianceErrors ? Math.max(violation, Math.abs(varianceErrors[i])) : violation) * jitter(i);
      this.#candidates[count++] = i;
    }
    return count;
  }

  #take(into: number[], count: number, wanted: number): void {
    bringForward(this.#candidates, count, this.#priority, wanted);
    for (let at = 0; at < Math.min(count, wanted); at++) {
      const i = this.#candidates[at];
      this.#taken[i] = 1;
      into.push(i);
    }
  }
}
