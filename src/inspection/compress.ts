import { errorInData, optionError } from '../base/errors.ts';
import { describeValue } from '../base/messages.ts';
import type { Resources } from '../compute/pool.ts';
import { computeTraining } from '../compute/training.ts';
import { type DataInput, toDataset } from '../data/input.ts';
import { checkSeed } from '../families/train.ts';
import { MAX_LANDMARKS } from '../kernel-machines/common-options.ts';
import type { KernelMachine } from '../kernel-machines/kernel-machine.ts';
import { TrainedMachine } from '../kernel-machines/trained-machine.ts';
import type { Baseline } from '../model/baseline.ts';
import type { Figures } from '../model/evaluation.ts';
import { measureModel } from '../model/evaluation.ts';
import { internalsOf } from '../model/internals.ts';
import { metricValue } from '../model/metrics.ts';
import type { Model } from '../model/model.ts';
import { checkOptionNames, RUN_OPTIONS } from '../model/options.ts';
import type { Errors, MeanBaseline } from '../model/regression-errors.ts';
import { errorsOf, meanBaseline } from '../model/regression-errors.ts';
import type { TaskName } from '../model/targets.ts';
import { valuesOf } from '../model/targets.ts';

export interface CompressOptions extends Resources {
  /** The most points to keep, each a blend of some support vectors. Prediction costs in proportion. */
  basis: number;
  seed?: number;
}

/** What is measured of a model for each task. */
interface Measures {
  classification: { figures: { accuracy: number }; baseline: Baseline };
  regression: { figures: Errors; baseline: MeanBaseline };
  anomaly: { figures: { flagged: number }; baseline: null };
}

export interface CompressResult<Task extends TaskName = 'classification'> {
  model: KernelMachine;
  before: { supportVectors: number | null } & Measures[Task]['figures'];
  after: { supportVectors: number | null } & Measures[Task]['figures'];
  /** What always answering the commonest class, or the mean, scores. */
  baseline: Measures[Task]['baseline'];
  /** The share of the rows on which the two models give the same label. For a regression, the R² of one against the other. */
  agreement: number;
}

/**
 * Makes a kernel model smaller and quicker; an LDM has every training row as a support vector.
 * `data`, best held out, serves only to measure what that costs.
 */
export function compress<Task extends 'regression' | 'anomaly'>(
  original: Model & { task: Task },
  input: DataInput,
  options: CompressOptions,
): Promise<CompressResult<Task>>;
export function compress(original: Model, input: DataInput, options: CompressOptions): Promise<CompressResult>;
export async function compress(
  original: Model,
  input: DataInput,
  options: CompressOptions,
): Promise<CompressResult<TaskName>> {
  const basis = options?.basis;
  if (!Number.isInteger(basis) || basis < 1 || basis > MAX_LANDMARKS) {
    throw optionError(
      `\`basis\`: expected a whole number from 1 to ${MAX_LANDMARKS} but found ${describeValue(basis)}.`,
    );
  }
  checkOptionNames('compress', options, ['basis', ...RUN_OPTIONS]);
  const seed = checkSeed(options.seed);
  const data = toDataset(input);
  if (data.x.shape[0] === 0) throw errorInData(data, 'there are no rows to measure on.');
  const before = await measureModel(original, data, options);
  const model = await computeTraining(options, (workspace) =>
    TrainedMachine.compressed(workspace, original, basis, seed),
  );
  // The old model's held-out margins do not hold for the new one.
  Object.assign(internalsOf(model).reference, internalsOf(original).reference, { heldOut: undefined });
  const after = await measureModel(model, data, options);
  const sized = ({ fit }: Model, figures: Figures): CompressResult<TaskName>['before'] => ({
    supportVectors: fit.supportVectors,
    ...('accuracy' in figures ? { accuracy: figures.accuracy } : figures),
  });
  const sizes = { model, before: sized(original, before.figures), after: sized(model, after.figures) };
  const { weights } = data;
  if (model.task === 'regression') {
    const { r2 } = errorsOf({ values: before.predictions.scores, scores: after.predictions.scores, weights });
    return { ...sizes, baseline: meanBaseline(valuesOf(data), weights), agreement: r2 };
  }
  const against = {
    ...after.predictions,
    truth: before.predictions.predicted,
    classCount: model.classes.length,
    weights,
  };
  return {
    ...sizes,
    baseline: 'baseline' in before.figures ? before.figures.baseline : null,
    agreement: metricValue('accuracy', against),
  };
}
