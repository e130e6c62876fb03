import { optionError } from '../base/errors.ts';
import { describeValue } from '../base/messages.ts';

/** Height, width and channels. A row holds an image line after line, with each pixel's channels together. */
export type ImageShape = readonly [height: number, width: number, channels: number];

/** Dense layers and convolutions end in a ReLU, but for the last. Convolutions and pools pad as 'same'. */
export type Layer =
  | { kind: 'dense'; units: number }
  | { kind: 'convolution'; filters: number; size: number }
  | { kind: 'pool'; size: number; stride: number }
  | { kind: 'normalization' }
  | { kind: 'dropout'; rate: number };

/** A whole net, as plain data. */
export interface Architecture {
  /** One row's shape: its width, or an image's. */
  input: readonly number[];
  /** The last gives one linear output a class. */
  layers: Layer[];
  /** The shape of each weight array: a kernel and then a bias for each dense layer and convolution. */
  shapes: number[][];
  /** How many numbers one row becomes, over all layers. */
  activations: number;
}

const dense = (units: number): Layer => ({ kind: 'dense', units });
const convolution = (filters: number): Layer => ({ kind: 'convolution', filters, size: 5 });
const pool = (size: number): Layer => ({ kind: 'pool', size, stride: 2 });
const normalization: Layer = { kind: 'normalization' };

/** The convolutional nets of Szymanski et al., section 5. */
const CONVOLUTIONAL: Record<string, Layer[]> = {
  'mnist-cnn': [convolution(32), pool(2), convolution(64), pool(2), dense(512), { kind: 'dropout', rate: 0.5 }],
  'cifar-cnn': [
    convolution(54),
    pool(3),
    normalization,
    convolution(64),
    normalization,
    pool(3),
    dense(384),
    dense(192),
  ],
};

export const PAPER_NETS = ['fc-128-32', 'fc-500-500-2000', 'mnist-cnn', 'cifar-cnn'] as const;
export const LAYERS_HINT = `hidden widths such as 128-32, none, or one of ${PAPER_NETS.join(', ')}`;

export const isConvolutional = (layers: string): boolean => Object.hasOwn(CONVOLUTIONAL, layers);
export const isLayers = (layers: string): boolean =>
  isConvolutional(layers) || /^(none|(fc-)?[1-9]\d{0,6}(-[1-9]\d{0,6})*)$/.test(layers);
export const sizeOf = (shape: readonly number[]): number => shape.reduce((size, length) => size * length, 1);

function hiddenLayers(layers: string): Layer[] {
  if (isConvolutional(layers)) return CONVOLUTIONAL[layers];
  if (isLayers(layers)) return (layers.match(/\d+/g) ?? []).map(Number).map(dense);
  throw optionError(`\`layers\`: expected ${LAYERS_HINT} but found ${describeValue(layers)}.`);
}

/** `input` is `[features]`, or an `ImageShape`, which the convolutional nets need. */
export function architectureOf(name: string, input: readonly number[], outputs: number): Architecture {
  const layers = [...hiddenLayers(name), dense(outputs)];
  const shapes: number[][] = [];
  let shape = input;
  let activations = 0;
  for (const layer of layers) {
    const [height, width, channels] = shape;
    if (layer.kind === 'dense') {
      shapes.push([sizeOf(shape), layer.units], [layer.units]);
      shape = [layer.units];
    } else if (layer.kind === 'convolution') {
      shapes.push([layer.size, layer.size, channels, layer.filters], [layer.filters]);
      shape = [height, width, layer.filters];
    } else if (layer.kind === 'pool') {
      shape = [Math.ceil(height / layer.stride), Math.ceil(width / layer.stride), channels];
    }
    activations += sizeOf(shape);
  }
  return { input: isConvolutional(name) ? input : [sizeOf(input)], layers, shapes, activations };
}
