import { dot, largest, pick, range, scaled, sum } from '../base/vectors.ts';
import { FEWEST_ROWS } from '../data/five-rows/owners.ts';
import { rounded } from '../data/five-rows/rounding.ts';
import type { Views } from '../data/preparation/views.ts';
import { internalsOf } from './internals.ts';
import type { AsyncPredictOptions, Model } from './model.ts';
import { evenSample } from './signals.ts';

/** So many rows give the mean to a twentieth of the scores' deviation, or better. */
const [FEWEST_SAMPLED, MOST_SAMPLED] = [400, 2000];

/**
 * A model's mean score over its training rows. Past two classes: each class's mean score, and then how far each class
 * lies behind the winner on average.
 */
export async function meanScoresOf(
  model: Model,
  { views, weights }: { views: Views; weights: Float64Array },
  { threads, signal }: AsyncPredictOptions,
): Promise<Float64Array> {
  const { reference, predictViewsAsync } = internalsOf(model);
  // Beside cross-validation, predicting costs nothing. Beside one quick fit, it must be kept small.
  const affordable = reference.heldOut ? MOST_SAMPLED : Math.max(FEWEST_SAMPLED, Math.floor(views.count / 16));
  const rows = evenSample(views.count, Math.min(MOST_SAMPLED, affordable));
  const { scores } = await predictViewsAsync(views.select(rows), { threads, signal, scoresOnly: true });
  const [own, width] = [pick(weights, rows), scores.length / rows.length];
  const meanOf = (values: Float64Array): number => {
    const reach = rows.length < FEWEST_ROWS ? 0 : (largest(values) + largest(scaled(values, -1))) / rows.length;
    const mean = dot(values, scaled(own, 1 / sum(own)));
    return Number.isFinite(mean) ? rounded(mean, reach) : 0;
  };
  const byClass = Array.from(range(width), (k) => own.map((_, row) => scores[row * width + k]));
  const behind = width > 1 ? byClass.map((values) => values.map((score) => Math.min(0, score))) : [];
  return Float64Array.from([...byClass, ...behind], meanOf);
}
