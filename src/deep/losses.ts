import { optionError } from '../base/errors.ts';
import { describeValue } from '../base/messages.ts';
import type { FilledNetSpec, LossFunction, LossName } from './spec.ts';
import type { Tensor, Tf } from './tensorflow.ts';

/** Each row's loss, and the gradient by the outputs of those losses' sum, weighted by one share a row. */
export interface RowLosses {
  losses: Tensor;
  gradient(shares: Tensor): Tensor;
}

/** Outputs and labels are rows × outputs. The true class's label is 1, and the others are 0. */
export type Loss = (tf: Tf, outputs: Tensor, labels: Tensor) => RowLosses;

const signsOf = (tf: Tf, labels: Tensor): Tensor => tf.sub(tf.mul(labels, 2), 1);

/** c: an output sees K − 1 rows of other classes for each of its own, so those count for that much less. */
function outputWeights(tf: Tf, labels: Tensor, classWeighting: boolean): Tensor {
  const count = labels.shape[1] as number;
  const otherWeight = classWeighting && count > 1 ? 1 / (count - 1) : 1;
  return tf.add(tf.mul(labels, 1 - otherWeight), otherWeight);
}

/** An output that stays below this in a whole batch is left unscaled: its reciprocal's square must fit a float. */
const SMALLEST_SCALE = 1e-12;

/**
 * Σₖ cₖᵢ (γ̄ₖᵢ − ½)², with γ̄ₖᵢ = yₖᵢ·outputₖᵢ / maxᵢ|outputₖᵢ|. The gradient flows through the maximum. It is written
 * out because TensorFlow.js gives a maximum's whole gradient to each of the rows that tie for it.
 */
export function halfway({ classWeighting = true, oneSided = false } = {}): Loss {
  return (tf, outputs, labels) => {
    const signs = signsOf(tf, labels);
    const sizes = tf.abs(outputs);
    const largest = tf.max(sizes, 0, true);
    const scale = tf.add(largest, tf.cast(tf.less(largest, SMALLEST_SCALE), 'float32'));
    const scaled = tf.div(outputs, scale);
    const excess = tf.sub(tf.mul(scaled, signs), 0.5);
    const residual = oneSided ? tf.minimum(excess, 0) : excess;
    const weighted = tf.mul(residual, outputWeights(tf, labels, classWeighting));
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

/** Σₖ cₖᵢ (yₖᵢ·outputₖᵢ − 1)²: the Halfway loss without its division by the largest margin. */
export function mse({ classWeighting = true } = {}): Loss {
  return (tf, outputs, labels) => {
    const residual = tf.sub(outputs, signsOf(tf, labels));
    const weighted = tf.mul(residual, outputWeights(tf, labels, classWeighting));
    return {
      losses: tf.sum(tf.mul(weighted, residual), 1),
      gradient: (shares) => tf.mul(weighted, tf.mul(tf.reshape(shares, [-1, 1]), 2)),
    };
  };
}

/** The true output less the best other one, and its derivative by the outputs. Rivals that tie share theirs. */
export function leadOf(tf: Tf, outputs: Tensor, labels: Tensor): { lead: Tensor; slopes: Tensor } {
  let slopes = signsOf(tf, labels);
  if (outputs.shape[1] !== 1) {
    const rivals = tf.sub(outputs, tf.mul(labels, 1e30));
    const isBest = tf.cast(tf.equal(rivals, tf.max(rivals, 1, true)), 'float32');
    const shared = (marks: Tensor): Tensor => tf.div(marks, tf.maximum(tf.sum(marks, 1, true), 1));
    slopes = tf.sub(shared(labels), shared(isBest));
  }
  return { lead: tf.sum(tf.mul(outputs, slopes), 1, true), slopes };
}

/**
 * max(0, r − θ − γ)² / (r − θ)² + μ·max(0, γ − r − θ)² / (r + θ)², with γ the lead over `unit`. The defaults are those
 * of Lyu, Wang and Zhou on MNIST.
 */
export function odm({ r = 1.7, theta = 0.3, mu = 0.1, unit = 0.4 } = {}): Loss {
  if (!([r, theta, mu, unit].every(Number.isFinite) && theta >= 0 && r > theta && mu >= 0 && unit > 0)) {
    throw optionError('odmLoss needs numbers with 0 ≤ `theta` < `r`, `mu` ≥ 0 and `unit` > 0.');
  }
  const [low, high] = [r - theta, r + theta];
  return (tf, outputs, labels) => {
    const { lead, slopes } = leadOf(tf, outputs, labels);
    const margin = tf.div(lead, unit);
    const [below, above] = [tf.minimum(tf.sub(margin, low), 0), tf.maximum(tf.sub(margin, high), 0)];
    const weighted = tf.add(tf.div(below, low ** 2), tf.mul(above, mu / high ** 2));
    return {
      losses: tf.sum(tf.mul(weighted, tf.add(below, above)), 1),
      gradient: (shares) => tf.mul(slopes, tf.mul(weighted, tf.mul(tf.reshape(shares, [-1, 1]), 2 / unit))),
    };
  };
}

/** A user's function, differentiated by TensorFlow.js. One number for the whole batch cannot heed the rows' weights. */
function ownLoss(lossFunction: LossFunction, isWeighted: boolean): Loss {
  return (tf, outputs, labels) => {
    const rows = outputs.shape[0];
    const lossesAt = (at: Tensor): Tensor => {
      const found: unknown = lossFunction(labels as never, at as never);
      if (found instanceof tf.Tensor && found.size === rows) return tf.reshape(found, [rows]);
      if (found instanceof tf.Tensor && found.size === 1 && !isWeighted) return tf.mul(tf.sum(found), tf.ones([rows]));
      const wanted = isWeighted ? 'one loss a row, since the rows have weights' : 'one loss a row, or their mean';
      const given = found instanceof tf.Tensor ? `the shape [${found.shape}]` : describeValue(found);
      throw optionError(`\`loss\`: the function must return a tensor of ${wanted}, but it returned ${given}.`);
    };
    return { losses: lossesAt(outputs), gradient: (shares) => tf.grad(lossesAt)(outputs, shares) };
  };
}

const LOSSES: Record<LossName, Loss> = {
  halfway: halfway(),
  'halfway-one-sided': halfway({ oneSided: true }),
  'halfway-unweighted': halfway({ classWeighting: false }),
  softmax,
  mse: mse(),
  odm: odm(),
};

export function lossOf(loss: FilledNetSpec['loss'], isWeighted = false): Loss {
  if (typeof loss === 'function') return ownLoss(loss, isWeighted);
  if (loss !== 'custom') return LOSSES[loss];
  throw optionError(
    '`loss`: custom only says that a stored net was trained with a function. Give the function itself.',
  );
}
