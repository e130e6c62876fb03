import { dataError } from '../base/errors.ts';
import { aboutData, describeValue, listed } from '../base/messages.ts';
import { largest } from '../base/vectors.ts';
import { classIndices, findAcrossTypes } from '../data/classes.ts';
import type { Dataset } from '../data/dataset.ts';
import { withOwnLabels, withTags } from '../data/schema/apply.ts';
import type { Label } from '../data/types.ts';
import { sortedClasses } from '../margin/classes.ts';
import { type Assessment, assess } from './assessment.ts';
import { decoded, truthOf } from './base-model.ts';
import type { Accuracy } from './baseline.ts';
import { accuracyOf } from './baseline.ts';
import type { ClassWeight } from './class-weights.ts';
import { isWeighted } from './class-weights.ts';
import { internalsOf } from './internals.ts';
import type { Outcome } from './metrics.ts';
import type { AsyncPredictOptions, Model } from './model.ts';
import { marginsOf, type Predictions, tagsIn } from './predictions.ts';
import type { Errors, ValueOutcome } from './regression-errors.ts';
import { errorsOf } from './regression-errors.ts';
import { type TagQuality, tagQualityOf } from './tag-quality.ts';
import { valuesOf } from './targets.ts';

/** Says so if no label of the rows is a class of the model. */
export function labelMismatch(model: Model, given: Dataset): string | undefined {
  const data = decoded(given, internalsOf(model).preparation);
  if (
    model.task !== 'classification' ||
    !data.y?.length ||
    classIndices(data, model.classes).some((index) => index >= 0)
  )
    return undefined;
  const [found, known] = [sortedClasses(data.y), model.classes].map((labels) => listed(labels.map(describeValue)));
  return aboutData(
    data,
    `none of its labels (${found}) is a class of the model (${known}). Spell them alike, or name another column with \`label\`.`,
  );
}

/** A classifier's answers on labelled rows, beside the right ones. */
export async function evaluateClasses(
  model: Model,
  data: Dataset,
  options: AsyncPredictOptions,
): Promise<Outcome & Predictions> {
  const mismatch = labelMismatch(model, data);
  if (mismatch) throw dataError(mismatch);
  const truth = truthOf(decoded(data, internalsOf(model).preparation), model.classes, options);
  const predictions = await internalsOf(model).predictions(data, options);
  return { ...predictions, truth, classCount: model.classes.length, weights: data.weights };
}

/** A regression's values for labelled rows, beside the right ones. */
export async function evaluateValues(
  model: Model,
  data: Dataset,
  options: AsyncPredictOptions,
): Promise<ValueOutcome & Predictions> {
  const values = valuesOf(data);
  return { ...(await internalsOf(model).predictions(data, options)), values, weights: data.weights };
}

/** A model's tags for labelled rows, measured against the right ones. */
export async function evaluateTags(
  model: Model,
  given: Dataset,
  options: AsyncPredictOptions,
): Promise<ReturnType<typeof tagQualityOf> & { predictions: Predictions }> {
  const { preparation, predictions: predict } = internalsOf(model);
  const data = withOwnLabels(given, preparation);
  const separator = model.schema.find(({ role }) => role === 'label')?.tagSeparator;
  const [{ tags }, predictions] = [withTags(data, separator), await predict(data, options)];
  const answers = tagsIn(predictions.scores, model.classes as string[]);
  const asKnown = new Map(
    Array.from(new Set(tags.flat()), (tag) => [tag, String(model.classes[findAcrossTypes(tag, model.classes)] ?? tag)]),
  );
  const truth = tags.map((own) => [...new Set(own.map((tag) => asKnown.get(tag) as string))]);
  return { ...tagQualityOf(truth, answers, model.classes, data.weights), predictions };
}

/** How a model does on some rows. A detector needs no labels, and `flagged` is the share that it calls anomalies. */
export type Figures = Accuracy | Errors | TagQuality | { flagged: number };

export async function measureModel(
  model: Model,
  data: Dataset,
  options: AsyncPredictOptions,
  relabel = (found: Predictions): Predictions => found,
): Promise<{ figures: Figures; predictions: Predictions }> {
  if (model.task === 'classification') {
    const outcome = await evaluateClasses(model, data, options);
    const predictions = { ...outcome, ...relabel(outcome) };
    return { predictions, figures: accuracyOf(predictions, model.classes) };
  }
  if (model.task === 'tags') {
    const { metrics, predictions } = await evaluateTags(model, data, options);
    return { predictions, figures: metrics };
  }
  if (model.task === 'regression') {
    const predictions = await evaluateValues(model, data, options);
    return { predictions, figures: errorsOf(predictions) };
  }
  const predictions = relabel(await internalsOf(model).predictions(data, options));
  const { predicted } = predictions;
  const allAnomalies = { classCount: 2, truth: new Int32Array(predicted.length), predicted, weights: data.weights };
  return { predictions, figures: { flagged: accuracyOf(allAnomalies, model.classes).accuracy } };
}

/** A model, or only the classes of another program's. */
type Assessed = Model | { classes: readonly Label[]; spec?: undefined };

/** Margins whose signs agree with the model's answers. Calibration moves those, and leaves the scores. */
export function answerMargins({ spec }: Assessed, outcome: Outcome): { margins: Float64Array; logOdds?: true } {
  const { truth, predicted, classCount, probabilities } = outcome;
  const { model, classWeight = null } = (spec ?? {}) as { model?: string; classWeight?: ClassWeight };
  if (!probabilities || model === 'auto' || isWeighted(classWeight))
    return { margins: marginsOf(outcome, truth, classCount) };
  const margins = Float64Array.from(truth, (actual, row) => {
    const logs = probabilities
      .slice(row * classCount, (row + 1) * classCount)
      .map((p) => Math.log(Math.max(p, Number.EPSILON)));
    const index = actual < 0 ? predicted[row] : actual;
    const own = logs[index];
    logs[index] = Number.NEGATIVE_INFINITY;
    return actual < 0 ? largest(logs) - own : own - largest(logs);
  });
  return { margins, logOdds: true };
}

export function assessOutcome(
  name: string,
  model: Assessed,
  outcome: Outcome,
  baselineClass?: number,
  unit?: number,
): Assessment {
  const { truth, predicted, weights } = outcome;
  const { margins: own, logOdds } = answerMargins(model, outcome);
  const margins = own.map((margin) => margin / (unit ?? 1));
  const assessment = assess({
    name,
    classes: model.classes,
    truth,
    predicted,
    margins,
    logOdds,
    weights,
    model: model.spec && (model as Model),
    baselineClass,
  });
  return unit === undefined ? assessment : { ...assessment, unit };
}
