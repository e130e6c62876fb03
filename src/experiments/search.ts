import { InputError } from '../data/errors.ts';
import { aboutData, describeValue } from '../data/messages.ts';
import type { Scale } from '../data/preparation.ts';
import type { Label } from '../data/types.ts';
import { checkEffects } from '../families/effects.ts';
import { familyOf, type Spec } from '../families/registry.ts';
import type { Model } from '../model/model.ts';
import type { TrainOptions } from '../model/options.ts';
import { prepareTraining, type TrainingSet } from '../model/training-set.ts';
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
import type { Measured, TaskData } from './fold-task.ts';
import { candidatesOf } from './grid.ts';
import { METRICS, type Metric } from './metrics.ts';
import { positiveClass } from './positive-class.ts';

export interface SearchOptions {
  /** How many stratified folds to validate on; 5 by default. */
  folds?: number;
  /** What to make greatest; `accuracy` by default. */
  metric?: Metric;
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
  accuracy: number | null;
}

export interface SearchResult {
  model: Model;
  best: Measured & { spec: Spec };
  /** The metric of the search's winner, on folds that did not choose it. */
  estimate: number;
  trials: TrialResult[];
  /** How many were used. */
  folds: number;
  warnings: string[];
}

export function checkSearchOptions(options: SearchOptions): Required<Omit<SearchOptions, 'positive'>> {
  const { folds = 5, metric = 'accuracy', chooseBy = metric === 'accuracy' ? 'margins' : 'metric' } = options;
  if (!METRICS.includes(metric)) {
    throw new InputError(`metric: expected one of ${METRICS.join(', ')} but found ${describeValue(metric)}.`);
  }
  if (!Number.isInteger(folds) || folds < 2) {
    throw new InputError(`folds: expected a whole number of 2 or more but found ${describeValue(folds)}.`);
  }
  if (!CHOICES.includes(chooseBy)) {
    throw new InputError(
      `chooseBy (--choose-by): expected ${CHOICES.join(' or ')} but found ${describeValue(chooseBy)}.`,
    );
  }
  if (chooseBy === 'margins' && metric !== 'accuracy') {
    throw new InputError(`chooseBy (--choose-by): margins estimate the accuracy, not ${metric}. Leave it out.`);
  }
  if (options.positive !== undefined && metric !== 'f1') {
    throw new InputError(
      `positive has no effect on ${metric}, which treats the classes alike. It is for the metric f1.`,
    );
  }
  return { folds, metric, chooseBy };
}

export function positiveFor(whole: TaskData, { metric, positive }: SearchOptions): number | undefined {
  return metric === 'f1' ? positiveClass(whole.classes, classTotals(whole), positive) : undefined;
}

/** Refuses an option of a grid that would change none of its candidates. */
export function checkGridEffects(given: readonly Spec[], whole: TaskData, options: TrainOptions): void {
  // Whether an option applies depends on no number, so one spec stands for all that differ only in numbers.
  const shapeOf = (spec: Spec): string => JSON.stringify(spec, (_, value) => (typeof value === 'number' ? 0 : value));
  const distinct = [...new Map(given.map((spec) => [shapeOf(spec), spec])).values()];
  const set = prepareTraining(whole.data, 'none', whole);
  checkEffects(
    distinct,
    distinct.map((spec) => familyOf(spec.model).fill(spec, set)),
    options,
  );
}

/** Past this ratio of the largest class to the smallest, class weights are worth a search. */
const UNEVEN = 1.25;

/** A metric that counts a rare class as much as a common one needs the boundary moved, which C and γ cannot do. */
function withClassWeights(given: Spec[], whole: TaskData, metric: Metric): Spec[] {
  const totals = classTotals(whole).filter((total) => total > 0);
  if (metric === 'accuracy' || metric === 'auc' || Math.max(...totals) <= UNEVEN * Math.min(...totals)) return given;
  return given.flatMap((spec) => ('classWeight' in spec ? spec : [spec, { ...spec, classWeight: 'balanced' }]));
}

/** Every fold must leave two classes to train on. */
export function requireRowsPerClass(whole: TaskData, least: number, purpose: string): void {
  const { data, classes } = whole;
  const counts = classCounts(whole);
  if (counts.filter((count) => count >= least).length >= 2) return;
  const rare = counts.findIndex((count) => count < least);
  const problem = `${purpose} needs at least ${least} rows of each class, but ${describeValue(classes[rare])} has ${counts[rare]}.`;
  throw new InputError(aboutData(data, problem));
}

/** Cross-validates every candidate, and trains the best on all the rows. A tie goes to the earlier candidate. */
export async function search(
  whole: TaskData,
  given: Spec[],
  protocol: FoldProtocol & { chooseBy: Choice },
  runFolds: RunFolds,
  options: TrainOptions,
): Promise<SearchResult> {
  const folds = usableFolds(whole, protocol);
  const sets = new Map<Scale, TrainingSet>();
  const setFor = (spec: Spec): TrainingSet => {
    const scale = familyOf(spec.model).scale(spec);
    const set = sets.get(scale) ?? prepareTraining(whole.data, scale, whole);
    sets.set(scale, set);
    return set;
  };
  const candidates = candidatesOf(withClassWeights(given, whole, protocol.metric), setFor);
  const byFold = await crossValidate(candidates, { ...protocol, folds }, runFolds);
  const scores = byFold.map(meanOverFolds);
  const trials = scores.map((score, at): TrialResult => {
    const { value, accuracy } = 'failure' in score ? { value: null, accuracy: null } : score;
    return { spec: candidates[at], value, accuracy };
  });
  const rule = ruleOf(protocol.chooseBy, whole.index.length);
  const winner = choose(scores, rule);
  const failure = scores.find((score) => 'failure' in score)?.failure;
  if (winner < 0) throw new InputError(failure);
  const best = { ...(scores[winner] as Measured), spec: candidates[winner] };
  const model = await familyOf(best.spec.model).train(best.spec, setFor(best.spec), {
    ...options,
    seed: protocol.seed,
  });
  const warnings = [
    folds < protocol.folds && `Used ${folds} folds, since there are too few rows of a class for ${protocol.folds}.`,
    scores.some((score) => 'converged' in score && !score.converged) &&
      'Some candidates did not converge, so their validation scores may be off. Raise --tol, or narrow the grid.',
    failure !== undefined && `Some candidates were left out. ${failure}`,
  ].filter((warning) => warning !== false);
  const estimate = unseenEstimate(byFold, rule, protocol.metric, whole);
  return { model, best, estimate, trials, folds, warnings: [...warnings, ...model.fit.warnings] };
}
