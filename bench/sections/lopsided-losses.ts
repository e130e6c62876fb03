import * as tf from '@tensorflow/tfjs';
import { range } from '../../src/base/vectors.ts';
import { architectureOf } from '../../src/deep/architectures.ts';
import { fitNet } from '../../src/deep/fit.ts';
import type { NetRows } from '../../src/deep/inputs.ts';
import { errorOn, outputsOf, winners } from '../../src/deep/outputs.ts';
import type { LossFunction, NetSpec } from '../../src/deep/spec.ts';
import { fillNetSpec } from '../../src/deep/spec-schema.ts';
import { holdOut, withDriver } from '../../src/deep/train.ts';
import { trainAndTest } from '../../src/experiments/train-and-test.ts';
import { loadNamedSet } from '../../src/node/named-sets/load.ts';
import { meanAndStd, meanOf } from '../../src/selection/statistics.ts';
import { DATA } from '../datasets.ts';
import { THREADS } from '../processes.ts';
import * as show from '../table.ts';

const [ROWS, TRIALS] = [5000, 3];
const RUN = { layers: 'fc-128-32', epochs: 30, batchSize: 100, validationFraction: 0.2, scale: 'none' } as const;

/** Halfway with another penalty on each scaled margin's distance from one half. */
const halfwayWith =
  (penalty: (excess: tf.Tensor) => tf.Tensor): LossFunction =>
  (labels: tf.Tensor, outputs: tf.Tensor) => {
    const others = 1 / ((labels.shape[1] as number) - 1);
    const margins = tf.div(tf.mul(outputs, tf.sub(tf.mul(labels, 2), 1)), tf.max(tf.abs(outputs), 0, true));
    return tf.sum(tf.mul(penalty(tf.sub(margins, 0.5)), tf.add(tf.mul(labels, 1 - others), others)), 1);
  };

/** Each narrows the margins, but minds a low one more than a high one. */
const LOPSIDED: Record<string, LossFunction> = {
  'A fifth of the weight above the target': halfwayWith((excess) =>
    tf.add(tf.square(tf.relu(tf.neg(excess))), tf.mul(tf.square(tf.relu(excess)), 0.2)),
  ),
  'Exponential below, linear above': halfwayWith((excess) => tf.add(tf.exp(tf.mul(excess, -3)), tf.mul(excess, 3))),
  'Softmax with the variance below the mean': (labels: tf.Tensor, outputs: tf.Tensor) => {
    const own = tf.sum(tf.mul(outputs, labels), 1);
    const leads = tf.sub(own, tf.max(tf.sub(outputs, tf.mul(labels, 1e9)), 1));
    return tf.add(
      tf.sub(tf.logSumExp(outputs, 1), own),
      tf.mul(tf.square(tf.relu(tf.sub(tf.mean(leads), leads))), 0.05),
    );
  },
};

/** The test error of each trial, for each loss. In a trial all losses share their first weights and their batches. */
async function errorsOn(name: string, losses: Record<string, NetSpec['loss']>): Promise<Record<string, number[]>> {
  const { train, test } = trainAndTest(await loadNamedSet(name, { data: DATA }), ROWS, 0);
  const [matrix, { classIndex, classes }] = [train.data.x as NetRows, train];
  const [rows, tested] = [range(classIndex.length), range(test.classIndex.length)];
  const architecture = architectureOf(RUN.layers, [matrix.shape[1]], classes.length);
  const errors: Record<string, number[]> = {};
  for (const [title, loss] of Object.entries(losses)) {
    errors[title] = [];
    for (let seed = 0; seed < TRIALS; seed++) {
      const spec = fillNetSpec({ model: 'net', ...RUN, loss }, matrix.shape);
      const split = holdOut(rows, classIndex, RUN.validationFraction, seed);
      const problem = {
        spec,
        architecture,
        seed,
        matrix,
        classIndex,
        weights: new Float64Array(rows.length).fill(1),
        ...split,
      };
      const outputs = await withDriver({ engine: 'cpu', threads: THREADS }, async (driver) =>
        outputsOf(driver, (await fitNet(driver, problem, {})).parameters, test.data.x as NetRows, tested),
      );
      errors[title].push(100 * errorOn(tested, winners(outputs, classes.length), test.classIndex));
    }
  }
  return errors;
}

/** The best of the lopsided losses on MNIST goes on to the other two sets. */
export async function benchLopsidedLosses(): Promise<void> {
  const row = show.startTable(`Test error in % of FC-128-32 on ${ROWS} rows, over ${TRIALS} trials`, [
    'Data',
    'Loss',
    'Mean',
    'Deviation',
  ]);
  let entrants = LOPSIDED;
  for (const name of ['mnist', 'smallnorb', 'cifar10']) {
    const errors = await errorsOn(name, {
      Softmax: 'softmax',
      Halfway: 'halfway',
      'One-sided Halfway': 'halfway-one-sided',
      ...entrants,
    });
    for (const [title, own] of Object.entries(errors))
      row(name, title, ...Object.values(meanAndStd(own)).map((value) => value.toFixed(2)));
    const [best] = Object.keys(entrants).sort((a, b) => meanOf(errors[a]) - meanOf(errors[b]));
    entrants = { [best]: entrants[best] };
  }
}
