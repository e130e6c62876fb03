import * as tf from '@tensorflow/tfjs';

/**
 * Rows of 0 and 1 from labels that are one-hot, ±1 or smoothed: a row's largest marks its class, and several may share
 * that place. A single output has no rival, so its label must reach a half.
 */
export function hardLabels(rows: tf.Tensor): tf.Tensor {
  const isTrue =
    rows.shape[1] === 1
      ? tf.greaterEqual(rows, 0.5)
      : tf.logicalAnd(tf.equal(rows, tf.max(rows, 1, true)), tf.greater(rows, 0));
  return tf.cast(isTrue, 'float32');
}
