import { errorInData, optionError } from '../base/errors.ts';
import { describeValue } from '../base/messages.ts';
import type { Resources } from '../compute/pool.ts';
import { computeTraining } from '../compute/training.ts';
import { type DataInput, toDataset } from '../data/input.ts';
import { withOwnLabels } from '../data/schema/apply.ts';
import { checkSeed } from '../families/train.ts';
import { MAX_LANDMARKS } from '../kernel-machines/common-options.ts';
import type { KernelMachine } from '../kernel-machines/kernel-machine.ts';
import { TrainedMachine } from '../kernel-machines/trained-machine.ts';
import type { Baseline } from '../model/baseline.ts';
import type { Figures } from '../model/evaluation.ts';
import { measureModel } from '../model/evaluation.ts';
import { internalsOf, remembering } from '../model/internals.ts';
import { metricValue } from '../model/metrics.ts';
import type { Model } from '../model/model.ts';
import { checkOptionNames, RUN_OPTIONS } from '../model/options.ts';
import { tagsIn } from '../model/predictions.ts';
import type { Errors, MeanBaseline } from '../model/regression-errors.ts';
import { errorsOf, meanBaseline } from '../model/regression-errors.ts';
import { type TagQuality, tagQualityOf } from '../model/tag-quality.ts';
import { valuesOf } from '../model/targets.ts';

export interface CompressOptions extends Resources {
  /** For a kernel machine: the most points to keep, each a blend of some support vectors. Prediction costs in proportion. */
  basis?: number;
  /** For `auto`: the most bytes that `toBytes()` may give, or with `json`, `JSON.stringify`. */
  maxBytes?: number;
  json?: boolean;
  seed?: number;
}

/** What is measured of a model for each task. */
interface Measures {
  classification: { figures: { accuracy: number }; baseline: Baseline };
  regression: { figures: Errors; baseline: MeanBaseline };
  tags: { figures: TagQuality; baseline: null };
  anomaly: { figures: { flagged: number }; baseline: null };
}

export interface CompressResult<Task extends Model['task'] = 'classification', Small = KernelMachine> {
  model: Small;
  before: { supportVectors: number | null; bytes: number } & Measures[Task]['figures'];
  after: { supportVectors: number | null; bytes: number } & Measures[Task]['figures'];
  /** What always answering the commonest class, or the mean, scores. */
  baseline: Measures[Task]['baseline'];
  /** The share of the rows on which the two models give the same label, or the same tags. For a regression, the R² of one against the other. */
  agreement: number;
}

async function withFewerPoints(original: Model, { basis, seed, ...resources }: CompressOptions): Promise<Model> {
  if (!Number.isInteger(basis) || (basis as number) < 1 || (basis as number) > MAX_LANDMARKS)
    throw optionError(
      `\`basis\`: expected a whole number from 1 to ${MAX_LANDMARKS} but found ${describeValue(basis)}.`,
    );
  const model = await computeTraining(resources, (workspace) =>
    TrainedMachine.compressed(workspace, original, basis as number, checkSeed(seed)),
  );
  // The old model's held-out margins do not hold for the new one.
  return remembering(model, { ...internalsOf(original).reference, heldOut: undefined, abstention: undefined });
}

/**
 * Makes a model smaller and quicker: `auto`'s to `maxBytes`, or a kernel machine to `basis` points. The labels of
 * `data`, which is best held out, serve only to measure what that costs.
 */
export function compress<Small extends Model & { task: 'regression' | 'tags' }>(
  original: Small,
  input: DataInput,
  options: CompressOptions & { maxBytes: number },
): Promise<CompressResult<Small['task'], Small>>;
export function compress<Small extends Model>(
  original: Small,
  input: DataInput,
  options: CompressOptions & { maxBytes: number },
): Promise<CompressResult<'classification', Small>>;
export function compress<Task extends 'regression' | 'anomaly'>(
  original: Model & { task: Task },
  input: DataInput,
  options: CompressOptions,
): Promise<CompressResult<Task>>;
export function compress(original: Model, input: DataInput, options: CompressOptions): Promise<CompressResult>;
export async function compress(
  original: Model,
  input: DataInput,
  options: CompressOptions = {},
): Promise<CompressResult<Model['task'], Model>> {
  checkOptionNames('compress', options, ['basis', 'maxBytes', 'json', ...RUN_OPTIONS]);
  const [{ maxBytes, json }, data] = [options, withOwnLabels(toDataset(input), internalsOf(original).preparation)];
  const isBlend = original.spec.model === 'auto' || original.task === 'tags';
  if (isBlend ? options.basis !== undefined || maxBytes === undefined : maxBytes !== undefined)
    throw optionError(
      isBlend
        ? 'This model has no support vectors for `basis` to blend. Give only `maxBytes`.'
        : "`maxBytes` is for `model: 'auto'`. A kernel machine takes `basis`.",
    );
  if (maxBytes !== undefined && !(Number.isInteger(maxBytes) && maxBytes > 0))
    throw optionError(`\`maxBytes\`: expected a whole number of 1 or more but found ${describeValue(maxBytes)}.`);
  if (data.x.shape[0] === 0) throw errorInData(data, 'there are no rows to measure on.');
  const sizeOf = (own: Model): number => (json ? new TextEncoder().encode(JSON.stringify(own)) : own.toBytes()).length;
  const before = await measureModel(original, data, options);
  const model =
    maxBytes === undefined
      ? await withFewerPoints(original, options)
      : sizeOf(original) <= maxBytes
        ? original
        : await (await import('./byte-budget.ts')).withinBudget(original, data, { maxBytes, sizeOf }, options);
  const after = await measureModel(model, data, options);
  const sized = (own: Model, figures: Figures): CompressResult<Model['task']>['before'] => ({
    supportVectors: own.fit.supportVectors,
    bytes: sizeOf(own),
    ...('accuracy' in figures ? { accuracy: figures.accuracy } : figures),
  });
  const sizes = { model, before: sized(original, before.figures), after: sized(model, after.figures) };
  const { weights } = data;
  if (model.task === 'regression') {
    const { r2 } = errorsOf({ values: before.predictions.scores, scores: after.predictions.scores, weights });
    return { ...sizes, baseline: meanBaseline(valuesOf(data), weights), agreement: r2 };
  }
  if (model.task === 'tags') {
    const [was, is] = [before, after].map(({ predictions }) => tagsIn(predictions.scores, model.classes as string[]));
    return { ...sizes, baseline: null, agreement: tagQualityOf(was, is, model.classes, weights).metrics.exact };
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
