import * as z from 'zod/mini';
import { InputError } from '../data/errors.ts';
import { nonNegative, oneOf, positive, SHARED_OPTIONS, type SpecShape, wholeUpTo } from '../model/spec-check.ts';
import { type ImageShape, isConvolutional, isLayers, LAYERS_HINT, sizeOf } from './architectures.ts';
import type { FilledNetSpec, NetSpec } from './spec.ts';

const IMAGE = 'height, width and channels, such as 28x28 or 32x32x3';
const FRACTION = 'a number of 0 or more, below 1';

export const NET_OPTIONS: SpecShape = {
  model: z.literal('net'),
  layers: z.string(LAYERS_HINT).check(z.refine(isLayers, LAYERS_HINT)),
  image: z.string(IMAGE).check(z.regex(/^[1-9]\d*(x[1-9]\d*){1,2}$/, IMAGE)),
  loss: oneOf('halfway', 'halfway-one-sided', 'halfway-unweighted', 'softmax'),
  epochs: wholeUpTo(100_000),
  batchSize: wholeUpTo(1_000_000),
  learningRate: positive(),
  validationFraction: nonNegative(FRACTION).check(z.lt(1, FRACTION)),
  ...SHARED_OPTIONS,
};

/** A small table is one batch, so that an epoch is a single step. */
const LEAST_STEPS = 500;
/** A tenth of fewer rows would choose the epoch by chance. */
const LEAST_ROWS_TO_VALIDATE = 100;

/** `usual`, or more where that would be too few steps. */
export function epochsFor(rows: number, batchSize: number, usual: number): number {
  return Math.max(usual, Math.ceil(LEAST_STEPS / Math.max(1, Math.ceil(rows / batchSize))));
}

/** One row's shape, as `architectureOf` takes it. */
export function inputShape({ image }: NetSpec, width: number): number[] {
  if (image === undefined) return [width];
  const shape = [...image.split('x').map(Number), 1].slice(0, 3);
  if (sizeOf(shape) === width) return shape;
  throw new InputError(`image: ${image} makes ${sizeOf(shape)} numbers, but a row has ${width}. Correct --image.`);
}

function imageOf(layers: string, width: number, known?: ImageShape): string {
  if (known && sizeOf(known) === width) return known.join('x');
  const side = Math.sqrt(width);
  if (Number.isInteger(side)) return `${side}x${side}x1`;
  throw new InputError(
    `${layers} takes images, but a row's ${width} numbers are not a square. Give --image: ${IMAGE}.`,
  );
}

export function fillNetSpec(spec: NetSpec, [rows, width]: readonly number[], image?: ImageShape): FilledNetSpec {
  const { layers = '128-32', loss = 'halfway', batchSize = 500, learningRate = 0.001 } = spec;
  // Probabilities that were fitted on the training rows would be too confident, so for them a small table spares rows too.
  const { validationFraction = rows >= LEAST_ROWS_TO_VALIDATE ? 0.1 : spec.probability ? 0.25 : 0 } = spec;
  if (batchSize === 1 && loss !== 'softmax') {
    throw new InputError('The Halfway loss has no gradient on a single row. Raise --batch-size.');
  }
  return {
    model: 'net',
    layers,
    ...(isConvolutional(layers) && { image: spec.image ?? imageOf(layers, width, image) }),
    loss,
    epochs: spec.epochs ?? epochsFor(rows * (1 - validationFraction), batchSize, 30),
    batchSize,
    learningRate,
    validationFraction,
    classWeight: spec.classWeight ?? null,
    probability: spec.probability ?? false,
    scale: spec.scale ?? 'minmax',
  };
}
