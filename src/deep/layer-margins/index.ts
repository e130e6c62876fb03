import * as tf from '@tensorflow/tfjs';
import type { FeatureInput } from '../../data/features.ts';
import { type DataInput, toDataset } from '../../data/input.ts';
import type { Label } from '../../data/types.ts';
import type { Net } from '../net.ts';
import type { LayerMargins } from './measure.ts';
import { modelLayerMargins } from './of-model.ts';
import { netLayerMargins } from './of-net.ts';

/**
 * Each row's first-order distance to the boundary, at the input and at each hidden layer. A TensorFlow.js model takes its
 * rows as a tensor, and its labels as class numbers or one-hot rows. A net of marginkit takes rows as `predict` does.
 *
 * @example
 * for (const { layer, margins } of await layerMargins(model, x, y)) console.log(layer, marginQuantile(margins, 0.25));
 */
export function layerMargins(
  model: tf.LayersModel,
  x: tf.Tensor,
  y: tf.Tensor | ArrayLike<number>,
): Promise<LayerMargins[]>;
export function layerMargins(model: Net, x: FeatureInput, y: ArrayLike<Label>): Promise<LayerMargins[]>;
export function layerMargins(model: Net, data: DataInput): Promise<LayerMargins[]>;
export async function layerMargins(model: tf.LayersModel | Net, x: unknown, y?: unknown): Promise<LayerMargins[]> {
  if (model instanceof tf.LayersModel) return modelLayerMargins(model, x as tf.Tensor, y as tf.Tensor);
  return netLayerMargins(model, toDataset((y === undefined ? x : { x, y }) as DataInput));
}
