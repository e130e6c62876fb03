import { addScaled, nonZeroPositions, pick, range, scaled } from '../../base/vectors.ts';
import type { Heap } from '../../compute/heap.ts';
import { STRIP, type Work } from '../../compute/job.ts';
import { type Gram, StreamedGram } from '../gram/gram.ts';
import type { Slopes } from './slopes.ts';

/** Setting fewer rows aside than this fraction would not repay catching up with them. */
const WORTHWHILE = 0.2;
/** A row is firm when it presses on its bound by this fraction of the worst violation. */
const FIRMNESS = 0.5;

/**
 * Keeps K·a up to date. Rows pressed firmly against a bound are set aside, and later catch up with the net
 * change of a, which is far less than the sum of its steps.
 */
export class ShrinkingSums {
  readonly sums: Float64Array;
  /** The rows whose sums are current. */
  active: Int32Array;
  readonly #gram: Gram;
  readonly #partial: Float64Array;
  #lastViolation = 0;
  #setAside: { rows: Int32Array; a: Float64Array }[] = [];

  constructor(heap: Heap, gram: Gram) {
    this.#gram = gram;
    this.sums = heap.zeros(Float64Array, gram.size + STRIP);
    this.#partial = heap.reserve(Float64Array, gram.size + STRIP);
    this.active = range(gram.size);
  }

  get complete(): boolean {
    return this.#setAside.length === 0;
  }

  add(members: Int32Array, changes: Float64Array): Work {
    return this.complete
      ? this.#gram.accumulate(members, changes, this.sums)
      : this.#addTo(this.active, members, changes);
  }

  /** A stored or cached row is whole anyway, so only a streamed matrix gains. */
  shrink(a: Float64Array, slopes: Slopes): void {
    if (!(this.#gram instanceof StreamedGram)) return;
    const { active } = this;
    const violation = slopes.worst(active);
    const parted = new Int32Array(active.length);
    let kept = 0;
    let firm = active.length;
    for (let at = 0; at < active.length; at++) {
      const i = active[at];
      if (slopes.violation(i) < -FIRMNESS * violation) parted[--firm] = i;
      else parted[kept++] = i;
    }
    if (kept > (1 - WORTHWHILE) * active.length) return;
    this.#lastViolation = violation;
    this.active = parted.subarray(0, kept);
    this.#setAside.push({ rows: parted.subarray(kept), a: a.slice() });
  }

  /** Whether going on without the rows set aside is pointless: the active ones are far better off than when they left. */
  outdated(slopes: Slopes): boolean {
    if (this.complete) return false;
    const violation = slopes.worst(this.active);
    if (violation < this.#lastViolation / 100) return true;
    return this.#setAside.some(({ rows }) => slopes.worst(rows) > violation);
  }

  *catchUp(a: Float64Array): Work {
    for (const group of this.#setAside.splice(0)) {
      const undone = addScaled(group.a, -1, a);
      const changed = nonZeroPositions(undone);
      const changes = scaled(pick(undone, changed), -1);
      yield* this.#addTo(group.rows, changed, changes);
    }
    this.active = range(this.#gram.size);
  }

  *#addTo(targets: Int32Array, members: Int32Array, changes: Float64Array): Work {
    const partial = this.#partial.fill(0, 0, targets.length + STRIP);
    yield* (this.#gram as StreamedGram).accumulate(members, changes, partial, targets);
    for (let at = 0; at < targets.length; at++) this.sums[targets[at]] += partial[at];
  }
}
