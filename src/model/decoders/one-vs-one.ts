import { sum } from '../../base/vectors.ts';
import { factorSmall, solveLower, solveUpper } from '../../compute/cholesky.ts';
import { classPairs, MAX_CLASSES, pairCount } from '../pairs.ts';
import type { Sigmoids } from '../probability.ts';
import { LEAST_PROBABILITY, logistic } from '../probability.ts';
import type { Scheme } from './scheme.ts';

/**
 * One probability a class from the pairs' (Wu, Lin and Weng, 2004, their second method): with rᵢⱼ the probability
 * that i beats j, minimise Σ(rⱼᵢpᵢ − rᵢⱼpⱼ)² = pᵀQp over Σp = 1. The minimum is proportional to (Q + 11ᵀ)⁻¹·1.
 */
export function couple(sigmoids: Sigmoids, outputs: Float64Array, present: Uint8Array, out: Float64Array): void {
  const size = out.length;
  const logit = (pair: number): number => sigmoids[2 * pair] * outputs[pair] + sigmoids[2 * pair + 1];
  if (size === 2) {
    out.set([logistic(-logit(0)), logistic(logit(0))]);
    return;
  }
  const values = new Float64Array(size * size);
  for (let first = 0, pair = 0; first < size; first++) {
    values[first * size + first] += 1;
    for (let second = first + 1; second < size; second++, pair++) {
      if (!present[first] || !present[second]) continue;
      const p = Math.min(1 - LEAST_PROBABILITY, Math.max(LEAST_PROBABILITY, logistic(logit(pair))));
      values[first * size + first] += p * p;
      values[second * size + second] += (1 - p) ** 2;
      values[second * size + first] = 1 - p * (1 - p);
    }
  }
  const factor = { values, stride: size };
  factorSmall(factor, size);
  out.set(present);
  solveUpper(factor, solveLower(factor, out));
  for (let index = 0; index < size; index++) out[index] = Math.max(0, out[index]);
  const total = sum(out);
  for (let index = 0; index < size; index++) out[index] /= total;
}

const votes = new Int32Array(MAX_CLASSES);

/** The class that wins the most pairs is predicted, and a tie goes to the first. A class's score is that of its worst pair. */
export const ONE_VS_ONE: Scheme = {
  contrasts: classPairs,
  outputCount: pairCount,
  probabilities: couple,

  choose(outputs, from, present, scores, to) {
    const size = present.length;
    for (let index = 0; index < size; index++) {
      votes[index] = 0;
      scores[to + index] = present[index] ? Number.POSITIVE_INFINITY : -1;
    }
    let winner = 0;
    for (let first = 0, pair = from; first < size; first++) {
      for (let second = first + 1; second < size; second++, pair++) {
        if (!present[first] || !present[second]) continue;
        const score = outputs[pair];
        votes[score > 0 ? second : first]++;
        if (score < scores[to + second]) scores[to + second] = score;
        if (-score < scores[to + first]) scores[to + first] = 0 - score;
      }
      if (votes[first] > votes[winner]) winner = first;
    }
    return winner;
  },
};
