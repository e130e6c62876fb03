import { mix } from '../base/random.ts';
import type { Heap } from '../compute/heap.ts';
import { paddedRows } from '../compute/tree-job.ts';
import type { Labelled } from '../model/targets.ts';
import { FEW_CLASSES } from './settings.ts';

/** As fit.h numbers them. */
const [SQUARED, LOGISTIC, SOFTMAX] = [0, 1, 2];
/** The share of a class that has no rows. */
const LEAST_SHARE = 1e-12;

const signOf = (seed: number, index: number): number => 2 * (mix(mix(seed + 1) + index) & 1) - 1;

/** What the trees' outputs are fitted to: a value, the logit of the second of two classes, or a logit for each class. */
export class Goal {
  readonly loss: number;
  readonly outputs: number;
  /** In the heap: the classes' indices, or a regression's values less `origin`, in `unit`s. */
  readonly targets: Float32Array;
  readonly origin: number = 0;
  readonly unit: number = 1;
  readonly #rows: number;
  /** The classes that have rows. */
  readonly #present: number[] = [];

  constructor(heap: Heap, given: Labelled, weights: Float64Array) {
    const rows = weights.length;
    const targets = heap.zeros(Float32Array, paddedRows(rows));
    [this.targets, this.#rows] = [targets, rows];
    if (given.task === 'classification') {
      const { classes, classIndex } = given;
      [this.loss, this.outputs] = classes.length > 2 ? [SOFTMAX, classes.length] : [LOGISTIC, 1];
      targets.set(classIndex);
      const hasRows = new Uint8Array(classes.length);
      for (let row = 0; row < rows; row++) if (weights[row] > 0) hasRows[classIndex[row]] = 1;
      this.#present = [...classes.keys()].filter((index) => hasRows[index]);
      return;
    }
    const { values } = given;
    [this.loss, this.outputs] = [SQUARED, 1];
    let [mean, spread] = [0, 0];
    for (let row = 0; row < rows; row++) mean += values[row] / rows;
    for (let row = 0; row < rows; row++) spread += Math.abs(values[row] - mean) / rows;
    // A power of 2 says next to nothing of the labels.
    [this.origin, this.unit] = [mean, spread > 0 ? 2 ** Math.round(Math.log2(spread)) : 1];
    for (let row = 0; row < rows; row++) targets[row] = (values[row] - mean) / this.unit;
  }

  /** The best scores that ask nothing of a row. */
  startingScores(weights: Float32Array): Float64Array {
    const { targets, loss, outputs } = this;
    const totals = new Float64Array(Math.max(2, outputs));
    let all = 0;
    for (let row = 0; row < this.#rows; row++) {
      all += weights[row];
      if (loss === SQUARED) totals[0] += weights[row] * targets[row];
      else totals[targets[row]] += weights[row];
    }
    if (loss === SQUARED) return Float64Array.of(totals[0] / all);
    const logs = totals.map((total) => Math.log(Math.max(LEAST_SHARE, total / all)));
    return loss === SOFTMAX ? logs : Float64Array.of(logs[1] - logs[0]);
  }

  /** With many classes, the mixture of their gradients that a round's tree is grown on. Its leaves then serve them all. */
  writeDirection(round: number, out: Float32Array): void {
    const present = this.#present;
    out.fill(0);
    if (present.length <= FEW_CLASSES) out[present[round % present.length]] = 1;
    else for (const index of present) out[index] = signOf(round, index);
  }

  /** What a category is given the means of. */
  meanTargets(): Float32Array[] {
    if (this.loss !== SOFTMAX) return [this.targets];
    const direction = new Float32Array(this.outputs);
    return this.#present.slice(0, FEW_CLASSES).map((_, round) => {
      this.writeDirection(round, direction);
      return this.targets.map((index) => direction[index]);
    });
  }

  /** The weighted squared error or log loss of some rows. `scores` has all rows' for one output after another. */
  lossOf(scores: Float32Array, rows: Int32Array, weights: Float64Array): number {
    const { targets, loss, outputs } = this;
    const stride = targets.length;
    let total = 0;
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at];
      if (loss === SQUARED) total += weights[row] * (scores[row] - targets[row]) ** 2;
      else if (loss === LOGISTIC) {
        const margin = (2 * targets[row] - 1) * scores[row];
        total += weights[row] * (Math.log(1 + Math.exp(-Math.abs(margin))) + Math.max(0, -margin));
      } else {
        let odds = 0;
        const own = scores[targets[row] * stride + row];
        for (let k = 0; k < outputs; k++) odds += Math.exp(Math.min(700, scores[k * stride + row] - own));
        total += weights[row] * Math.log(odds);
      }
    }
    return total;
  }
}
