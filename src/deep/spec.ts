import type { Scale } from '../data/preparation/scaling.ts';

/**
 * `halfway` pulls each output's margins to half of the batch's largest. `halfway-one-sided` leaves those beyond that
 * alone, and `halfway-unweighted` does not make up for each output seeing more rows of other classes than of its own.
 * `mse` pulls them to 1, without Halfway's division by the largest. `odm` keeps each row's margin inside a band.
 */
export type LossName = 'halfway' | 'halfway-one-sided' | 'halfway-unweighted' | 'softmax' | 'mse' | 'odm';

/**
 * A loss as TensorFlow.js's `model.compile` takes it. It gets two tensors of rows × classes, the labels being one-hot,
 * and returns a tensor with one loss a row.
 */
// biome-ignore lint/suspicious/noExplicitAny: these types must load where TensorFlow.js is not installed.
export type LossFunction = (labels: any, outputs: any) => unknown;

/** A neural network with ReLUs, trained by Adam. It needs the package `@tensorflow/tfjs`. */
export interface NetSpec {
  model: 'net';
  task?: 'classification';
  /**
   * The hidden layers' widths, `128-32` by default, or `none`; or one of the nets of Szymanski et al.: `fc-128-32`,
   * `fc-500-500-2000`, `mnist-cnn` and `cifar-cnn`.
   */
  layers?: string;
  /**
   * For a CNN: height, width and channels, as in `32x32x3`, with each pixel's channels together in a row. By default
   * the shape that the file gives, or else a grey square.
   */
  image?: string;
  /** `halfway` by default. A model that was trained with a function says `custom`. */
  loss?: LossName | LossFunction | 'custom';
  /** Passes over the rows: by default 30, or as many as make 500 steps. */
  epochs?: number;
  /** Stop once the validation error has had no new low for this many epochs. By default all `epochs` run. */
  patience?: number;
  /** The most rows in a step; 500 by default. An epoch's batches differ in size by one row at most. */
  batchSize?: number;
  /** Adam's; 0.001 by default. */
  learningRate?: number;
  /** The share of the rows held out to choose the epoch: 0.1, or 0 for under 100 rows. With 0 the last epoch is kept. */
  validationFraction?: number;
  /** `balanced`, or a factor for the rows of each class named. */
  classWeight?: 'balanced' | Readonly<Record<string, number>> | null;
  /** Also fit calibrated probabilities, on the validation rows. */
  probability?: boolean;
  /** `robust` by default. The net then subtracts the mean row, and divides by one overall deviation. */
  scale?: Scale;
}

export type FilledNetSpec = Required<Omit<NetSpec, 'image' | 'patience' | 'task'>> &
  Pick<NetSpec, 'image' | 'patience'>;
