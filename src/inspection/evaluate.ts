import { errorInData, optionError } from '../base/errors.ts';
import { describeValue, listed } from '../base/messages.ts';
import { findAcrossTypes, labelsOf } from '../data/classes.ts';
import type { Dataset } from '../data/dataset.ts';
import type { FeatureInput } from '../data/features.ts';
import type { DataInput } from '../data/input.ts';
import { toDataset } from '../data/input.ts';
import { withOwnLabels } from '../data/schema/apply.ts';
import type { Label } from '../data/types.ts';
import { sortedClasses } from '../margin/classes.ts';
import { accuracyOf, neverPredictedWarnings } from '../model/baseline.ts';
import { evaluateClasses, evaluateTags, evaluateValues } from '../model/evaluation.ts';
import { internalsOf } from '../model/internals.ts';
import type { Metric, Outcome } from '../model/metrics.ts';
import { totalsByClass } from '../model/metrics.ts';
import type { AsyncPredictOptions, Model } from '../model/model.ts';
import { checkOptionNames, RUN_OPTIONS } from '../model/options.ts';
import { positiveClass } from '../model/positive-class.ts';
import type { Quality } from '../model/quality.ts';
import { confusionOf, qualityOf } from '../model/quality.ts';
import type { Errors } from '../model/regression-errors.ts';
import { errorsOf, meanBaseline } from '../model/regression-errors.ts';
import type { TagQuality, TagResult } from '../model/tag-quality.ts';
import { type Costs, cheapestThreshold, costsOf, meanCost, thresholded } from '../model/threshold.ts';
import type { ByTask, LabelledTask } from '../selection/by-task.ts';
import type { Curves } from './curves.ts';
import { curvesOf } from './curves.ts';
import { atThreshold, positiveOf, requirePositive } from './threshold.ts';
import { type ThresholdRow, thresholdTable } from './threshold-table.ts';
import { type Measured, type Versus, versus } from './versus.ts';

export interface EvaluateOptions extends AsyncPredictOptions {
  /** The class that F1, precision and the threshold are about. Of two classes, by default 1, true or yes, else the rarer. */
  positive?: Label;
  /** What it costs to miss a row of each class, such as `{ yes: 20 }`. A class that is not named costs 1. By default those that the model was trained with. */
  cost?: Costs;
  /** Measure this threshold, in place of the model's own rule. */
  threshold?: number;
  /** Another model, to say whether this one is better on these rows. */
  versus?: Model;
  /** What `versus` goes by: by default the cost where there are costs, else accuracy or R². */
  metric?: Metric;
}

/** How a model does on labelled rows. All but `rows`, `metrics`, `baseline` and `versus` are null for a regression. */
export interface Evaluation<Task extends LabelledTask = 'classification'> {
  rows: number;
  metrics: Task extends 'regression' ? Errors : Quality;
  /** What always giving the commonest class or the mean would score. */
  baseline: ByTask[Task]['baseline'];
  classes: Label[] | null;
  positive: Label | null;
  /** `confusion[i][j]` counts the rows of class i that were predicted as class j. */
  confusion: number[][] | null;
  /** How many rows whose label training never saw were predicted as each class; null if there are none. */
  otherLabels: number[] | null;
  /** The threshold that `metrics` and `confusion` are for. It is null where the model's usual rule is no threshold on one class. */
  decision: { threshold: number | null; source: 'given' | 'stored' | 'usual' } | null;
  /** Thresholds to choose from, for the positive class. */
  thresholds: ThresholdRow[] | null;
  versus: Versus | null;
  curves: Curves | null;
  /** With `cost`: the cheapest threshold on these rows, for `predict`. It is a probability, or a score for a model without any. */
  threshold: number | null;
  /** With `cost`: the mean cost of a row, by `decision` and at that threshold. */
  cost: { asIs: number; atThreshold: number } | null;
  warnings: string[];
}

/** How a model of tags does on labelled rows, over all its tags and for each. */
export interface TagEvaluation {
  rows: number;
  metrics: TagQuality;
  tags: TagResult[];
  warnings: string[];
}

/** Rows whose labels are a detector's. Of two other labels, the positive one means an anomaly. */
function asDetections(model: Model, data: Dataset, given?: Label): Dataset {
  const labels = labelsOf(data);
  if (labels.every((label) => model.classes.includes(label))) return data;
  const classes = sortedClasses(labels);
  if (classes.length !== 2 && given === undefined)
    throw errorInData(
      data,
      `a detector is measured on two labels, but there are ${classes.length}. Name that of the anomalies with \`positive\`.`,
    );
  const totals = classes.map((own) => labels.filter((label) => label === own).length);
  const anomaly = classes[positiveClass(classes, totals, given) as number];
  return { ...data, y: labels.map((label) => (label === anomaly ? 'anomaly' : 'normal')) };
}

function cheapest(outcome: Outcome, costs: number[]): Pick<Evaluation, 'threshold' | 'cost'> {
  const positive = requirePositive(outcome.positive);
  const threshold = cheapestThreshold(outcome, positive, costs);
  const moved = thresholded(outcome, outcome.classCount, positive, threshold);
  return {
    threshold,
    cost: { asIs: meanCost(outcome, outcome.predicted, costs), atThreshold: meanCost(outcome, moved, costs) },
  };
}

/** Which threshold on the positive class gives these answers, if one does. */
function decisionOf(model: Model, outcome: Outcome, given?: number): Evaluation['decision'] {
  const { rule } = internalsOf(model).reference;
  const { positive, classCount, probabilities, predicted } = outcome;
  if (given !== undefined) return { threshold: given, source: 'given' };
  if (rule && rule.positive === positive) return { threshold: rule.threshold, source: 'stored' };
  const usual = probabilities ? 0.5 : 0;
  const isUsual =
    positive !== undefined &&
    classCount === 2 &&
    thresholded(outcome, classCount, positive, usual).every((index, row) => index === predicted[row]);
  return { threshold: isUsual ? usual : null, source: rule ? 'stored' : 'usual' };
}

async function answersOf(model: Model, data: Dataset, options: EvaluateOptions): Promise<Outcome> {
  const isDetector = model.task === 'anomaly';
  const found = await evaluateClasses(model, isDetector ? asDetections(model, data, options.positive) : data, options);
  const totals = totalsByClass(found).map(({ actual }) => actual);
  return {
    ...found,
    positive: positiveOf(model, isDetector ? undefined : options.positive) ?? positiveClass(model.classes, totals),
  };
}

/** The other model answers by its own rule, and is judged on the same class and the same costs. */
async function against(model: Model, ours: Measured, data: Dataset, options: EvaluateOptions): Promise<Versus | null> {
  const { versus: other, metric } = options;
  if (other === undefined && metric !== undefined) throw optionError('`metric` is for `versus`. Leave it out.');
  if (other === undefined) return null;
  internalsOf(other);
  if (other.task !== model.task)
    throw optionError(`\`versus\`: that model is for ${other.task}, and this one for ${model.task}.`);
  const quiet = { ...options, onNotice: undefined };
  if (!('truth' in ours)) return versus(ours, await evaluateValues(other, data, quiet), data, metric);
  const theirs = await answersOf(other, data, {
    ...quiet,
    positive: model.task === 'anomaly' ? options.positive : undefined,
  });
  const placeIn = ({ classes }: Model, label?: Label): number =>
    label === undefined ? -1 : findAcrossTypes(label, classes);
  const positive = placeIn(other, model.classes[ours.positive ?? -1]);
  // A class that the other model never saw costs as much to miss, so such rows are counted under their own class.
  const costs = ours.costs && [
    ...other.classes.map((label) => ours.costs?.[placeIn(model, label)] ?? 1),
    ...ours.costs,
  ];
  const isByCost = costs && metric === undefined;
  const truth = isByCost
    ? theirs.truth.map((index, row) =>
        index < 0 && ours.truth[row] >= 0 ? other.classes.length + ours.truth[row] : index,
      )
    : theirs.truth;
  return versus(ours, { ...theirs, truth, costs, positive: positive < 0 ? undefined : positive }, data, metric);
}

/** Measures a model on labelled rows, best held out. */
export function evaluate(
  model: Model & { task: 'tags' },
  data: DataInput | FeatureInput,
  options?: AsyncPredictOptions,
): Promise<TagEvaluation>;
export function evaluate(
  model: Model & { task: 'regression' },
  data: DataInput | FeatureInput,
  options?: EvaluateOptions,
): Promise<Evaluation<'regression'>>;
export function evaluate(model: Model, data: DataInput | FeatureInput, options?: EvaluateOptions): Promise<Evaluation>;
export async function evaluate(
  model: Model,
  input: DataInput | FeatureInput,
  options: EvaluateOptions = {},
): Promise<Evaluation<LabelledTask> | TagEvaluation> {
  checkOptionNames('evaluate', options, ['positive', 'cost', 'threshold', 'versus', 'metric', ...RUN_OPTIONS]);
  const given = withOwnLabels(toDataset(input), internalsOf(model).preparation);
  const [rows] = given.x.shape;
  if (rows === 0 || given.weights?.every((weight) => weight === 0))
    throw errorInData(given, 'there are no rows to measure on.');
  if (model.task === 'tags') {
    const stray = (['positive', 'cost', 'threshold', 'versus', 'metric'] as const).find(
      (key) => options[key] !== undefined,
    );
    if (stray) throw optionError(`\`${stray}\` is not for tags. Leave it out.`);
    const { metrics, tags } = await evaluateTags(model, given, options);
    const unknown = tags.flatMap(({ tag }) => (model.classes.includes(tag) ? [] : describeValue(tag)));
    const warnings =
      unknown.length > 0 ? [`Training never saw ${listed(unknown)}, so those tags are always missed.`] : [];
    return { rows, metrics, tags, warnings };
  }
  const nothing = {
    classes: null,
    positive: null,
    confusion: null,
    otherLabels: null,
    decision: null,
    thresholds: null,
    curves: null,
    threshold: null,
    cost: null,
  };
  if (model.task === 'regression') {
    const stray = (['positive', 'cost', 'threshold'] as const).find((key) => options[key] !== undefined);
    if (stray) throw optionError(`\`${stray}\` is for classes. Leave it out.`);
    const outcome = await evaluateValues(model, given, options);
    return {
      rows,
      metrics: errorsOf(outcome),
      baseline: meanBaseline(outcome.values, outcome.weights),
      ...nothing,
      versus: await against(model, outcome, given, options),
      warnings: [],
    };
  }

  const classes = [...model.classes];
  const costs = options.cost === undefined ? internalsOf(model).reference.rule?.costs : costsOf(classes, options.cost);
  const found = await answersOf(model, given, options);
  const { positive } = found;
  const outcome =
    options.threshold === undefined
      ? found
      : { ...found, ...atThreshold(model, found, requirePositive(positive), options.threshold, options) };
  const { baseline, neverPredicted } = accuracyOf(outcome, classes);
  const [decision, best] = [decisionOf(model, outcome, options.threshold), costs && cheapest(outcome, costs)];
  const offered = [decision?.threshold, best?.threshold].filter((threshold) => typeof threshold === 'number');
  const strangers = outcome.predicted.filter((_, row) => outcome.truth[row] < 0 && outcome.weights?.[row] !== 0);
  return {
    rows,
    metrics: qualityOf(outcome),
    baseline,
    ...nothing,
    classes,
    positive: classes[positive ?? -1] ?? null,
    confusion: confusionOf(outcome),
    otherLabels:
      strangers.length > 0 ? classes.map((_, index) => strangers.filter((own) => own === index).length) : null,
    decision,
    thresholds: positive === undefined ? null : thresholdTable(outcome, positive, offered, costs),
    curves: curvesOf(outcome),
    ...best,
    versus: await against(model, { ...outcome, costs }, given, options),
    warnings: model.task === 'anomaly' ? [] : neverPredictedWarnings(neverPredicted, 'these rows'),
  };
}
