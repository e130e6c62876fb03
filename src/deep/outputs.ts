import { type Architecture, sizeOf } from './architectures.ts';
import type { Driver } from './driver.ts';
import type { NetEngine } from './engines/engine.ts';
import { type Centring, centredRows, type NetRows } from './inputs.ts';
import { createNetwork, forward, type Network } from './network.ts';
import type { Tensor, Tf } from './tensorflow.ts';

/** A trained net as plain data, which holds no tensor. */
export interface NetParameters {
  architecture: Architecture;
  centring: Centring;
  weights: Float32Array[];
}

/** Rows pass in pieces of about this many numbers over all layers, which bounds the memory and the time of each. */
export const NUMBERS_AT_ONCE = 2 ** 22;

export const outputCount = ({ shapes }: Architecture): number => shapes[shapes.length - 1][0];

/** Each piece's place among all the outputs, and its own outputs. */
function* pieces(
  tf: Tf,
  network: Network,
  centring: Centring,
  matrix: NetRows,
  rows: Int32Array,
): Generator<[offset: number, compute: () => Tensor]> {
  const { architecture } = network;
  const length = Math.ceil(NUMBERS_AT_ONCE / (sizeOf(architecture.input) + architecture.activations));
  for (let first = 0; first < rows.length; first += length) {
    const piece = rows.subarray(first, first + length);
    const inputs = (): Tensor => tf.tensor(centredRows(matrix, piece, centring), [piece.length, matrix.shape[1]]);
    yield [first * outputCount(architecture), () => tf.tidy(() => forward(tf, network, inputs()))];
  }
}

/** Row after row, one output a class, from weights that are on the engine already. */
export async function networkOutputs(
  driver: Driver,
  network: Network,
  centring: Centring,
  matrix: NetRows,
  rows: Int32Array,
): Promise<Float32Array> {
  const outputs = new Float32Array(rows.length * outputCount(network.architecture));
  for (const [offset, compute] of pieces(driver.engine.tf, network, centring, matrix, rows)) {
    await driver.pause();
    outputs.set(await driver.take(driver.engine.run(compute)), offset);
  }
  return outputs;
}

export async function outputsOf(
  driver: Driver,
  { architecture, centring, weights }: NetParameters,
  matrix: NetRows,
  rows: Int32Array,
): Promise<Float32Array> {
  const { engine } = driver;
  const network = engine.run(() => createNetwork(engine.tf, architecture, weights));
  try {
    return await networkOutputs(driver, network, centring, matrix, rows);
  } finally {
    engine.run(() => engine.tf.dispose(network.weights));
  }
}

/** For an engine whose results can be read without waiting. */
export function outputsAtOnce(
  engine: NetEngine,
  { architecture, centring, weights }: NetParameters,
  matrix: NetRows,
  rows: Int32Array,
): Float32Array {
  const { tf } = engine;
  const outputs = new Float32Array(rows.length * outputCount(architecture));
  engine.run(() =>
    tf.tidy(() => {
      const network = createNetwork(tf, architecture, weights);
      for (const [offset, compute] of pieces(tf, network, centring, matrix, rows)) {
        tf.tidy(() => outputs.set(compute().dataSync(), offset));
      }
    }),
  );
  return outputs;
}

/** Each row's class with the greatest output; a tie goes to the first. */
export function winners(outputs: Float32Array, classCount: number): Int32Array {
  const best = new Int32Array(outputs.length / classCount);
  for (let row = 0, start = 0; row < best.length; row++, start += classCount) {
    for (let index = 1; index < classCount; index++) {
      if (outputs[start + index] > outputs[start + best[row]]) best[row] = index;
    }
  }
  return best;
}

/** The share of the weight of `rows` that is on those predicted wrongly. */
export function errorOn(rows: Int32Array, predicted: Int32Array, truth: Int32Array, weights?: Float64Array): number {
  let [wrong, total] = [0, 0];
  for (const [at, row] of rows.entries()) {
    total += weights?.[row] ?? 1;
    if (predicted[at] !== truth[row]) wrong += weights?.[row] ?? 1;
  }
  return wrong / total;
}
