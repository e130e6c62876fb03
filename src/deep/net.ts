import type { FeatureInput } from '../data/features.ts';
import type { DataInput } from '../data/input.ts';
import type { Model, PredictOptions } from '../model/model.ts';
import type { FilledNetSpec } from './spec.ts';

/** A trained neural network. A class's score is its output less the greatest other. */
export interface Net extends Model<FilledNetSpec> {
  /** One entry an epoch: the mean training loss, and the validation error where rows were held out. */
  readonly history: { loss: number; validationError: number | null }[];
  /** The first layer gets (row − mean) / deviation, for a row as `prepare` gives it. */
  readonly centring: { mean: number[]; deviation: number };
  /** Copies of each dense or convolutional layer's kernel and then bias, in TensorFlow's layout. */
  readonly layerWeights: { shape: number[]; values: Float32Array }[];
  /** The last layer's values: one a class for each row. */
  outputs(x: FeatureInput | DataInput, options?: PredictOptions): number[][];
}
