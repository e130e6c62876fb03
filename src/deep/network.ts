import { deriveSeed } from '../base/random.ts';
import { finish, type Steps } from '../compute/steps.ts';
import { type Architecture, sizeOf } from './architectures.ts';
import { backwardLayer, forwardLayer, hasWeights, type LayerInput, type LayerOutput, uniform } from './layers.ts';
import type { Loss } from './losses.ts';
import type { Tensor, Tf } from './tensorflow.ts';

/** An architecture with its weights on the current backend. Whoever makes one disposes of `weights`. */
export interface Network {
  architecture: Architecture;
  weights: Tensor[];
}

export interface Batch {
  /** Rows × features. */
  inputs: Tensor;
  /** Rows × classes, one-hot. */
  labels: Tensor;
  /** Each row's share of the loss; equal shares that sum to 1 by default. */
  shares?: Tensor;
  /** Fixes the dropout masks. Without it nothing is dropped. */
  seed?: number;
  /** The layers take this many rows at a time; all by default. The loss still sees the whole batch. */
  pieceRows?: number;
}

/** Glorot's uniform kernels and zero biases. They depend on the seed alone, not on the loss or the engine. */
export function initialWeights({ shapes }: Architecture, seed: number): Float32Array[] {
  return shapes.map((shape, index) => {
    const values = new Float32Array(sizeOf(shape));
    if (shape.length === 1) return values;
    const [inputs, outputs] = shape.slice(-2);
    const limit = Math.sqrt(6 / (sizeOf(shape.slice(0, -2)) * (inputs + outputs)));
    const stream = deriveSeed(seed, index);
    for (let at = 0; at < values.length; at++) values[at] = limit * (2 * uniform(stream, at) - 1);
    return values;
  });
}

/** A backend may keep the arrays themselves, and a training step then changes them. */
export function createNetwork(tf: Tf, architecture: Architecture, values: readonly Float32Array[]): Network {
  return { architecture, weights: architecture.shapes.map((shape, at) => tf.tensor(values[at], shape)) };
}

/** What each layer gets, but for its input. */
export function settingsOf({ architecture: { layers }, weights }: Network, seed?: number): Omit<LayerInput, 'x'>[] {
  let next = 0;
  return layers.map((layer, at) => {
    const [kernel, bias] = hasWeights(layer) ? [weights[next++], weights[next++]] : [];
    return { kernel, bias, isLast: at === layers.length - 1, seed: seed === undefined ? seed : deriveSeed(seed, at) };
  }) as Omit<LayerInput, 'x'>[];
}

/** The outputs, rows × classes, with no dropout. */
export function forward(tf: Tf, network: Network, inputs: Tensor): Tensor {
  const { input, layers } = network.architecture;
  let x: Tensor = tf.reshape(inputs, [inputs.shape[0], ...input]);
  for (const [at, settings] of settingsOf(network).entries()) {
    const given = x;
    try {
      x = tf.tidy(() => forwardLayer(tf, layers[at], { ...settings, x: given }));
    } finally {
      given.dispose();
    }
  }
  return x;
}

/** A batch's loss, and its gradient for each of the network's weights. The caller disposes of both. */
export type Gradients = { loss: Tensor; gradients: Tensor[] };

/** It pauses after each layer, since a large net's whole step can take seconds. */
export function* gradientSteps(tf: Tf, network: Network, loss: Loss, batch: Batch): Steps<Gradients> {
  const { input, layers } = network.architecture;
  const settings = settingsOf(network, batch.seed);
  const rows = batch.inputs.shape[0];
  const { pieceRows = rows } = batch;
  const pieceOf = (whole: Tensor, firstRow: number): Tensor =>
    pieceRows < rows ? tf.slice(whole, firstRow, Math.min(pieceRows, rows - firstRow)) : tf.clone(whole);
  // For each piece, its input and then each layer's output.
  const pieces: Tensor[][] = [];
  const gradients: Tensor[] = [];
  let [total, byOutputs, dy]: (Tensor | undefined)[] = [];
  try {
    for (let firstRow = 0; firstRow < rows; firstRow += pieceRows) {
      const values: Tensor[] = [tf.tidy(() => tf.reshape(pieceOf(batch.inputs, firstRow), [-1, ...input]))];
      pieces.push(values);
      for (const [at, layer] of layers.entries()) {
        values.push(tf.tidy(() => forwardLayer(tf, layer, { ...settings[at], firstRow, x: values[at] })));
        yield;
      }
    }
    [total, byOutputs] = tf.tidy(() => {
      const shares = batch.shares ?? tf.fill([rows], 1 / rows);
      const { losses, gradient } = loss(tf, tf.concat(pieces.map((values) => values[layers.length])), batch.labels);
      return [tf.sum(tf.mul(losses, shares)), gradient(shares)];
    });
    for (const [piece, values] of pieces.entries()) {
      const firstRow = piece * pieceRows;
      let place = network.weights.length;
      dy = pieceOf(byOutputs, firstRow);
      for (let at = layers.length - 1; at >= 0; at--) {
        const output: LayerOutput = { y: values[at + 1], dy: dy as Tensor, wantsInput: at > 0 };
        const back = tf.tidy(() => backwardLayer(tf, layers[at], { ...settings[at], firstRow, x: values[at] }, output));
        tf.dispose([output.y, output.dy]);
        dy = back.dx;
        for (const gradient of back.weights.toReversed()) {
          const earlier = gradients[--place];
          gradients[place] = earlier ? tf.add(earlier, gradient) : gradient;
          if (earlier) tf.dispose([earlier, gradient]);
        }
        yield;
      }
    }
    return { loss: tf.clone(total), gradients: gradients.splice(0) };
  } finally {
    tf.dispose([pieces, total, gradients, byOutputs, dy]);
  }
}

export function lossAndGradients(tf: Tf, network: Network, loss: Loss, batch: Batch): Gradients {
  return finish(gradientSteps(tf, network, loss, batch));
}
