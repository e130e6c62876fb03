import { deriveSeed, shuffled } from '../base/random.ts';
import { pick, sum } from '../base/vectors.ts';
import type { Steps } from '../compute/steps.ts';
import { adamStep, type Moments } from './adam.ts';
import type { Driver } from './driver.ts';
import { pieceRowsOn } from './engines/engine.ts';
import { type Centring, centredRows } from './inputs.ts';
import type { Loss } from './losses.ts';
import { lossOf } from './losses.ts';
import { createNetwork, gradientSteps, type Network } from './network.ts';
import { outputCount } from './outputs.ts';
import type { NetProblem, TrainingState } from './problem.ts';
import type { Tensor } from './tensorflow.ts';

/** The random streams that one seed gives. */
export const STREAMS = { weights: 0, validation: 1, order: 2, dropout: 3 };

/** A network in training, with its optimiser, on an engine. */
export class NetTrainer {
  readonly network: Network;
  readonly moments: Moments;
  readonly #driver: Driver;
  readonly #problem: NetProblem;
  readonly #centring: Centring;
  readonly #batches: number;
  readonly #meanWeight: number;
  readonly #loss: Loss;

  /** It takes over the state's weights and moments. */
  constructor(driver: Driver, problem: NetProblem, centring: Centring, state: TrainingState) {
    const { engine } = driver;
    const { architecture, training, weights, spec } = problem;
    this.#driver = driver;
    this.#problem = problem;
    this.#centring = centring;
    this.#batches = Math.ceil(training.length / spec.batchSize);
    this.#meanWeight = sum(pick(weights, training)) / training.length;
    this.#loss = lossOf(
      spec.loss,
      training.some((row) => weights[row] !== weights[training[0]]),
    );
    const [network, first, second] = [state.weights, state.first, state.second].map((values) =>
      engine.run(() => createNetwork(engine.tf, architecture, values)),
    );
    this.network = network;
    this.moments = { first: first.weights, second: second.weights, steps: state.losses.length * this.#batches };
  }

  /** Gives the mean of the batches' losses, and stops early if that is not finite. */
  async runEpoch(epoch: number, onBatch: (share: number) => void): Promise<number> {
    const { training, seed } = this.#problem;
    const order = pick(training, shuffled(training.length, deriveSeed(seed, STREAMS.order, epoch)));
    // Batches are of one size: the Halfway loss would scale a short last one by a maximum of a few rows.
    const start = (batch: number): number => Math.floor((batch * order.length) / this.#batches);
    let total = 0;
    // A loss is awaited one step late, so that a GPU always has work queued, but never much.
    let pending: Promise<ArrayLike<number>> = Promise.resolve([0]);
    try {
      for (let batch = 0; batch < this.#batches && Number.isFinite(total); batch++) {
        const loss = await this.#driver.run(this.#step(order.subarray(start(batch), start(batch + 1))));
        const previous = pending;
        pending = this.#driver.take(loss);
        // A lost device fails both reads, and the second must not go unheard meanwhile.
        pending.catch(() => {});
        total += (await previous)[0];
        onBatch((batch + 1) / this.#batches);
      }
    } finally {
      total += (await pending)[0];
    }
    return total / this.#batches;
  }

  dispose(): void {
    const { engine } = this.#driver;
    engine.run(() => engine.tf.dispose([this.network.weights, this.moments.first, this.moments.second]));
  }

  *#step(rows: Int32Array): Steps<Tensor> {
    const { tf } = this.#driver.engine;
    const { spec, architecture, matrix, classIndex, weights, seed } = this.#problem;
    const classCount = outputCount(architecture);
    const [labels, shares] = [new Float32Array(rows.length * classCount), new Float32Array(rows.length)];
    for (let at = 0; at < rows.length; at++) {
      labels[at * classCount + classIndex[rows[at]]] = 1;
      shares[at] = weights[rows[at]] / this.#meanWeight / rows.length;
    }
    const batch = {
      inputs: tf.tensor(centredRows(matrix, rows, this.#centring), [rows.length, matrix.shape[1]]),
      labels: tf.tensor(labels, [rows.length, classCount]),
      shares: tf.tensor(shares),
    };
    const dropout = deriveSeed(seed, STREAMS.dropout, this.moments.steps);
    try {
      const { loss, gradients } = yield* gradientSteps(tf, this.network, this.#loss, {
        ...batch,
        seed: dropout,
        pieceRows: pieceRowsOn(this.#driver.engine, architecture),
      });
      adamStep(tf, this.network.weights, gradients, this.moments, spec.learningRate);
      tf.dispose(gradients);
      return loss;
    } finally {
      tf.dispose(batch);
    }
  }
}
