import { zeroed } from '../base/vectors.ts';

/** For each output a slope and an offset: the second class's probability is logistic(slope · score + offset). */
export type Sigmoids = Float64Array;

export const logistic = (x: number): number => 1 / (1 + Math.exp(-x));
export const softplus = (x: number): number => Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x)));
/** Keeps the coupling's equations well conditioned. */
export const LEAST_PROBABILITY = 1e-7;

/** Held-out scores of one output. A target is 1 for its second class, and else 0. */
export interface Examples {
  count: number;
  scores: Float64Array;
  targets: Float64Array;
  weights: Float64Array;
}

export function emptyExamples(capacity: number): Examples {
  const [scores, targets, weights] = zeroed(3, capacity);
  return { count: 0, scores, targets, weights };
}

export function addExample(examples: Examples, score: number, positive: boolean, weight: number): void {
  examples.scores[examples.count] = score;
  examples.targets[examples.count] = Number(positive);
  examples.weights[examples.count++] = weight;
}

function crossEntropy({ count, scores, targets, weights }: Examples, slope: number, offset: number): number {
  let loss = 0;
  for (let i = 0; i < count; i++) {
    const logit = slope * scores[i] + offset;
    loss += weights[i] * (softplus(logit) - targets[i] * logit);
  }
  return loss;
}

/** The curvature changes so little over a Newton step that moves no logit by more than this, that the loss must fall. */
const SAFE_CHANGE = 1.7;

/** Newton's step from a sigmoid, with the fall of the cross-entropy that it promises. */
function newtonStep(
  { count, scores, targets, weights }: Examples,
  slope: number,
  offset: number,
): Record<'slope' | 'offset' | 'fall', number> {
  let g1 = 0;
  let g0 = 0;
  let h11 = 1e-12;
  let h10 = 0;
  let h00 = 1e-12;
  for (let i = 0; i < count; i++) {
    const x = scores[i];
    const logit = slope * x + offset;
    const odds = Math.exp(-Math.abs(logit));
    const p = (logit > 0 ? 1 : odds) / (1 + odds);
    const error = weights[i] * (p - targets[i]);
    const curvature = weights[i] * p * (1 - p);
    g1 += error * x;
    g0 += error;
    h11 += curvature * x * x;
    h10 += curvature * x;
    h00 += curvature;
  }
  const determinant = h11 * h00 - h10 * h10;
  const slopeStep = (h10 * g0 - h00 * g1) / determinant;
  const offsetStep = (h10 * g1 - h11 * g0) / determinant;
  return { slope: slopeStep, offset: offsetStep, fall: -(g1 * slopeStep + g0 * offsetStep) };
}

/**
 * Platt's sigmoid, by Newton's method on the cross-entropy with his smoothed targets. Its slope is never negative:
 * where held-out scores point the wrong way, as on noise, it gives the classes' shares whatever the score.
 * It spoils the examples.
 */
export function fitSigmoid(examples: Examples): [slope: number, offset: number] {
  const { count, scores, targets, weights } = examples;
  let totalWeight = 0;
  let positives = 0;
  let share = 0;
  let centre = 0;
  let variance = 0;
  let covariance = 0;
  for (let i = 0; i < count; i++) {
    totalWeight += weights[i];
    positives += targets[i];
  }
  for (let i = 0; i < count; i++) {
    // The smoothing counts rows, so it must not depend on the weights' unit.
    targets[i] = targets[i] > 0 ? (positives + 1) / (positives + 2) : 1 / (count - positives + 2);
    weights[i] /= totalWeight;
    share += weights[i] * targets[i];
    centre += weights[i] * scores[i];
  }
  for (let i = 0; i < count; i++) {
    variance += weights[i] * (scores[i] - centre) ** 2;
    covariance += weights[i] * (scores[i] - centre) * targets[i];
  }
  const [prior, deviation] = [Math.log(share / (1 - share)), Math.sqrt(variance)];
  // The loss is convex, so its slope at the flat sigmoid tells on which side the best one lies.
  if (!(deviation > 1e-12 * Math.abs(centre)) || !(covariance > 0)) return [0, prior];
  let farthest = 0;
  for (let i = 0; i < count; i++) {
    scores[i] = (scores[i] - centre) / deviation;
    farthest = Math.max(farthest, Math.abs(scores[i]));
  }

  let slope = covariance / deviation / (share * (1 - share));
  let offset = prior;
  for (let iteration = 0; iteration < 100; iteration++) {
    const step = newtonStep(examples, slope, offset);
    const change = Math.abs(step.slope) * farthest + Math.abs(step.offset);
    if (!Number.isFinite(change)) break;
    const before = change > SAFE_CHANGE ? crossEntropy(examples, slope, offset) : 0;
    let length = 1;
    while (
      length * change > SAFE_CHANGE &&
      !(crossEntropy(examples, slope + length * step.slope, offset + length * step.offset) < before)
    )
      length /= 2;
    slope += length * step.slope;
    offset += length * step.offset;
    if (step.fall <= 1e-8) break;
  }
  const unitSlope = Math.max(0, slope) / deviation;
  return [unitSlope, offset - unitSlope * centre];
}
