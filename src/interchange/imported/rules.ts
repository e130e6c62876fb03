import { ONE_VS_REST } from '../../model/decoders/one-vs-rest.ts';
import { firstGreatest } from '../../model/decoders/scheme.ts';
import { LEAST_PROBABILITY, logistic } from '../../model/probability.ts';
import type { ModelFile } from '../libsvm/model-file.ts';

/** What a program makes of one row's outputs, class by class in the file's order. */
export interface Ruling {
  predicted: number;
  /** Each class against its strongest rival. */
  scores: Float64Array;
  probabilities?: Float64Array;
}

/**
 * The problem of `couple`, by Wu, Lin and Weng's iteration. It stops where LIBSVM's does, up to some thousandths from
 * the minimum, so that close calls fall as they do there. `beats[i·size + j]` is the probability that i beats j.
 */
function coupleByIteration(beats: Float64Array, size: number): Float64Array {
  const q = new Float64Array(size * size);
  for (let i = 0; i < size; i++) {
    for (let j = 0; j < size; j++) {
      if (j === i) continue;
      q[i * size + i] += beats[j * size + i] ** 2;
      q[i * size + j] = -beats[j * size + i] * beats[i * size + j];
    }
  }
  const p = new Float64Array(size).fill(1 / size);
  const slope = (i: number): number => p.reduce((total, share, j) => total + q[i * size + j] * share, 0);
  for (let sweep = 0; sweep < Math.max(100, size); sweep++) {
    const slopes = p.map((_, i) => slope(i));
    let level = slopes.reduce((total, value, i) => total + value * p[i], 0);
    if (slopes.every((value) => Math.abs(value - level) < 0.005 / size)) break;
    for (let i = 0; i < size; i++) {
      const [own, curvature] = [slope(i), q[i * size + i]];
      const step = (level - own) / curvature;
      level = (level + 2 * step * own + step * step * curvature) / (1 + step) ** 2;
      p[i] += step;
      for (let j = 0; j < size; j++) p[j] /= 1 + step;
    }
  }
  return p;
}

/** LIBSVM's: a pair's score of exactly 0 goes to its second class, and a tied vote to the first. With sigmoids, as under -b 1. */
export function ruleOnPairs({ labels: { length: size }, spec, sigmoids }: ModelFile, outputs: Float64Array): Ruling {
  const wins = new Float64Array(size);
  const scores = new Float64Array(size).fill(Number.POSITIVE_INFINITY);
  const beats = spec.probability ? new Float64Array(size * size) : undefined;
  for (let first = 0, pair = 0; first < size; first++) {
    for (let second = first + 1; second < size; second++, pair++) {
      wins[outputs[pair] > 0 ? first : second]++;
      scores[first] = Math.min(scores[first], outputs[pair]);
      scores[second] = Math.min(scores[second], 0 - outputs[pair]);
      if (!beats || !sigmoids) continue;
      const p = logistic(-(sigmoids[2 * pair] * outputs[pair] + sigmoids[2 * pair + 1]));
      beats[first * size + second] = Math.min(1 - LEAST_PROBABILITY, Math.max(LEAST_PROBABILITY, p));
      beats[second * size + first] = 1 - beats[first * size + second];
    }
  }
  if (!beats) return { predicted: firstGreatest(wins), scores };
  const probabilities = size === 2 ? beats.slice(1, 3) : coupleByIteration(beats, size);
  return { predicted: firstGreatest(probabilities), scores, probabilities };
}

/** LIBLINEAR's is one-vs-rest, with the outputs as logits. A lone output is the first class's, and exactly 0 goes to the second. */
export function ruleOnClasses({ labels: { length: size }, spec }: ModelFile, outputs: Float64Array): Ruling {
  const values = size === 2 ? Float64Array.of(outputs[0], 0 - outputs[0]) : outputs;
  const [present, scores] = [new Uint8Array(size).fill(1), values.slice()];
  const predicted = size === 2 ? Number(outputs[0] <= 0) : ONE_VS_REST.choose(values, 0, present, scores, 0);
  if (!spec.probability) return { predicted, scores };
  const [sigmoids, probabilities] = [new Float64Array(2 * size).map((_, at) => 1 - (at % 2)), new Float64Array(size)];
  ONE_VS_REST.probabilities(sigmoids, values, present, probabilities);
  return { predicted, scores, probabilities };
}
