import { largest, sum } from '../../base/vectors.ts';
import { softplus } from '../probability.ts';
import type { Scheme } from './scheme.ts';
import { REST } from './scheme.ts';

/** The class with the first greatest output is predicted. A class's score is its output less the greatest other. */
export const ONE_VS_REST: Scheme = {
  contrasts: (classCount) => Array.from({ length: classCount }, (_, index) => [REST, index]),
  outputCount: (classCount) => classCount,

  choose(outputs, from, present, scores, to) {
    let [winner, best, next] = [0, Number.NEGATIVE_INFINITY, Number.NEGATIVE_INFINITY];
    for (let index = 0; index < present.length; index++) {
      if (!present[index]) continue;
      const output = outputs[from + index];
      next = Math.max(next, Math.min(best, output));
      if (output > best) [winner, best] = [index, output];
    }
    for (let index = 0; index < present.length; index++) {
      scores[to + index] = present[index] ? outputs[from + index] - (index === winner ? next : best) : -1;
    }
    return winner;
  },

  /** Each class's own probability, divided by their sum. That is done in logarithms, since all of them may underflow. */
  probabilities(sigmoids, outputs, present, out) {
    for (let index = 0; index < out.length; index++) {
      const logit = sigmoids[2 * index] * outputs[index] + sigmoids[2 * index + 1];
      out[index] = present[index] ? -softplus(-logit) : Number.NEGATIVE_INFINITY;
    }
    const most = largest(out);
    for (let index = 0; index < out.length; index++) out[index] = Math.exp(out[index] - most);
    const total = sum(out);
    for (let index = 0; index < out.length; index++) out[index] /= total;
  },
};
