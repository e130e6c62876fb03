/** For each output a slope and an offset: the second class's probability is logistic(slope · score + offset). */
export type Sigmoids = Float64Array;

export const logistic = (x: number): number => 1 / (1 + Math.exp(-x));
export const softplus = (x: number): number => Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x)));
/** Keeps the coupling's equations well conditioned. */
export const LEAST_PROBABILITY = 1e-7;

export interface Example {
  score: number;
  positive: boolean;
  weight: number;
}

/**
 * Platt's sigmoid, by Newton's method on the cross-entropy with his smoothed targets. Its slope is never negative:
 * where held-out scores point the wrong way, as on noise, it gives the classes' shares whatever the score.
 */
export function fitSigmoid(examples: Example[]): [slope: number, offset: number] {
  const mean = (value: (example: Example) => number): number =>
    examples.reduce((total, example) => total + example.weight * value(example), 0) / totalWeight;
  const totalWeight = examples.reduce((total, { weight }) => total + weight, 0);
  // The smoothing counts rows, so it must not depend on the weights' unit.
  const positives = examples.filter(({ positive }) => positive).length;
  const target = ({ positive }: Example): number =>
    positive ? (positives + 1) / (positives + 2) : 1 / (examples.length - positives + 2);
  const share = mean(target);
  const prior = Math.log(share / (1 - share));
  const centre = mean(({ score }) => score);
  const deviation = Math.sqrt(mean(({ score }) => (score - centre) ** 2));
  const standard = ({ score }: Example): number => (score - centre) / deviation;
  // The loss is convex, so its slope at the flat sigmoid tells on which side the best one lies.
  if (!(deviation > 1e-12 * Math.abs(centre)) || !(mean((example) => standard(example) * target(example)) > 0))
    return [0, prior];

  const lossAt = (slope: number, offset: number): number =>
    mean((example) => {
      const x = slope * standard(example) + offset;
      return softplus(x) - target(example) * x;
    });
  let [slope, offset, loss] = [0, prior, lossAt(0, prior)];
  for (let iteration = 0, improving = true; iteration < 100 && improving; iteration++) {
    let [g1, g0, h11, h10, h00] = [0, 0, 1e-12 * totalWeight, 0, 1e-12 * totalWeight];
    for (const example of examples) {
      const x = standard(example);
      const p = logistic(slope * x + offset);
      const [error, curvature] = [example.weight * (p - target(example)), example.weight * p * (1 - p)];
      g1 += error * x;
      g0 += error;
      h11 += curvature * x * x;
      h10 += curvature * x;
      h00 += curvature;
    }
    const determinant = h11 * h00 - h10 * h10;
    const [slopeStep, offsetStep] = [(h10 * g0 - h00 * g1) / determinant, (h10 * g1 - h11 * g0) / determinant];
    improving = false;
    for (
      let length = 1;
      length > 1e-6 && !improving && Math.abs(slopeStep) + Math.abs(offsetStep) > 1e-8;
      length /= 2
    ) {
      const next = lossAt(slope + length * slopeStep, offset + length * offsetStep);
      improving = next < loss;
      if (improving) [slope, offset, loss] = [slope + length * slopeStep, offset + length * offsetStep, next];
    }
  }
  const unitSlope = Math.max(0, slope) / deviation;
  return [unitSlope, offset - unitSlope * centre];
}
