import type { Blend } from '../../auto/blend.ts';
import { InputError } from '../../base/errors.ts';
import { describeColumn } from '../../base/messages.ts';
import type { Dataset } from '../../data/dataset.ts';
import { inputName, type Preparation } from '../../data/preparation/shape.ts';
import type { Label } from '../../data/types.ts';
import type { Net } from '../../deep/net.ts';
import { internalsOf } from '../../model/internals.ts';
import type { Model } from '../../model/model.ts';
import type { TreesParameters } from '../../trees/answers.ts';
import type { ExportedModel } from '../exported-model.ts';
import { type Machine, machineOf } from '../machine.ts';
import { addBlend } from './blend.ts';
import { addThreshold, type GraphPredictions } from './decoders.ts';
import { addForest } from './forest.ts';
import { Graph, type Value } from './graph.ts';
import { addCodedInputs, addInputs, categoryEncodings, WITHOUT_GROUPS } from './inputs.ts';
import { addKernelMachine } from './kernel-machine.ts';
import { addLabelScale } from './label-scale.ts';
import { withAllNames } from './names.ts';
import { addNet } from './net.ts';
import { blurredColumn } from './precision.ts';
import { type ElementType, encodeModel } from './protobuf.ts';
import { addTreeAnswers, addTrees } from './trees.ts';

function addLabels(graph: Graph, classes: readonly Label[]): [ElementType, Value] {
  const shape = [classes.length];
  if (typeof classes[0] === 'string') return ['string', graph.constant('string', classes as string[], shape)];
  if (typeof classes[0] === 'boolean') return ['bool', graph.constant('bool', Uint8Array.from(classes, Number), shape)];
  const numbers = classes as number[];
  return numbers.every(Number.isSafeInteger) ? ['int64', graph.integers(numbers)] : ['double', graph.doubles(numbers)];
}

const isBoosted = ({ spec }: Model): boolean => ['adaboost', 'arc-gv', 'mdboost'].includes(spec.model);

/** Why single precision will not do for the input, if it will not. */
function reasonForDoubles(model: Model, machine: Machine | undefined, preparation: Preparation): string | undefined {
  if (isBoosted(model) || model.spec.model === 'trees') return "move values across the trees' thresholds";
  const far = blurredColumn(model, machine, preparation);
  return far < 0 ? undefined : `blur ${describeColumn(inputName(preparation, far))}`;
}

function addModel(
  graph: Graph,
  model: Model,
  preparation: Preparation,
  machine: Machine | undefined,
  type: ElementType,
  notices: string[],
): GraphPredictions {
  if (model.spec.model === 'trees') {
    const { forest, factors, groups } = internalsOf<TreesParameters>(model).parameters;
    if (groups) notices.push(WITHOUT_GROUPS);
    return addTreeAnswers(graph, addTrees(graph, forest, addCodedInputs(graph, preparation, notices)), factors);
  }
  if (model.spec.model === 'auto')
    return addBlend(graph, internalsOf<Blend>(model).parameters, preparation, type, notices);
  const rows = addInputs(graph, preparation, type, notices);
  if (machine) return addKernelMachine(graph, rows, machine);
  if (isBoosted(model)) return addForest(graph, rows, model);
  if (model.spec.model === 'net') return addNet(graph, rows, model as Net);
  throw new InputError(`A model of the kind ${model.spec.model} cannot be exported to ONNX.`);
}

export function exportOnnx(model: Model, data?: Dataset): ExportedModel {
  const graph = new Graph();
  const notices: string[] = [];
  const preparation = withAllNames(internalsOf(model), data, notices);
  const machine = machineOf(model);
  const reason =
    preparation.width > categoryEncodings(preparation).length
      ? reasonForDoubles(model, machine, preparation)
      : undefined;
  if (reason) notices.push(`Input x is float64, since float32 would ${reason}.`);
  const type = reason ? 'double' : 'float';
  const found = addModel(graph, model, preparation, machine, type, notices);
  const { classes, spec } = model;
  const { scores, probabilities } = found;
  const { rule } = internalsOf(model).reference;
  const predicted = rule ? addThreshold(graph, found, classes.length, rule) : found.predicted;
  const perClass = [classes.length];
  if (model.task === 'regression') {
    const { labelScale } = internalsOf(model).reference;
    const timeAt = (column: number): Value => addCodedInputs(graph, preparation, notices, type)(column);
    graph.output(
      { name: 'values', type: 'double', shape: [] },
      labelScale ? addLabelScale(graph, scores, labelScale, timeAt) : scores,
    );
  } else {
    const [labelType, labels] = addLabels(graph, classes);
    graph.output({ name: 'label', type: labelType, shape: [] }, graph.op('Gather', [labels, predicted]));
    graph.output(
      { name: 'scores', type: 'float', shape: classes.length > 2 ? perClass : [] },
      graph.cast(scores, 'float'),
    );
  }
  if (probabilities)
    graph.output({ name: 'probabilities', type: 'float', shape: perClass }, graph.cast(probabilities, 'float'));
  Object.assign(graph.parts.metadata, { classes: JSON.stringify(classes), spec: JSON.stringify(spec) });
  return { bytes: encodeModel(graph.parts), beside: {}, notices };
}
