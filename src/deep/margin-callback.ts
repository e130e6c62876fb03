import * as tf from '@tensorflow/tfjs';
import { InputError } from '../base/errors.ts';
import { type MarginSummary, marginsFromScores, summarizeMargins } from '../margin/index.ts';
import { checkOptionNames } from '../model/options.ts';
import { nested } from '../model/predictions.ts';

export interface MarginCallbackOptions {
  /** Starts its names in the history: `val` gives `val_nmv`. Without one, a fit's second callback gives `nmv_2`. */
  name?: string;
  /** How many rows to predict at once; 500 by default. */
  batchSize?: number;
  /** Gets each epoch's margins, one a row, with their summary. Epochs count from 0. */
  onMargins?: (epoch: number, summary: MarginSummary, margins: number[]) => void;
}

/**
 * Measures the margins of some rows after each epoch of `model.fit`, whatever the loss. It adds `marginMean`,
 * `marginVariance`, `marginMin`, `marginErrorRate` and `nmv` to the logs, and so to the history.
 *
 * @example
 * const { history } = await model.fit(x, y, { epochs: 10, callbacks: [new MarginCallback(x, y)] });
 */
export class MarginCallback extends tf.Callback {
  /** One an epoch. */
  readonly summaries: MarginSummary[] = [];
  readonly #inputs: tf.Tensor | tf.Tensor[];
  readonly #labels: tf.Tensor;
  readonly #options: MarginCallbackOptions;

  /** `labels` are one-hot rows or class numbers; for a single output, a half or more for the positive class. */
  constructor(inputs: tf.Tensor | tf.Tensor[], labels: tf.Tensor, options: MarginCallbackOptions = {}) {
    super();
    checkOptionNames('MarginCallback', options, ['name', 'batchSize', 'onMargins']);
    this.#inputs = inputs;
    this.#labels = labels;
    this.#options = options;
  }

  override async onEpochEnd(epoch: number, logs: tf.Logs = {}): Promise<void> {
    const margins = await this.#margins();
    const summary = summarizeMargins(margins);
    const { mean, variance, min, errorRate, nmv } = summary;
    this.summaries.push(summary);
    const { name } = this.#options;
    const keyOf = (figure: string, turn: number): string =>
      `${name ? `${name}_` : ''}${figure}${turn > 1 ? `_${turn}` : ''}`;
    let turn = 1;
    while (keyOf('nmv', turn) in logs) turn++;
    const figures = { marginMean: mean, marginVariance: variance, marginMin: min, marginErrorRate: errorRate, nmv };
    for (const [figure, value] of Object.entries(figures)) logs[keyOf(figure, turn)] = value;
    this.#options.onMargins?.(epoch, summary, margins);
  }

  async #margins(): Promise<number[]> {
    const outputs = this.model.predict(this.#inputs, { batchSize: this.#options.batchSize ?? 500 });
    try {
      if (Array.isArray(outputs) || outputs.rank !== 2) {
        throw new InputError('MarginCallback needs a model with one output, of rows × classes.');
      }
      const width = outputs.shape[1] as number;
      const [scores, labels] = [Float64Array.from(await outputs.data()), Float64Array.from(await this.#labels.data())];
      if (width === 1)
        return marginsFromScores(
          labels.map((label) => Number(label >= 0.5)),
          scores,
          [0, 1],
        );
      const truth =
        labels.length === scores.length ? nested(labels, width).map((row) => row.indexOf(Math.max(...row))) : labels;
      return marginsFromScores(truth, nested(scores, width), [...new Array(width).keys()]);
    } finally {
      tf.dispose(outputs);
    }
  }
}
