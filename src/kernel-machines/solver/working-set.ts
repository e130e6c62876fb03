import { mix } from '../../base/random.ts';
import { hasSquaredLoss, isInside, type Problem } from './problem.ts';
import type { Slopes } from './slopes.ts';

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

/** Between 0 and 1, and unrelated for different rows or rounds. */
function noise(row: number, round: number): number {
  return ((mix(row ^ Math.imul(round, 0x9e3779b1)) >>> 0) + 0.5) / 2 ** 32;
}

/** Picks the rows of the next block: those that break optimality most, and some of the last block's. */
export class WorkingSet {
  readonly #problem: Problem;
  readonly #priority: Float64Array;
  readonly #candidates: Int32Array;
  readonly #taken: Uint8Array;
  #round = 0;
  /** Newest first. */
  #members: number[] = [];

  constructor(problem: Problem) {
    this.#problem = problem;
    this.#priority = new Float64Array(problem.size);
    this.#candidates = new Int32Array(problem.size);
    this.#taken = new Uint8Array(problem.size);
  }

  /** Returns ascending rows, all of them from `active`. `uGradients` are given where u moves too. */
  next(a: Float64Array, capacity: number, active: Int32Array, slopes: Slopes, uGradients?: Float64Array): Int32Array {
    const problem = this.#problem;
    // Rows inside their box are disturbed by every step; leaving them all out makes the blocks undo each other.
    const inside = hasSquaredLoss(problem) ? [] : this.#members.filter((i) => isInside(problem, a, i));
    const kept = inside.slice(0, capacity / 2);
    for (const i of kept) this.#taken[i] = 1;
    const room = capacity - kept.length;
    this.#round++;
    const fresh: number[] = [];
    if (problem.total !== undefined) {
      // Every step raises one variable and lowers another, so both kinds are needed.
      this.#take(fresh, this.#rankMovable(slopes.rise, active), room >> 1);
      this.#take(fresh, this.#rankMovable(slopes.fall, active), room - fresh.length);
    } else {
      this.#take(fresh, this.#rankViolations(slopes, active, uGradients), room);
    }
    this.#members = fresh.concat(kept);
    for (const i of this.#members) this.#taken[i] = 0;
    return new Int32Array(this.#members).sort();
  }

  #rankMovable(slopes: Float64Array, active: Int32Array): number {
    let count = 0;
    for (let at = 0; at < active.length; at++) {
      const i = active[at];
      if (slopes[i] === Number.NEGATIVE_INFINITY || this.#taken[i]) continue;
      // The noise breaks ties without favouring neighbouring rows, which are often alike.
      this.#priority[i] = slopes[i] * (1 + 1e-9 * noise(i, 0));
      this.#candidates[count++] = i;
    }
    return count;
  }

  #rankViolations(slopes: Slopes, active: Int32Array, uGradients?: Float64Array): number {
    const priority = this.#priority;
    let count = 0;
    let total = 0;
    for (let at = 0; at < active.length; at++) {
      const i = active[at];
      if (this.#taken[i]) continue;
      priority[i] = uGradients ? Math.max(slopes.violation(i), Math.abs(uGradients[i])) : slopes.violation(i);
      total += Math.max(0, priority[i]);
      this.#candidates[count++] = i;
    }
    // The worst rows tend to err alike. A block of those alone just shifts every score, and the next shifts them
    // back. So rows are drawn at random, with chances that grow with their violation (Efraimidis and Spirakis).
    const floor = total / count / 2;
    for (let at = 0; at < count; at++) {
      const i = this.#candidates[at];
      if (priority[i] > 0) priority[i] = (priority[i] + floor) / -Math.log(noise(i, this.#round));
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
