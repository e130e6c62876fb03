import * as tf from '@tensorflow/tfjs';
import { InputError } from '../base/errors.ts';
import { checkOptionNames } from '../model/options.ts';
import { hardLabels } from './hard-labels.ts';
import { halfway } from './losses.ts';

export interface HalfwayOptions {
  /** Count each of an output's negative rows as 1/(K − 1) of a positive one, as the paper does. On by default. */
  classWeighting?: boolean;
  /** Leave margins beyond the target alone. Off by default. */
  oneSided?: boolean;
  /** Hears if the first batch's outputs look like a softmax's; `console.warn` by default. */
  onWarning?: (message: string) => void;
}

const SOFTMAX_WARNING =
  "halfwayLoss: these outputs look like a softmax's, as they are never negative and sum to 1. " +
  "The loss needs outputs of both signs. Remove the last layer's activation.";

/** Reads its answer later, so that a GPU need not stop for it. */
async function looksLikeSoftmax(outputs: tf.Tensor): Promise<boolean> {
  const verdict = tf.keep(
    tf.logicalAnd(tf.greaterEqual(tf.min(outputs), 0), tf.less(tf.max(tf.abs(tf.sub(tf.sum(outputs, 1), 1))), 1e-3)),
  );
  try {
    return (await verdict.data())[0] === 1;
  } finally {
    verdict.dispose();
  }
}

/**
 * The Halfway loss of Szymanski et al., for `model.compile`. It pulls each output's margins to half of the largest in
 * the batch, so the last layer must be linear, and a batch of one row has no gradient. Labels have the outputs' shape:
 * a row's largest marks its class, so they may be one-hot, ±1 or smoothed. It gives one loss a row.
 *
 * @example
 * model.compile({ optimizer: 'adam', loss: halfwayLoss() });
 */
export function halfwayLoss(options: HalfwayOptions = {}): (labels: tf.Tensor, outputs: tf.Tensor) => tf.Tensor {
  if (options instanceof tf.Tensor) throw new InputError('halfwayLoss makes the loss, so call it: halfwayLoss().');
  checkOptionNames('halfwayLoss', options, ['classWeighting', 'oneSided', 'onWarning']);
  const { classWeighting, oneSided, onWarning = console.warn } = options;
  const loss = halfway({ classWeighting, oneSided });
  let isChecked = false;

  return (labels, outputs) => {
    const width = outputs.rank > 1 ? outputs.shape[outputs.rank - 1] : 1;
    if (labels.size !== outputs.size) {
      throw new InputError(
        `halfwayLoss: the labels have shape [${labels.shape}] but the outputs [${outputs.shape}]. Give one-hot labels.`,
      );
    }
    return tf.tidy(() => {
      const labelRows = hardLabels(tf.reshape(labels, [-1, width]));
      const rowLosses = tf.customGrad((rows, save) => {
        (save as tf.GradSaveFunc)([rows as tf.Tensor, labelRows]);
        if (!isChecked && width > 1) {
          isChecked = true;
          void looksLikeSoftmax(rows as tf.Tensor).then((looksSo) => looksSo && onWarning(SOFTMAX_WARNING));
        }
        return {
          value: loss(tf, rows as tf.Tensor, labelRows).losses,
          gradFunc: (shares: tf.Tensor, saved: tf.Tensor[]) => loss(tf, saved[0], saved[1]).gradient(shares),
        };
      });
      const losses = rowLosses(tf.reshape(outputs, [-1, width]));
      return outputs.rank > 2 ? tf.reshape(losses, outputs.shape.slice(0, -1)) : losses;
    });
  };
}
