import { quantileOfSorted } from '../../margin/order.ts';
import { summarizeMargins } from '../../margin/summary.ts';

/** What a model's training margins say of it. */
export interface Signature {
  /** Of the distances in the space where the boundary is flat: the last hidden layer's, or the kernel's. */
  min: number;
  mean: number;
  variance: number;
  /** Of the scores' own margins. */
  nmv: number;
  /** For each layer, the lower fence, the three quartiles and the upper fence of the positive margins. */
  layers: number[][];
}

/** A model with no positive margin gets this in place of its quartiles, whose logarithms are taken. */
const LEAST_MARGIN = 1e-6;

/** A fence is the furthest margin within 1.5 interquartile ranges of its quartile. */
function quartilesAndFences(margins: readonly number[]): number[] {
  const sorted = Float64Array.from(margins.filter((margin) => margin > 0 && Number.isFinite(margin))).sort();
  if (sorted.length === 0) return new Array(5).fill(LEAST_MARGIN);
  const [low, median, high] = [0.25, 0.5, 0.75].map((share) => quantileOfSorted(sorted, share));
  const inside = sorted.filter((margin) => margin >= low - 1.5 * (high - low) && margin <= high + 1.5 * (high - low));
  return [inside[0], low, median, high, inside[inside.length - 1]];
}

/** `layers` are normalised distances, and the last of them is where the boundary is flat. */
export function signatureOf(scoreMargins: ArrayLike<number>, layers: readonly (readonly number[])[]): Signature {
  const flat = layers[layers.length - 1].filter(Number.isFinite);
  const { min, mean, variance } = summarizeMargins(flat.length > 0 ? flat : [0]);
  return { min, mean, variance, nmv: summarizeMargins(scoreMargins).nmv, layers: layers.map(quartilesAndFences) };
}
