import { compute, type Resources } from '../compute/pool.ts';
import { classIndices } from '../data/classes.ts';
import { type DataInput, toDataset } from '../data/dataset.ts';
import { InputError } from '../data/errors.ts';
import { aboutData, describeValue } from '../data/messages.ts';
import { checkSeed } from '../families/train.ts';
import type { KernelMachine } from '../kernel-machines/kernel-machine.ts';
import { MAX_LANDMARKS } from '../kernel-machines/spec-schema.ts';
import { TrainedMachine } from '../kernel-machines/trained-machine.ts';
import type { Model } from '../model/model.ts';
import { checkOptionNames, RUN_OPTIONS } from '../model/options.ts';
import { type Baseline, baselineOf } from './baseline.ts';
import { evaluate } from './evaluation.ts';
import { metricValue } from './metrics.ts';

export interface CompressOptions extends Resources {
  /** How many support vectors to keep. Prediction costs in proportion. */
  basis: number;
  seed?: number;
}

export interface CompressResult {
  model: KernelMachine;
  before: { supportVectors: number | null; accuracy: number };
  after: { supportVectors: number | null; accuracy: number };
  /** The accuracy of always answering the commonest class. */
  baseline: Baseline;
  /** The share of the rows on which the two models give the same label. */
  agreement: number;
}

/**
 * Makes a kernel model smaller and quicker; an LDM has every training row as a support vector.
 * `data`, best held out, serves only to measure what that costs.
 */
export async function compress(original: Model, input: DataInput, options: CompressOptions): Promise<CompressResult> {
  const basis = options?.basis;
  if (!Number.isInteger(basis) || basis < 1 || basis > MAX_LANDMARKS) {
    throw new InputError(
      `basis: expected a whole number from 1 to ${MAX_LANDMARKS} but found ${describeValue(basis)}.`,
    );
  }
  checkOptionNames('compress', options, ['basis', ...RUN_OPTIONS]);
  const seed = checkSeed(options.seed);
  const data = toDataset(input);
  if (classIndices(data, original.classes).length === 0)
    throw new InputError(aboutData(data, 'there are no rows to measure on.'));
  const model = await compute(options, (workspace) => TrainedMachine.compressed(workspace, original, basis, seed));
  const [before, after] = [await evaluate(original, data, options), await evaluate(model, data, options)];
  return {
    model,
    before: { supportVectors: original.fit.supportVectors, accuracy: metricValue('accuracy', before) },
    after: { supportVectors: model.fit.supportVectors, accuracy: metricValue('accuracy', after) },
    baseline: baselineOf(before.truth, original.classes, data.weights),
    agreement: metricValue('accuracy', { ...after, truth: before.predicted }),
  };
}
