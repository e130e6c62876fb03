import { errorInData, InputError, optionError } from '../base/errors.ts';
import { describeValue } from '../base/messages.ts';
import type { Dataset } from '../data/dataset.ts';
import type { Scale } from '../data/preparation/scaling.ts';
import { independentRows, relationsOf } from '../data/splits/relations.ts';
import type { Label } from '../data/types.ts';
import { checkEffects } from '../families/effects.ts';
import type { KeepOptions } from '../families/final-fit.ts';
import { finalFit } from '../families/final-fit.ts';
import { familyOf, type Spec, targetsFor } from '../families/registry.ts';
import type { Measure } from '../model/metrics.ts';
import { METRIC_NAMES, METRICS, type Metric, metricFacts, metricName } from '../model/metrics.ts';
import type { Model } from '../model/model.ts';
import type { TrainOptions } from '../model/options.ts';
import { positiveClass } from '../model/positive-class.ts';
import type { Labelled } from '../model/targets.ts';
import { changedSet, prepareTraining, type TrainingSet } from '../model/training-set.ts';
import {
  CHOICES,
  type Choice,
  choose,
  classCounts,
  classTotals,
  crossValidate,
  type FoldProtocol,
  meanOverFolds,
  type RunFolds,
  ruleOf,
  usableFolds,
} from './cross-validation.ts';
import { unseenEstimate } from './estimate.ts';
import type { Measured } from './fold-task.ts';
import { candidatesOf } from './grid.ts';
import type { TaskData } from './task.ts';

export interface SearchOptions {
  /** How many folds to validate on, stratified for classes; 5 by default. */
  folds?: number;
  /** What to choose by; `accuracy` by default, and `r2` for a regression. A function's greatest value wins. */
  metric?: Measure;
  /** `margins` by default for the accuracy; any other metric has only `metric`. */
  chooseBy?: Choice;
  /** The class that `f1` is about. Of two classes, by default 1, true or yes where the labels are such, else the rarer. */
  positive?: Label;
}

export const SEARCH_OPTIONS = ['folds', 'metric', 'chooseBy', 'positive'] as const satisfies (keyof SearchOptions)[];

/** A candidate's means over the folds. */
export interface TrialResult {
  spec: Spec;
  /** The chosen metric; null where the candidate could not be trained. */
  value: number | null;
  /** Null for a regression too. */
  accuracy: number | null;
}

export interface SearchResult {
  model: Model;
  best: Measured & { spec: Spec };
  /** The metric of the search's winner, on folds that did not choose it. Like `best.value`, it has the metric's sign. */
  estimate: number;
  trials: TrialResult[];
  /** How many were used. */
  folds: number;
  warnings: string[];
}

export function checkSearchOptions(
  options: SearchOptions,
  task: Labelled['task'],
): Required<Omit<SearchOptions, 'positive'>> {
  const metrics = METRIC_NAMES.filter((name) => METRICS[name].task === task);
  const { folds = 5, metric = metrics[0], chooseBy = metric === 'accuracy' ? 'margins' : 'metric' } = options;
  if (typeof metric !== 'function' && !metrics.includes(metric)) {
    throw optionError(
      `\`metric\`: expected one of ${metrics.join(', ')} for ${task} but found ${describeValue(metric)}.`,
    );
  }
  if (!Number.isInteger(folds) || folds < 2) {
    throw optionError(`\`folds\`: expected a whole number of 2 or more but found ${describeValue(folds)}.`);
  }
  if (!CHOICES.includes(chooseBy)) {
    throw optionError(`\`chooseBy\`: expected ${CHOICES.join(' or ')} but found ${describeValue(chooseBy)}.`);
  }
  if (chooseBy === 'margins' && metric !== 'accuracy') {
    throw optionError(`\`chooseBy\`: margins estimate the accuracy, not ${metricName(metric)}. Leave it out.`);
  }
  if (options.positive !== undefined && !metricFacts(metric).hasPositive) {
    throw new InputError(
      `positive has no effect on ${metricName(metric)}, which treats the classes alike. It is for the metrics f1 and average-precision.`,
    );
  }
  return { folds, metric, chooseBy };
}

/** The data with its targets. A metric says which task is meant, where the specs do not. */
export function labelledFor(
  given: readonly Spec[],
  data: Dataset,
  { metric }: Pick<SearchOptions, 'metric'>,
): TaskData<Labelled> {
  const task = METRIC_NAMES.includes(metric as Metric) ? METRICS[metric as Metric].task : undefined;
  const implied = task && [task];
  return targetsFor(given, data, implied) as TaskData<Labelled>;
}

export function positiveFor(whole: TaskData<Labelled>, { metric, positive }: SearchOptions): number | undefined {
  return metric && metricFacts(metric).hasPositive && whole.task === 'classification'
    ? positiveClass(whole.classes, classTotals(whole), positive)
    : undefined;
}

/** Refuses an option of a grid that would change none of its candidates. It gives the rows as it prepared them, unscaled. */
export function checkGridEffects(
  given: readonly Spec[],
  whole: TaskData<Labelled>,
  options: TrainOptions,
): TrainingSet<Labelled> {
  // Whether an option applies depends on no number, so one spec stands for all that differ only in numbers.
  const shapeOf = (spec: Spec): string => JSON.stringify(spec, (_, value) => (typeof value === 'number' ? 0 : value));
  const distinct = [...new Map(given.map((spec) => [shapeOf(spec), spec])).values()];
  const set = prepareTraining<Labelled>(whole.data, 'none', whole);
  // The set's notices are to tell of the views that these models take.
  for (const { model } of distinct) void set.views[familyOf(model).view ?? 'matrix'];
  checkEffects(
    distinct,
    distinct.map((spec) => familyOf(spec.model).fill(spec, changedSet(set, { scale: spec.scale ?? 'none' }))),
    options,
  );
  return set;
}

/** Past this ratio of the largest class to the smallest, class weights are worth a search. */
const UNEVEN = 1.25;

/** A metric that counts a rare class as much as a common one needs the boundary moved, which C and γ cannot do. */
function withClassWeights(given: Spec[], whole: TaskData<Labelled>, metric: Measure): Spec[] {
  if (whole.task === 'regression') return given;
  const totals = classTotals(whole).filter((total) => total > 0);
  if (!['balanced-accuracy', 'f1'].includes(metricName(metric)) || Math.max(...totals) <= UNEVEN * Math.min(...totals))
    return given;
  return given.flatMap((spec) => ('classWeight' in spec ? spec : [spec, { ...spec, classWeight: 'balanced' }]));
}

/** Every fold must leave two classes to train on, or for a regression two rows. */
export function requireRows(whole: TaskData<Labelled>, least: number, purpose: string): void {
  if (whole.task === 'regression') {
    if (whole.values.length >= 2 * least) return;
    throw errorInData(whole.data, `${purpose} needs at least ${2 * least} rows, but there are ${whole.values.length}.`);
  }
  const { data, classes } = whole;
  const counts = independentRows(whole.classIndex, classes.length, whole.folds ? {} : relationsOf(data));
  if (counts.filter((count) => count >= least).length >= 2) return;
  const rare = counts.findIndex((count) => count < least);
  const unit = counts[rare] === classCounts(whole)[rare] ? 'rows' : data.groups ? 'groups' : 'different rows';
  const problem = `${purpose} needs at least ${least} ${unit} of each class, but ${describeValue(classes[rare])} has ${counts[rare]}.`;
  throw errorInData(data, problem);
}

export function fewerFolds({ task, data }: TaskData<Labelled>, used: number, asked: number): string {
  const lack = data.times ? 'times' : `${data.groups ? 'groups' : 'rows'}${task === 'regression' ? '' : ' of a class'}`;
  return `Used ${used} folds, since there are too few ${lack} for ${asked}.`;
}

/** The specs to try, and the rows as each takes them. */
function entrantsOf(
  whole: TaskData<Labelled>,
  given: Spec[],
  protocol: FoldProtocol,
): { candidates: Spec[]; setFor: (spec: Spec) => TrainingSet<Labelled> } {
  const sets = new Map<Scale, TrainingSet<Labelled>>();
  const setFor = (spec: Spec): TrainingSet<Labelled> => {
    const scale = familyOf(spec.model).scale(spec, whole.data);
    const set = sets.get(scale) ?? prepareTraining<Labelled>(whole.data, scale, whole);
    sets.set(scale, set);
    return set;
  };
  const asked = metricFacts(protocol.metric).needsProbabilities
    ? given.map((spec) => ({ ...spec, probability: true }))
    : given;
  return { candidates: candidatesOf(withClassWeights(asked, whole, protocol.metric), setFor), setFor };
}

/** Cross-validates every candidate, and trains the best on all the rows. A tie goes to the earlier candidate. */
export async function search(
  whole: TaskData<Labelled>,
  given: Spec[],
  protocol: FoldProtocol & { chooseBy: Choice },
  runFolds: RunFolds,
  options: TrainOptions & KeepOptions,
  entrants?: ReturnType<typeof entrantsOf>,
): Promise<SearchResult> {
  const folds = usableFolds(whole, protocol);
  const { candidates, setFor } = entrants ?? entrantsOf(whole, given, protocol);
  const byFold = await crossValidate(candidates, { ...protocol, folds }, runFolds);
  const scores = byFold.map(meanOverFolds);
  const trials = scores.map((score, at): TrialResult => {
    if ('failure' in score) return { spec: candidates[at], value: null, accuracy: null };
    return {
      spec: candidates[at],
      value: metricFacts(protocol.metric).sign * score.value,
      accuracy: score.accuracy ?? null,
    };
  });
  const rule = ruleOf(protocol.chooseBy, whole.data.x.shape[0]);
  const winner = choose(scores, rule);
  const failure = scores.find((score) => 'failure' in score)?.failure;
  if (winner < 0) throw new InputError(failure as string);
  const best = { ...(scores[winner] as Measured), spec: candidates[winner] };
  const model = await finalFit(best.spec, setFor(best.spec), {
    ...options,
    seed: protocol.seed,
  });
  const warnings = [
    folds < protocol.folds && fewerFolds(whole, folds, protocol.folds),
    scores.some((score) => 'converged' in score && !score.converged) &&
      'Some candidates did not converge, so their validation scores may be off. Raise `tol`, or narrow the grid.',
    failure !== undefined && `Some candidates were left out. ${failure}`,
  ].filter((warning) => warning !== false);
  const estimate = unseenEstimate(byFold, rule, protocol.metric, whole);
  return { model, best, estimate, trials, folds, warnings: [...warnings, ...model.fit.warnings] };
}

/** The model that `search` gives. Where there is nothing to choose, no fold is fitted. */
export async function bestModel(
  ...[whole, given, protocol, runFolds, options]: Parameters<typeof search>
): Promise<Pick<SearchResult, 'model' | 'warnings'>> {
  const { candidates, setFor } = entrantsOf(whole, given, protocol);
  if (candidates.length > 1) return search(whole, given, protocol, runFolds, options, { candidates, setFor });
  const model = await finalFit(candidates[0], setFor(candidates[0]), { ...options, seed: protocol.seed });
  return { model, warnings: [...model.fit.warnings] };
}
