import { largest, range, scaled, sum } from '../base/vectors.ts';
import { weightByClass } from '../model/class-weights.ts';
import type { Labelled } from '../model/targets.ts';

/** Turns outputs into logits: slope · output + offset. */
export interface Logits {
  slope: number;
  /** One an output. */
  offsets: Float64Array;
}

/** Where held-out rows say little, the slope stays near this, and the offsets near 0. */
const [USUAL_SLOPE, PULL] = [2.5, 0.5];
/** Even on noise the scores keep their order. */
const LEAST_SLOPE = 0.02;
/** Two numbers need no more rows than this. */
const MOST_ROWS = 4000;

/** The outputs that ask nothing of a row: 0 for a standardised value, or the classes' logits. A class without rows has −∞. */
export function priorOf(targets: Labelled, weights: Float64Array): Float64Array {
  if (targets.task === 'regression') return Float64Array.of(0);
  const logs = Float64Array.from(weightByClass(targets, weights), (total) => Math.log(total / sum(weights)));
  return logs.length === 2 ? Float64Array.of(logs[1] - logs[0]) : logs;
}

/**
 * Fits a softmax to held-out outputs. It has two parameters, so few rows serve many classes: a slope, and how much of
 * each class's log share is added. Of two classes there is one output, which is the second's logit less the first's.
 */
export function fitLogits(
  outputs: Float64Array,
  truth: Int32Array,
  weights: Float64Array,
  shares: Float64Array,
): Logits {
  const present = range(shares.length).filter((index) => shares[index] > 0);
  const logShares = shares.map((share) => Math.log(share || 1));
  const isPair = shares.length === 2;
  const stride = Math.ceil(truth.length / MOST_ROWS);
  const outputOf = (row: number, index: number): number =>
    isPair ? index * outputs[row] : outputs[row * shares.length + index];
  const chances = new Float64Array(present.length);
  function lossAt(slope: number, prior: number): number {
    let loss = PULL * (Math.log(slope / USUAL_SLOPE) ** 2 + prior ** 2);
    for (let row = 0; row < truth.length; row += stride) {
      for (let at = 0; at < present.length; at++)
        chances[at] = slope * outputOf(row, present[at]) + prior * logShares[present[at]];
      const most = largest(chances);
      let total = 0;
      for (let at = 0; at < present.length; at++) total += chances[at] === most ? 1 : Math.exp(chances[at] - most);
      loss +=
        weights[row] * (most + Math.log(total) - slope * outputOf(row, truth[row]) - prior * logShares[truth[row]]);
    }
    return loss;
  }
  // A compass search: the loss is smooth, and has one valley.
  let [slope, prior, least] = [USUAL_SLOPE, 0, lossAt(USUAL_SLOPE, 0)];
  for (let step = 0.5; step > 0.01; ) {
    const before = least;
    for (const [along, across] of [
      [step, 0],
      [-step, 0],
      [0, step],
      [0, -step],
    ]) {
      const next = [Math.max(LEAST_SLOPE, slope * Math.exp(along)), prior + across];
      const loss = lossAt(next[0], next[1]);
      if (loss < least) [slope, prior, least] = [next[0], next[1], loss];
    }
    if (least > before - 1e-3) step /= 2;
  }
  const offsets = scaled(logShares, prior);
  return { slope, offsets: shares.length === 2 ? Float64Array.of(offsets[1] - offsets[0]) : offsets };
}
