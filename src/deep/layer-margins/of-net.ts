import { errorInRow, InputError } from '../../base/errors.ts';
import { pick, range } from '../../base/vectors.ts';
import type { Dataset } from '../../data/dataset.ts';
import { truthOf } from '../../model/base-model.ts';
import { internalsOf } from '../../model/internals.ts';
import type { AsyncPredictOptions, Model } from '../../model/model.ts';
import { sizeOf } from '../architectures.ts';
import { Driver } from '../driver.ts';
import { openEngine } from '../engines/choose.ts';
import { centredRows, type NetRows } from '../inputs.ts';
import { backwardLayer, forwardLayer, hasWeights } from '../layers.ts';
import { leadOf } from '../losses.ts';
import { createNetwork, type Network, settingsOf } from '../network.ts';
import { type NetParameters, NUMBERS_AT_ONCE, outputCount } from '../outputs.ts';
import type { Tensor, Tf } from '../tensorflow.ts';
import type { NetContents } from '../trained-net.ts';
import { type LayerMargins, labelsOf, measureLayers, type Probe } from './measure.ts';

/** Every layer's input, and the gradient by each. */
function probeNetwork(tf: Tf, network: Network, inputs: Tensor, labels: Tensor): Probe {
  const { input, layers } = network.architecture;
  const settings = settingsOf(network);
  const values: Tensor[] = [tf.reshape(inputs, [inputs.shape[0], ...input])];
  for (const [at, layer] of layers.entries()) values.push(forwardLayer(tf, layer, { ...settings[at], x: values[at] }));
  const { lead, slopes } = leadOf(tf, values[layers.length], labels);
  const gradients = [slopes];
  for (let at = layers.length - 1; at >= 0; at--) {
    const output = { y: values[at + 1], dy: gradients[0], wantsInput: true };
    gradients.unshift(backwardLayer(tf, layers[at], { ...settings[at], x: values[at] }, output).dx as Tensor);
  }
  return { leads: lead, values, gradients };
}

/** At the input, and after each hidden layer that has weights. `truth` is each row's class, for all the matrix's rows. */
export async function networkLayerMargins(
  driver: Driver,
  { architecture, centring, weights }: NetParameters,
  matrix: NetRows,
  truth: Int32Array,
  rows: Int32Array = range(truth.length),
): Promise<LayerMargins[]> {
  const { engine } = driver;
  const { tf } = engine;
  const { input, layers, activations } = architecture;
  const hidden = [...layers.keys()].slice(0, -1).filter((at) => hasWeights(layers[at]));
  const names = ['input', ...hidden.map((at, count) => `${layers[at].kind} ${count + 1}`)];
  const measured = (all: Tensor[]): Tensor[] => [all[0], ...hidden.map((at) => all[at + 1])];
  const sizes = { rows: rows.length, batchRows: Math.ceil(NUMBERS_AT_ONCE / (sizeOf(input) + activations) / 4) };
  const network = engine.run(() => createNetwork(tf, architecture, weights));
  try {
    const [first, ...others] = await measureLayers(driver, names, sizes, (batch) => {
      const own = pick(rows, batch);
      const inputs = tf.tensor(centredRows(matrix, own, centring), [own.length, matrix.shape[1]]);
      const probe = probeNetwork(tf, network, inputs, labelsOf(tf, truth, own, outputCount(architecture)));
      return { leads: probe.leads, values: measured(probe.values), gradients: measured(probe.gradients) };
    });
    // The input's distances are given in the units of the prepared rows.
    const { deviation } = centring;
    const distances = first.distances.map((distance) => distance * deviation);
    return [{ ...first, distances, spread: first.spread * deviation }, ...others];
  } finally {
    engine.run(() => tf.dispose(network.weights));
  }
}

export async function netLayerMargins(
  model: Model,
  data: Dataset,
  options: AsyncPredictOptions = {},
): Promise<LayerMargins[]> {
  const { parameters, viewsOf } = internalsOf<NetContents>(model);
  if (model.spec.model !== 'net')
    throw new InputError(`Only a net has layers, but this model is ${model.spec.model}. Use its \`margins\`.`);
  const truth = truthOf(data, model.classes, options);
  const unknown = truth.indexOf(-1);
  if (unknown >= 0) throw errorInRow(data, unknown, 'the net does not know its class, so it has no boundary.');
  const driver = new Driver(await openEngine('cpu', options), options.signal);
  return networkLayerMargins(driver, parameters.parameters, viewsOf(data, options).matrix, truth);
}
