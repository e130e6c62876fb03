import { LEAST_PROBABILITY, logistic } from '../../model/probability.ts';
import type { ModelFile } from '../libsvm/model-file.ts';

/** What a program makes of one row's outputs, class by class in the file's order. */
export interface Ruling {
  predicted: number;
  /** Each class against its strongest rival. */
  scores: Float64Array;
  probabilities?: Float64Array;
}

const firstGreatest = (values: Float64Array): number =>
  values.reduce((best, value, index) => (value > values[best] ? index : best), 0);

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

/** LIBSVM's: a duel at exactly 0 goes to its second class, and a tied vote to the first. With sigmoids, as under -b 1. */
export function ruleOnDuels({ labels: { length: size }, spec, sigmoids }: ModelFile, duels: Float64Array): Ruling {
  const wins = new Float64Array(size);
  const scores = new Float64Array(size).fill(Number.POSITIVE_INFINITY);
  const beats = spec.probability ? new Float64Array(size * size) : undefined;
  for (let first = 0, duel = 0; first < size; first++) {
    for (let second = first + 1; second < size; second++, duel++) {
      wins[duels[duel] > 0 ? first : second]++;
      scores[first] = Math.min(scores[first], duels[duel]);
      scores[second] = Math.min(scores[second], 0 - duels[duel]);
      if (!beats || !sigmoids) continue;
      const p = logistic(-(sigmoids[2 * duel] * duels[duel] + sigmoids[2 * duel + 1]));
      beats[first * size + second] = Math.min(1 - LEAST_PROBABILITY, Math.max(LEAST_PROBABILITY, p));
      beats[second * size + first] = 1 - beats[first * size + second];
    }
  }
  if (!beats) return { predicted: firstGreatest(wins), scores };
  const probabilities = size === 2 ? beats.slice(1, 3) : coupleByIteration(beats, size);
  return { predicted: firstGreatest(probabilities), scores, probabilities };
}

/** LIBLINEAR's: the first greatest output wins, but a lone output of exactly 0 goes to the second class. */
export function ruleOnClasses({ spec }: ModelFile, outputs: Float64Array): Ruling {
  const lone = outputs.length === 1;
  const values = lone ? Float64Array.of(outputs[0], 0 - outputs[0]) : outputs;
  const predicted = lone ? Number(outputs[0] <= 0) : firstGreatest(values);
  const runnerUp = Math.max(...values.filter((_, index) => index !== predicted));
  const scores = lone ? values : values.map((value, i) => value - (i === predicted ? runnerUp : values[predicted]));
  if (!spec.probability) return { predicted, scores };
  // Far below zero every logistic underflows, while their ratios are those of the outputs moved up.
  const lift = Math.max(0, -100 - values[predicted]);
  const shares = values.map((value) => logistic(value + lift));
  const total = shares.reduce((a, b) => a + b);
  return { predicted, scores, probabilities: shares.map((share) => share / total) };
}
