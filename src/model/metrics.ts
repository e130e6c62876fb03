import { InputError, optionError } from '../base/errors.ts';
import { describeValue } from '../base/messages.ts';
import { dot, range } from '../base/vectors.ts';
import type { Label } from '../data/types.ts';
import { nested, publicScores } from './predictions.ts';
import type { ValueOutcome } from './regression-errors.ts';
import { percentErrorsOf, plainErrorsOf } from './regression-errors.ts';
import type { Labelled } from './targets.ts';

/**
 * What to measure predictions by. These are for classes; each lies in 0..1, and more is better.
 *
 * - `accuracy`: the share of rows predicted rightly.
 * - `balanced-accuracy`: the mean of the classes' recalls.
 * - `f1`: the harmonic mean of precision and recall; of the positive class, or without one the mean over classes.
 * - `auc`: the area under the ROC curve; for more than two classes, the mean of each against the rest.
 * - `average-precision`: the mean precision at the rows of the positive class, going down the scores.
 *
 * `log-loss` and `brier` measure a classifier's probabilities, and less is better.
 *
 * These are for a regression.
 *
 * - `r2`: 1 less the mean squared error over the labels' variance. Always answering their mean gives 0.
 * - `rmse` and `mae`: the root of the mean squared error, and the mean absolute error. Less is better.
 * - `mape` and `median-ape`: the mean and the median error as a share of the label, over the rows whose label is not 0. Less is better.
 */
export type Metric =
  | 'accuracy'
  | 'balanced-accuracy'
  | 'f1'
  | 'auc'
  | 'average-precision'
  | 'log-loss'
  | 'brier'
  | 'r2'
  | 'rmse'
  | 'mae'
  | 'mape'
  | 'median-ape';

/**
 * A metric of your own, of which more is better. It gets the true labels and the predicted ones, or a regression's
 * values. `scores` are as `model.scores` gives them; `probabilities` are there if the spec asks for them.
 */
export type MetricFunction = (
  actual: Label[],
  predicted: Label[],
  more: { classes: Label[]; scores: number[] | number[][]; probabilities?: number[][]; weights?: number[] },
) => number;

export type Measure = Metric | MetricFunction;

/** What a result calls its metric: `custom` for a function. */
export type MetricName = Metric | 'custom';

export const metricName = (metric: Measure): MetricName => (typeof metric === 'function' ? 'custom' : metric);

interface MetricEntry {
  /** A function may be for either. */
  task?: Labelled['task'];
  title: string;
  /** −1 where less is better. */
  sign: 1 | -1;
  /** Whether it is about one class, where there is a positive one. */
  hasPositive?: boolean;
  needsProbabilities?: boolean;
  of(outcome: Outcome | ValueOutcome): number;
}

const ofClasses = (title: string, of: (outcome: Outcome) => number): MetricEntry => ({
  task: 'classification',
  title,
  sign: 1,
  of,
});

function ofProbabilities(title: string, name: 'logLoss' | 'brier'): MetricEntry {
  return { ...ofClasses(title, (outcome) => probabilityLosses(outcome)[name]), sign: -1, needsProbabilities: true };
}

function ofValues<Name extends string>(
  title: string,
  errorsOf: (outcome: ValueOutcome) => Record<Name, unknown>,
  name: Name,
  sign: 1 | -1,
): MetricEntry {
  return { task: 'regression', title, sign, of: (outcome: ValueOutcome) => errorsOf(outcome)[name] as number };
}

/** The first of a task is its default. */
export const METRICS: Readonly<Record<Metric, MetricEntry>> = {
  accuracy: ofClasses('accuracy', accuracy),
  'balanced-accuracy': ofClasses('balanced accuracy', (outcome) => meanOverClasses(outcome, recall)),
  f1: {
    hasPositive: true,
    ...ofClasses('F1', (outcome) =>
      outcome.positive === undefined ? meanOverClasses(outcome, f1) : f1(totalsByClass(outcome)[outcome.positive]),
    ),
  },
  auc: ofClasses('AUC', areaUnderRoc),
  'average-precision': { ...ofClasses('average precision', averagePrecision), hasPositive: true },
  'log-loss': ofProbabilities('log loss', 'logLoss'),
  brier: ofProbabilities('Brier score', 'brier'),
  r2: ofValues('R²', plainErrorsOf, 'r2', 1),
  rmse: ofValues('RMSE', plainErrorsOf, 'rmse', -1),
  mae: ofValues('MAE', plainErrorsOf, 'mae', -1),
  mape: ofValues('MAPE', percentErrorsOf, 'mape', -1),
  'median-ape': ofValues('median APE', percentErrorsOf, 'medianApe', -1),
};

export const metricFacts = (metric: Measure | MetricName): Omit<MetricEntry, 'of'> =>
  typeof metric === 'function' || metric === 'custom' ? { title: 'custom metric', sign: 1 } : METRICS[metric];

/** Whether its values are shown as percentages. */
export const isShare = (metric: MetricName): boolean =>
  metric === 'mape' ||
  metric === 'median-ape' ||
  (metricFacts(metric).task === 'classification' && metricFacts(metric).sign > 0);

export const METRIC_NAMES = Object.keys(METRICS) as Metric[];

/** A model's answers on some rows, beside the right ones. */
export interface Outcome {
  classCount: number;
  /** Their labels, for a metric that is a function. */
  classes?: readonly Label[];
  /** Each row's class index. −1 is a label that the model never saw, and is always wrong. */
  truth: Int32Array;
  predicted: Int32Array;
  /** Row after row: one number for two classes, positive for the second; otherwise `classCount` numbers. */
  scores: Float64Array;
  /** Row after row, one a class. */
  probabilities?: Float64Array;
  /** A weight of 2 acts as a repeated row. */
  weights?: Float64Array;
  /** The index of the class that F1 is about. */
  positive?: number;
}

/**
 * Averages leave out the classes absent from `truth`, and take unseen labels as one more class, which scores 0.
 * With nothing to measure the value is 0, or 0.5 for `auc`, so that such a fold favours no candidate.
 */
export const metricValue = (metric: Measure, outcome: Outcome | ValueOutcome): number =>
  typeof metric === 'function' ? valueOfFunction(metric, outcome) : METRICS[metric].of(outcome);

function accuracy(outcome: Outcome): number {
  const totals = totalsByClass(outcome);
  return ratio(
    sum(totals, ({ correct }) => correct),
    sum(totals, ({ actual }) => actual),
  );
}

function meanOverClasses(outcome: Outcome, value: (totals: ClassTotals) => number): number {
  const present = totalsByClass(outcome).filter(({ actual }) => actual > 0);
  return ratio(sum(present, value), present.length);
}

export const recallOf = (classIndex: number, outcome: Outcome): number => recall(totalsByClass(outcome)[classIndex]);

/** The weight of the rows that are in a class, that were predicted to be, and both. */
export interface ClassTotals {
  actual: number;
  predicted: number;
  correct: number;
}

/** One for each class, then one for the unseen labels. */
export function totalsByClass({ classCount, truth, predicted, weights }: Omit<Outcome, 'scores'>): ClassTotals[] {
  const totals = Array.from({ length: classCount + 1 }, () => ({ actual: 0, predicted: 0, correct: 0 }));
  for (let row = 0; row < truth.length; row++) {
    const weight = weights ? weights[row] : 1;
    totals[truth[row] < 0 ? classCount : truth[row]].actual += weight;
    totals[predicted[row]].predicted += weight;
    if (truth[row] === predicted[row]) totals[truth[row]].correct += weight;
  }
  return totals;
}

function recall({ actual, correct }: ClassTotals): number {
  return ratio(correct, actual);
}

function f1({ actual, predicted, correct }: ClassTotals): number {
  return ratio(2 * correct, actual + predicted);
}

function areaUnderRoc(outcome: Outcome): number {
  const { classCount, truth, scores } = outcome;
  const unranked = scores.findIndex(Number.isNaN);
  if (unranked >= 0) throw new RangeError(`scores[${unranked}]: expected a number but found NaN.`);
  if (classCount === 2) return areaAgainstRest(outcome, 1, scores) ?? 0.5;

  const column = new Float64Array(truth.length);
  const areas: number[] = [];
  for (let positive = 0; positive < classCount; positive++) {
    for (let row = 0; row < truth.length; row++) column[row] = scores[row * classCount + positive];
    const area = areaAgainstRest(outcome, positive, column);
    if (area !== null) areas.push(area);
  }
  return areas.length > 0 ? sum(areas, (area) => area) / areas.length : 0.5;
}

/**
 * The chance that a row of the class outscores a row of another, a tie counting half; null if either side is empty.
 * A row with an unseen label is never outscored.
 */
function areaAgainstRest({ truth, weights }: Outcome, positive: number, scores: Float64Array): number | null {
  const order = new Uint32Array(truth.length).map((_, row) => row).sort((a, b) => scores[a] - scores[b]);
  let positives = 0;
  let negatives = 0;
  let unseen = 0;
  let wins = 0;
  for (let next = 0; next < order.length; ) {
    const score = scores[order[next]];
    let tiedPositives = 0;
    let tiedNegatives = 0;
    do {
      const row = order[next++];
      const weight = weights ? weights[row] : 1;
      if (truth[row] === positive) tiedPositives += weight;
      else if (truth[row] >= 0) tiedNegatives += weight;
      else unseen += weight;
    } while (next < order.length && scores[order[next]] === score);
    wins += tiedPositives * (negatives + tiedNegatives / 2);
    positives += tiedPositives;
    negatives += tiedNegatives;
  }
  const pairs = positives * (negatives + unseen);
  return pairs > 0 ? wins / pairs : null;
}

function sum<Item>(items: readonly Item[], value: (item: Item) => number): number {
  return items.reduce((total, item) => total + value(item), 0);
}

function ratio(part: number, whole: number): number {
  return whole > 0 ? part / whole : 0;
}

/** The mean, over the rows of a class, of the precision among the rows that score as much for it. Null if it has none. */
function averagePrecisionOf({ classCount, truth, scores, weights }: Outcome, positive: number): number | null {
  const own = Float64Array.from(truth, (_, row) =>
    classCount === 2 ? (2 * positive - 1) * scores[row] : scores[row * classCount + positive],
  );
  const order = range(truth.length).sort((a, b) => own[b] - own[a]);
  let [found, seen, tied, total] = [0, 0, 0, 0];
  for (const [at, row] of order.entries()) {
    const weight = weights?.[row] ?? 1;
    seen += weight;
    if (truth[row] === positive) tied += weight;
    if (own[order[at + 1]] === own[row] || tied === 0) continue;
    found += tied;
    total += (tied * found) / seen;
    tied = 0;
  }
  return found > 0 ? total / found : null;
}

function probabilityLosses({
  classCount,
  truth,
  weights,
  probabilities,
}: Outcome): Record<'logLoss' | 'brier', number> {
  if (!probabilities) throw new InputError('This metric needs probabilities. Train with `probability: true`.');
  let [logLoss, brier, total] = [0, 0, 0];
  for (const [row, actual] of truth.entries()) {
    const own = probabilities.subarray(row * classCount, (row + 1) * classCount);
    const [weight, right] = [weights?.[row] ?? 1, own[actual] ?? 0];
    logLoss -= weight * Math.log(Math.max(Number.EPSILON, right));
    brier += weight * (dot(own, own) - 2 * right + 1);
    total += weight;
  }
  return { logLoss: ratio(logLoss, total), brier: ratio(brier, total) / (classCount === 2 ? 2 : 1) };
}

function averagePrecision(outcome: Outcome): number {
  const classes = outcome.positive === undefined ? [...range(outcome.classCount)] : [outcome.positive];
  const precisions = classes.flatMap((index) => averagePrecisionOf(outcome, index) ?? []);
  return ratio(
    sum(precisions, (precision) => precision),
    precisions.length,
  );
}

/** Rows of weight 0 are left out, so that a function which ignores weights is still resampled. */
function valueOfFunction(metric: MetricFunction, outcome: Outcome | ValueOutcome): number {
  const { weights } = outcome;
  const kept = <Item>(items: ArrayLike<Item>): Item[] => Array.from(items).filter((_, row) => weights?.[row] !== 0);
  const ownWeights = weights?.some((weight) => weight !== 0 && weight !== 1) ? kept(weights) : undefined;
  let value: unknown;
  if ('truth' in outcome) {
    const { classes = [], classCount, probabilities } = outcome;
    const labels = (indices: Int32Array): Label[] => kept(indices).map((index) => classes[index]);
    value = metric(labels(outcome.truth), labels(outcome.predicted), {
      classes: [...classes],
      scores: kept<number | number[]>(publicScores(outcome, classCount)) as number[] | number[][],
      probabilities: probabilities && kept(nested(probabilities, classCount)),
      weights: ownWeights,
    });
  } else {
    const scores = kept(outcome.scores);
    value = metric(kept(outcome.values), scores, { classes: [], scores, weights: ownWeights });
  }
  if (Number.isFinite(value)) return value as number;
  throw optionError(`\`metric\`: the function must return a finite number, but it returned ${describeValue(value)}.`);
}
