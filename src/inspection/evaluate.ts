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
import { evaluateClasses, evaluateValues } from '../model/evaluation.ts';
import { internalsOf } from '../model/internals.ts';
import type { Outcome } from '../model/metrics.ts';
import { totalsByClass } from '../model/metrics.ts';
import type { AsyncPredictOptions, Model } from '../model/model.ts';
import { checkOptionNames, RUN_OPTIONS } from '../model/options.ts';
import { positiveClass } from '../model/positive-class.ts';
import type { Quality } from '../model/quality.ts';
import { confusionOf, qualityOf } from '../model/quality.ts';
import type { Errors } from '../model/regression-errors.ts';
import { errorsOf, meanBaseline } from '../model/regression-errors.ts';
import { isObject } from '../model/stored.ts';
import type { ByTask, LabelledTask } from '../selection/by-task.ts';
import type { Curves } from './curves.ts';
import { curvesOf } from './curves.ts';
import { cheapestThreshold, meanCost, positiveOf, thresholded } from './threshold.ts';

export interface EvaluateOptions extends AsyncPredictOptions {
  /** The class that F1, precision and the threshold are about. Of two classes, by default 1, true or yes, else the rarer. */
  positive?: Label;
  /** What it costs to miss a row of each class, such as `{ yes: 20 }`. A class that is not named costs 1. */
  cost?: Readonly<Record<string, number>>;
}

/** How a model does on labelled rows. All but `rows`, `metrics` and `baseline` are null for a regression. */
export interface Evaluation<Task extends LabelledTask = 'classification'> {
  rows: number;
  metrics: Task extends 'regression' ? Errors : Quality;
  /** What always giving the commonest class or the mean would score. */
  baseline: ByTask[Task]['baseline'];
  classes: Label[] | null;
  positive: Label | null;
  /** `confusion[i][j]` counts the rows of class i that were predicted as class j. */
  confusion: number[][] | null;
  curves: Curves | null;
  /** With `cost`: the cheapest threshold on these rows, for `predict`. It is a probability, or a score for a model without any. */
  threshold: number | null;
  /** With `cost`: the mean cost of a row, as the model answers and at that threshold. */
  cost: { asIs: number; atThreshold: number } | null;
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

function costsOf(classes: readonly Label[], cost: NonNullable<EvaluateOptions['cost']>): number[] {
  const costs = classes.map(() => 1);
  if (!isObject(cost))
    throw optionError(`\`cost\`: expected costs by class, such as yes=20, but found ${describeValue(cost)}.`);
  for (const [label, value] of Object.entries(cost)) {
    const index = findAcrossTypes(label, classes);
    if (index < 0)
      throw optionError(
        `\`cost\`: ${describeValue(label)} is not a class. The classes are ${listed(classes.map(describeValue))}.`,
      );
    if (!(Number.isFinite(value) && value >= 0))
      throw optionError(
        `\`cost\`: expected a number of 0 or more for ${describeValue(label)} but found ${describeValue(value)}.`,
      );
    costs[index] = value;
  }
  return costs;
}

function cheapest(outcome: Outcome, costs: number[]): Pick<Evaluation, 'threshold' | 'cost'> {
  const { positive, classCount, predicted } = outcome;
  if (positive === undefined) throw optionError('A threshold is about one class. Name it with `positive`.');
  const threshold = cheapestThreshold(outcome, positive, costs);
  const moved = thresholded(outcome, classCount, positive, threshold);
  return {
    threshold,
    cost: { asIs: meanCost(outcome, predicted, costs), atThreshold: meanCost(outcome, moved, costs) },
  };
}

/** Measures a model on labelled rows, best held out. */
export function evaluate(
  model: Model & { task: 'regression' },
  data: DataInput,
  options?: EvaluateOptions,
): Promise<Evaluation<'regression'>>;
export function evaluate(model: Model, data: DataInput, options?: EvaluateOptions): Promise<Evaluation>;
export async function evaluate(
  model: Model,
  input: DataInput | FeatureInput,
  options: EvaluateOptions = {},
): Promise<Evaluation<LabelledTask>> {
  checkOptionNames('evaluate', options, ['positive', 'cost', ...RUN_OPTIONS]);
  const given = withOwnLabels(toDataset(input), internalsOf(model).preparation);
  const [rows] = given.x.shape;
  if (rows === 0 || given.weights?.every((weight) => weight === 0))
    throw errorInData(given, 'there are no rows to measure on.');
  const nothing = { classes: null, positive: null, confusion: null, curves: null, threshold: null, cost: null };
  if (model.task === 'regression') {
    const stray = (['positive', 'cost'] as const).find((key) => options[key] !== undefined);
    if (stray) throw optionError(`\`${stray}\` is for classes. Leave it out.`);
    const outcome = await evaluateValues(model, given, options);
    return {
      rows,
      metrics: errorsOf(outcome),
      baseline: meanBaseline(outcome.values, outcome.weights),
      ...nothing,
      warnings: [],
    };
  }

  const isDetector = model.task === 'anomaly';
  const classes = [...model.classes];
  const costs = options.cost === undefined ? undefined : costsOf(classes, options.cost);
  const found = await evaluateClasses(
    model,
    isDetector ? asDetections(model, given, options.positive) : given,
    options,
  );
  const totals = totalsByClass(found).map(({ actual }) => actual);
  const positive = positiveOf(model, isDetector ? undefined : options.positive) ?? positiveClass(classes, totals);
  const outcome = { ...found, positive };
  const { baseline, neverPredicted } = accuracyOf(outcome, classes);
  return {
    rows,
    metrics: qualityOf(outcome),
    baseline,
    ...nothing,
    classes,
    positive: classes[positive ?? -1] ?? null,
    confusion: confusionOf(outcome),
    curves: curvesOf(outcome),
    ...(costs && cheapest(outcome, costs)),
    warnings: isDetector ? [] : neverPredictedWarnings(neverPredicted, 'these rows'),
  };
}
