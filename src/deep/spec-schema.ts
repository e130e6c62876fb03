import * as z from 'zod/mini';
import { InputError, optionError } from '../base/errors.ts';
import {
  belowOne,
  CLASSIFIER_OPTIONS,
  choice,
  count,
  numeric,
  positive,
  SCALE,
  withDefaults,
} from '../model/spec-check.ts';
import type { OptionTable } from '../model/spec-option.ts';
import { type ImageShape, isConvolutional, isLayers, LAYERS_HINT, sizeOf } from './architectures.ts';
import type { FilledNetSpec, LossName, NetSpec } from './spec.ts';

const IMAGE = 'height, width and channels, such as 28x28 or 32x32x3';

export const LOSS_NAMES: LossName[] = ['halfway', 'halfway-one-sided', 'halfway-unweighted', 'softmax', 'mse', 'odm'];

export const NET_OPTIONS: OptionTable = {
  layers: {
    schema: z.string(LAYERS_HINT).check(z.refine(isLayers, LAYERS_HINT)),
    takes: 'name',
    help: "a net's hidden widths, or mnist-cnn or cifar-cnn",
    default: '128-32',
  },
  image: {
    schema: z.string(IMAGE).check(z.regex(/^[1-9]\d*(x[1-9]\d*){1,2}$/, IMAGE)),
    takes: 'name',
    help: "a CNN's height, width and channels, such as 32x32x3",
    otherwise: 'detected',
  },
  loss: {
    ...choice(LOSS_NAMES),
    schema: z.custom(
      (loss) => typeof loss === 'function' || [...LOSS_NAMES, 'custom'].includes(loss as string),
      `one of ${LOSS_NAMES.join(', ')}`,
    ),
    default: 'halfway',
  },
  epochs: count(100_000, "a net's passes over the rows", '30, more on few rows'),
  patience: count(100_000, 'stop a net after this many epochs without a lower validation error', 'all epochs run'),
  batchSize: count(1_000_000, "the most rows in a net's step", 500),
  learningRate: numeric(positive(), "Adam's rate", 0.001),
  validationFraction: numeric(belowOne(), "the share of rows that choose a net's epoch", 0.1),
  ...CLASSIFIER_OPTIONS,
  scale: SCALE,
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
  throw optionError(`\`image\`: ${image} makes ${sizeOf(shape)} numbers, but a row has ${width}. Correct \`image\`.`);
}

function imageOf(layers: string, width: number, known?: ImageShape): string {
  if (known && sizeOf(known) === width) return known.join('x');
  const side = Math.sqrt(width);
  if (Number.isInteger(side)) return `${side}x${side}x1`;
  throw new InputError(
    `${layers} takes images, but a row's ${width} numbers are not a square. Give \`image\`: ${IMAGE}.`,
  );
}

export function fillNetSpec(spec: NetSpec, [rows, width]: readonly number[], image?: ImageShape): FilledNetSpec {
  const usual = withDefaults<Omit<FilledNetSpec, 'model'>>(NET_OPTIONS, spec);
  const { layers, loss, batchSize } = usual;
  if (batchSize === 1 && typeof loss === 'string' && loss.startsWith('halfway')) {
    throw new InputError('The Halfway loss has no gradient on a single row. Raise `batchSize`.');
  }
  // Probabilities that were fitted on the training rows would be too confident, so for them a small table spares rows too.
  const {
    validationFraction = rows >= LEAST_ROWS_TO_VALIDATE ? usual.validationFraction : spec.probability ? 0.25 : 0,
  } = spec;
  if (spec.patience !== undefined && validationFraction === 0) {
    throw optionError('`patience` needs validation rows. Give a `validationFraction` above 0.');
  }
  const found = {
    ...spec,
    image: isConvolutional(layers) ? (spec.image ?? imageOf(layers, width, image)) : undefined,
    epochs: spec.epochs ?? epochsFor(rows * (1 - validationFraction), batchSize, 30),
    validationFraction,
  };
  return { model: 'net', ...withDefaults<typeof usual>(NET_OPTIONS, found) };
}

/** A file holds no code, and predicting needs no loss. */
export const storedNetSpec = (spec: FilledNetSpec): FilledNetSpec =>
  typeof spec.loss === 'function' ? { ...spec, loss: 'custom' } : spec;
