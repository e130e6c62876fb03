/** Estimates of a classifier's quality that use the whole distribution of its held-out margins. */
export interface MarginScores {
  /** The share of a kernel density estimate of the margins that lies above 0. */
  smoothed: number;
  /** The same for one normal curve with the margins' mean and variance. */
  normal: number;
}

/** Within 0.01 of the standard normal distribution function. */
const normalShare = (z: number): number => 1 / (1 + Math.exp(-1.702 * z));

/** `pooled` is how many rows are held out over all folds; it sets the bandwidth, by Silverman's rule. */
export function marginScores(margins: Float64Array, weights: Float64Array | undefined, pooled: number): MarginScores {
  let [total, mean, squares, smoothed] = [0, 0, 0, 0];
  for (let i = 0; i < margins.length; i++) {
    total += weights ? weights[i] : 1;
    mean += (weights ? weights[i] : 1) * margins[i];
  }
  if (total === 0) return { smoothed: 0, normal: 0 };
  mean /= total;
  for (let i = 0; i < margins.length; i++) squares += (weights ? weights[i] : 1) * (margins[i] - mean) ** 2;
  const deviation = Math.sqrt(squares / total) || Number.MIN_VALUE;
  const bandwidth = 1.06 * pooled ** -0.2;
  for (let i = 0; i < margins.length; i++) {
    smoothed += (weights ? weights[i] : 1) * normalShare(margins[i] / deviation / bandwidth);
  }
  return { smoothed: smoothed / total, normal: normalShare(mean / deviation) };
}
