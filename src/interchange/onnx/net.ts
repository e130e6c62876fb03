import { architectureOf, type Layer } from '../../deep/architectures.ts';
import { hasWeights, NORMALIZATION } from '../../deep/layers.ts';
import type { Net } from '../../deep/net.ts';
import { inputShape } from '../../deep/spec-schema.ts';
import type { NetContents } from '../../deep/trained-net.ts';
import { internalsOf } from '../../model/internals.ts';
import { classPairs } from '../../model/pairs.ts';
import { addDecoder, type GraphPredictions } from './decoders.ts';
import type { Graph, Value } from './graph.ts';

/** ONNX pads as TensorFlow's 'same' does under this name. */
const SAME = 'SAME_UPPER';

/** Images are [rows, channels, height, width] here, and [rows, height, width, channels] in TensorFlow. */
function addLayer(graph: Graph, layer: Layer, x: Value, [kernel, bias]: Value[]): Value {
  switch (layer.kind) {
    case 'dense':
      return graph.op('Gemm', [x, kernel, bias]);
    case 'convolution':
      return graph.op('Conv', [x, graph.op('Transpose', [kernel], { perm: [3, 2, 0, 1] }), bias], { auto_pad: SAME });
    case 'pool': {
      const { size, stride } = layer;
      return graph.op('MaxPool', [x], { kernel_shape: [size, size], strides: [stride, stride], auto_pad: SAME });
    }
    case 'normalization': {
      const { depthRadius, alpha, beta, bias: offset } = NORMALIZATION;
      const size = 2 * depthRadius + 1;
      // ONNX divides α by the window's size, and TensorFlow does not.
      return graph.op('LRN', [x], {
        size,
        alpha: { real: alpha * size },
        beta: { real: beta },
        bias: { real: offset },
      });
    }
    case 'dropout':
      return x;
  }
}

export function addNet(graph: Graph, rows: Value, net: Net): GraphPredictions {
  const { spec, classes, centring } = net;
  const { input, layers } = architectureOf(spec.layers, inputShape(spec, centring.mean.length), classes.length);
  const weights = net.layerWeights;
  const centred = graph.op('Div', [graph.op('Sub', [rows, graph.doubles(centring.mean)]), centring.deviation]);
  let x = graph.cast(centred, 'float');
  let isImage = input.length > 1;
  if (isImage) x = graph.op('Transpose', [graph.reshape(x, input)], { perm: [0, 3, 1, 2] });
  for (const [at, layer] of layers.entries()) {
    const own = weights.splice(0, hasWeights(layer) ? 2 : 0);
    if (isImage && layer.kind === 'dense') {
      x = graph.reshape(graph.op('Transpose', [x], { perm: [0, 2, 3, 1] }), [own[0].shape[0]]);
      isImage = false;
    }
    const constants = own.map(({ shape, values }) => graph.constant('float', values, shape));
    x = addLayer(graph, layer, x, constants);
    if (hasWeights(layer) && at < layers.length - 1) x = graph.op('Relu', [x]);
  }

  const outputs = graph.cast(x, 'double');
  const pairs = classPairs(classes.length);
  const side = (which: number): Value =>
    graph.pick(
      outputs,
      1,
      pairs.map((pair) => pair[which]),
    );
  return addDecoder(graph, graph.op('Sub', [side(1), side(0)]), internalsOf<NetContents>(net).parameters.decoding);
}
