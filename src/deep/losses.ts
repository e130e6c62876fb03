import type { LossName } from './spec.ts';
import type { Tensor, Tf } from './tensorflow.ts';

/** Each row's loss, and the gradient by the outputs of those losses' sum, weighted by one share a row. */
export interface RowLosses {
  losses: Tensor;
  gradient(shares: Tensor): Tensor;
}

/** Outputs and labels are rows × outputs. The true class's label is 1, and the others are 0. */
export type Loss = (tf: Tf, outputs: Tensor, labels: Tensor) => RowLosses;

/** An output that stays below this in a whole batch is left unscaled: its reciprocal's square must fit a float. */
const SMALLEST_SCALE = 1e-12;

/**
 * Σₖ cₖᵢ (γ̄ₖᵢ − ½)², with γ̄ₖᵢ = yₖᵢ·outputₖᵢ / maxᵢ|outputₖᵢ|. The gradient flows through the maximum. It is written
 * out because TensorFlow.js gives a maximum's whole gradient to each of the rows that tie for it.
 */
export function halfway({ classWeighting = true, oneSided = false } = {}): Loss {
  return (tf, outputs, labels) => {
    const count = outputs.shape[1] as number;
    const otherWeight = classWeighting && count > 1 ? 1 / (count - 1) : 1;
    const signs = tf.sub(tf.mul(labels, 2), 1);
    const sizes = tf.abs(outputs);
    const largest = tf.max(sizes, 0, true);
    const scale = tf.add(largest, tf.cast(tf.less(largest, SMALLEST_SCALE), 'float32'));
    const scaled = tf.div(outputs, scale);
    const excess = tf.sub(tf.mul(scaled, signs), 0.5);
    const residual = oneSided ? tf.minimum(excess, 0) : excess;
    const weighted = tf.mul(residual, tf.add(tf.mul(labels, 1 - otherWeight), otherWeight));
    return {
      losses: tf.sum(tf.mul(weighted, residual), 1),
      gradient(shares) {
        const byScaled = tf.mul(tf.mul(weighted, signs), tf.mul(tf.reshape(shares, [-1, 1]), 2));
        const isLargest = tf.cast(tf.equal(sizes, largest), 'float32');
        const byScale = tf.div(tf.sum(tf.mul(byScaled, scaled), 0, true), tf.sum(isLargest, 0, true));
        // In the largest rows `scaled` is the output's sign.
        return tf.div(tf.sub(byScaled, tf.mul(tf.mul(isLargest, scaled), byScale)), scale);
      },
    };
  };
}

/** Cross-entropy of the outputs' softmax, for one-hot labels. */
const softmax: Loss = (tf, outputs, labels) => {
  const shifted = tf.sub(outputs, tf.max(outputs, 1, true));
  const powers = tf.exp(shifted);
  const total = tf.sum(powers, 1, true);
  return {
    losses: tf.sum(tf.mul(labels, tf.sub(tf.log(total), shifted)), 1),
    gradient: (shares) => tf.mul(tf.sub(tf.div(powers, total), labels), tf.reshape(shares, [-1, 1])),
  };
};

export function lossOf(name: LossName): Loss {
  if (name === 'softmax') return softmax;
  return halfway({ classWeighting: name !== 'halfway-unweighted', oneSided: name === 'halfway-one-sided' });
}
