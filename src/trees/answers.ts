import { ONE_VS_REST } from '../model/decoders/one-vs-rest.ts';
import type { GroupOffsets } from '../model/group-offsets.ts';
import type { Predictions } from '../model/predictions.ts';
import { emptyPredictions } from '../model/predictions.ts';
import type { Forest } from './forest.ts';

/** What training found. */
export interface TreesParameters {
  forest: Forest;
  /** As `predictionsOf` takes them. */
  factors: number[];
  groups?: GroupOffsets;
}

/**
 * Turns a forest's outputs into predictions. `factors` has each class's weight in training, or 0 for one that had no
 * rows; a regression has none. The weights move the labels, and are taken out of the probabilities again.
 */
export function predictionsOf(outputs: Float64Array, factors: readonly number[]): Predictions {
  const classCount = factors.length;
  if (classCount === 0) return { predicted: new Int32Array(outputs.length), scores: outputs };
  if (classCount === 2) {
    const [predicted, probabilities] = [new Int32Array(outputs.length), new Float64Array(2 * outputs.length)];
    const ratio = factors[1] / factors[0];
    for (let row = 0; row < outputs.length; row++) {
      predicted[row] = Number(outputs[row] > 0);
      const against = ratio * Math.exp(Math.min(600, -outputs[row]));
      probabilities[2 * row] = against / (1 + against);
      probabilities[2 * row + 1] = 1 / (1 + against);
    }
    return { predicted, scores: outputs, probabilities };
  }
  const predictions = emptyPredictions(outputs.length / classCount, classCount, true);
  const { predicted, scores, probabilities = scores } = predictions;
  const present = Uint8Array.from(factors, (factor) => Number(factor > 0));
  for (let row = 0, from = 0; row < predicted.length; row++, from += classCount) {
    predicted[row] = ONE_VS_REST.choose(outputs, from, present, scores, from);
    let total = 0;
    for (let k = 0; k < classCount; k++) {
      probabilities[from + k] = present[k]
        ? Math.exp(outputs[from + k] - outputs[from + predicted[row]]) / factors[k]
        : 0;
      total += probabilities[from + k];
    }
    for (let k = 0; k < classCount; k++) probabilities[from + k] /= total;
  }
  return predictions;
}
