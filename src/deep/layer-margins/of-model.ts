import * as tf from '@tensorflow/tfjs';
import { InputError } from '../../base/errors.ts';
import { Driver } from '../driver.ts';
import { leadOf } from '../losses.ts';
import { type LayerMargins, labelsOf, measureLayers, type Probe } from './measure.ts';

const BATCH_ROWS = 100;
/** Out of training, these hand their input on as it is. */
const PASSING = /^(Flatten|Reshape|Permute|\w*Dropout\w*|GaussianNoise|InputLayer)$/;

const first = <Item>(given: Item | Item[]): Item => (Array.isArray(given) ? given[0] : given);
const squashes = (layer: tf.layers.Layer): boolean =>
  layer.getClassName() === 'Softmax' || ['softmax', 'sigmoid'].includes(layer.getConfig().activation as string);

/** The last layer's values before its softmax or sigmoid, whose rounding would lose the larger leads. */
function lastScores(layer: tf.layers.Layer, inputs: tf.Tensor[]): tf.Tensor {
  if (!squashes(layer)) return first(layer.apply(inputs.length > 1 ? inputs : inputs[0]) as tf.Tensor);
  if (layer.weights.length === 0) return inputs[0];
  if (layer.getClassName() !== 'Dense')
    throw new InputError(`layerMargins cannot undo the activation of ${layer.name}. Make it a layer of its own.`);
  const [kernel, bias = 0] = layer.weights.map((weight) => weight.read());
  return tf.add(tf.matMul(inputs[0], kernel), bias);
}

/** Runs the model's graph. Each of `nudges` is added to one node's values, so that a gradient can be taken there. */
function run(model: tf.LayersModel, x: tf.Tensor, nudges = new Map<tf.SymbolicTensor, tf.Tensor>()) {
  const values = new Map<tf.SymbolicTensor, tf.Tensor>();
  function valueAt(node: tf.SymbolicTensor): tf.Tensor {
    if (!values.has(node)) {
      const inputs = node.inputs.map(valueAt);
      const given = inputs.length > 1 ? inputs : inputs[0];
      const own = given ? [node.sourceLayer.apply(given, { training: false })].flat()[node.outputTensorIndex ?? 0] : x;
      const nudge = nudges.get(node);
      values.set(node, nudge ? tf.add(own as tf.Tensor, nudge) : (own as tf.Tensor));
    }
    return values.get(node) as tf.Tensor;
  }
  const [output] = model.outputs;
  return { scores: lastScores(output.sourceLayer, output.inputs.map(valueAt)), values };
}

/** The input, and each node whose layer changes it, but for the scores themselves. An embedding's input has no gradient. */
function nodesOf(model: tf.LayersModel, all: tf.SymbolicTensor[]): tf.SymbolicTensor[] {
  const [output] = model.outputs;
  const isScores = (node: tf.SymbolicTensor): boolean =>
    squashes(output.sourceLayer) && output.sourceLayer.weights.length === 0 && node === output.inputs[0];
  const takesWords = model.layers.some((layer) => layer.getClassName() === 'Embedding');
  return all.filter((node) =>
    node.inputs.length === 0 ? !takesWords : !PASSING.test(node.sourceLayer.getClassName()) && !isScores(node),
  );
}

/** Class numbers, from one-hot rows or from the numbers themselves. */
async function classesIn(y: tf.Tensor | ArrayLike<number>, rows: number, outputs: number): Promise<Int32Array> {
  const given = y instanceof tf.Tensor ? await y.array() : Array.from(y ?? []);
  const classes = (Array.isArray(given) ? (given as (number | number[])[]) : []).map((label) => {
    const own = [label].flat();
    return own.length > 1 ? own.indexOf(Math.max(...own)) : outputs === 1 ? Number(own[0] >= 0.5) : own[0];
  });
  if (classes.length !== rows) throw new InputError(`layerMargins: x has ${rows} rows, but y has ${classes.length}.`);
  const odd = classes.findIndex((index) => !Number.isInteger(index) || index < 0 || index >= Math.max(2, outputs));
  if (odd < 0) return Int32Array.from(classes);
  throw new InputError(
    `layerMargins: row ${odd + 1} of y is not one of the model's ${outputs} classes. Give class numbers from 0, or one-hot rows.`,
  );
}

/** It runs on the program's own backend. */
export async function modelLayerMargins(
  model: tf.LayersModel,
  x: tf.Tensor,
  y: tf.Tensor | ArrayLike<number>,
): Promise<LayerMargins[]> {
  const [output] = model.outputs;
  if (model.inputs.length !== 1 || model.outputs.length !== 1 || output.shape.length !== 2)
    throw new InputError('layerMargins needs a model with one input, and one output of rows × classes.');
  if (!(x instanceof tf.Tensor)) throw new InputError("layerMargins: give a TensorFlow.js model's rows as a tensor.");
  const [{ shape }] = model.inputs;
  if (shape.length !== x.rank || shape.some((length, axis) => axis > 0 && length !== null && length !== x.shape[axis]))
    throw new InputError(`layerMargins: the model takes rows of shape [${shape.slice(1)}], but x is [${x.shape}].`);
  const [rows, outputs] = [x.shape[0], output.shape[1] as number];
  const truth = await classesIn(y, rows, outputs);
  const rowsOf = (start: number, count: number): tf.Tensor => tf.cast(tf.slice(x, start, count), 'float32');
  let nodes: tf.SymbolicTensor[] = [];
  tf.tidy(() => {
    nodes = nodesOf(model, [...run(model, rowsOf(0, Math.min(1, rows))).values.keys()]);
  });

  function probe(batch: Int32Array): Probe {
    const inputs = rowsOf(batch[0], batch.length);
    const plain = run(model, inputs);
    const values = nodes.map((node) => plain.values.get(node) as tf.Tensor);
    const { lead, slopes } = leadOf(tf, plain.scores, labelsOf(tf, truth, batch, outputs));
    const scoresAt = (...nudges: tf.Tensor[]): tf.Tensor =>
      run(model, inputs, new Map(nodes.map((node, at) => [node, nudges[at]]))).scores;
    return { leads: lead, values, gradients: tf.grads(scoresAt)(values.map(tf.zerosLike), slopes) };
  }
  const names = nodes.map((node) => (node.inputs.length === 0 ? 'input' : node.sourceLayer.name));
  const driver = new Driver({ name: 'own', description: tf.getBackend(), tf, run: (work) => work() });
  return measureLayers(driver, names, { rows, batchRows: BATCH_ROWS }, probe);
}
