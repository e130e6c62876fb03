import * as z from 'zod/mini';
import { platform } from '#platform';
import { optionError } from '../base/errors.ts';
import { describeValue } from '../base/messages.ts';
import { deriveSeed } from '../base/random.ts';
import { pick } from '../base/vectors.ts';
import type { Dataset } from '../data/dataset.ts';
import { independentBlocks, relationsOf } from '../data/splits/relations.ts';
import type { Split } from '../data/splits/splitter.ts';
import type { Label } from '../data/types.ts';
import type { Spec } from '../families/registry.ts';
import { unitOfMargins } from '../margin/summary.ts';
import { accuracyOf } from '../model/baseline.ts';
import { answerMargins, assessOutcome } from '../model/evaluation.ts';
import { internalsOf } from '../model/internals.ts';
import type { Measure, Outcome } from '../model/metrics.ts';
import { metricFacts, metricName } from '../model/metrics.ts';
import type { Model } from '../model/model.ts';
import type { TrainOptions } from '../model/options.ts';
import type { Predictions } from '../model/predictions.ts';
import type { ValueOutcome } from '../model/regression-errors.ts';
import { assessResiduals } from '../model/residual-assessment.ts';
import { share } from '../model/spec-check.ts';
import type { Labelled } from '../model/targets.ts';
import { classesOf } from '../model/targets.ts';
import type { LabelledTask } from './by-task.ts';
import type { ModelResult } from './comparison-result.ts';
import type { Choice, RunFolds } from './cross-validation.ts';
import { CHOICES } from './cross-validation.ts';
import { outcomeOf, runFoldsInTurn } from './fold-task.ts';
import { MOST_GROUPS, type Resampled, resample } from './lead-test.ts';
import type { Learner, TrainedLearner } from './learner.ts';
import { trainLearner } from './learner.ts';
import { bestModel } from './search.ts';
import type { Task, TaskData, TaskKind } from './task.ts';
import { selectTaskRows, splitterOf } from './task.ts';
import { FIELDS, listOf } from './task-fields.ts';

/** Tune one model on one random split's training rows, and test it on the rest. */
export interface SplitTask extends Task<SplitScore> {
  kind: 'split';
  model: string;
  given: Spec[];
  /** In place of `given`. */
  learner?: Learner;
  repeat: number;
  testFraction: number;
  folds: number;
  metric: Measure;
  positive?: number;
  chooseBy: Choice;
}

export interface SplitScore extends Resampled {
  accuracy: number | null;
  neverPredicted: Label[];
  warnings: string[];
  notices: readonly string[];
  /** For the first split only. */
  detail?: ModelResult<LabelledTask>['firstSplit'];
}

/** It depends on the run's seed and the repeat alone, so every model meets the same ones. */
export const splitOfRepeat = (
  whole: TaskData<Labelled>,
  testFraction: number,
  runSeed: number,
  repeat: number,
): Split => splitterOf(whole).holdOut(testFraction, deriveSeed(runSeed, repeat));

export function drawSplit<Given extends Labelled>(
  whole: TaskData<Given>,
  testFraction: number,
  runSeed: number,
  repeat: number,
): { train: TaskData<Given>; test: TaskData<Given>; testRows: Int32Array; seed: number } {
  const seed = deriveSeed(runSeed, repeat);
  const { train, test } = splitOfRepeat(whole, testFraction, runSeed, repeat);
  return { train: selectTaskRows<Given>(whole, train), test: selectTaskRows<Given>(whole, test), testRows: test, seed };
}

/** One contender after training. */
interface Contender extends Pick<TrainedLearner, 'predictions' | 'notices'> {
  model?: Model;
  warnings: string[];
}

async function trainContender(
  task: SplitTask,
  train: TaskData<Labelled>,
  seed: number,
  options: TrainOptions,
): Promise<Contender> {
  const { model: name, learner, given, folds, metric, positive, chooseBy } = task;
  if (!learner) {
    const inTurn: RunFolds = (tasks) => runFoldsInTurn(tasks, train, options);
    const quiet = { ...options, onProgress: undefined };
    const { model, warnings } = await bestModel(
      train,
      given,
      { folds, metric, positive, chooseBy, seed },
      inTurn,
      quiet,
    );
    const predictions = (data: Dataset): Promise<Predictions> => internalsOf(model).predictions(data, options);
    return { model, warnings, predictions, notices: model.fit.notices };
  }
  await platform.nextTurn();
  options.signal?.throwIfAborted();
  const { hasScores, ...trained } = await trainLearner(name, learner, train, seed);
  if (
    metricFacts(metric).needsProbabilities ||
    (!hasScores && ['auc', 'average-precision'].includes(metricName(metric)))
  ) {
    const lack = metricFacts(metric).needsProbabilities
      ? 'probabilities, which a learner does not give'
      : 'a scores function';
    throw optionError(`\`metric\`: to be measured by ${metric}, the learner ${describeValue(name)} needs ${lack}.`);
  }
  return { ...trained, warnings: hasScores ? [] : ['It has no scores function, so its margins are drawn as ±1.'] };
}

async function detailOf(
  name: string,
  { model, predictions }: Contender,
  { train, test }: Record<'train' | 'test', TaskData<Labelled>>,
): Promise<SplitScore['detail']> {
  const on = async (rows: TaskData<Labelled>): Promise<Outcome | ValueOutcome> =>
    outcomeOf(await predictions(rows.data), rows, rows);
  const [trained, tested] = [await on(train), await on(test)];
  if (!('truth' in trained && 'truth' in tested)) {
    const [first, second] = [trained, tested].map((outcome) => assessResiduals(name, model, outcome as ValueOutcome));
    return { train: first, test: second };
  }
  const subject = model ?? { classes: classesOf(train) };
  const unit = unitOfMargins(answerMargins(subject, trained).margins);
  const first = assessOutcome(name, subject, trained, undefined, unit);
  return {
    train: first,
    test: assessOutcome(name, subject, tested, subject.classes.indexOf(first.baseline.label), unit),
  };
}

async function runSplitTask(task: SplitTask, whole: TaskData<Labelled>, options: TrainOptions): Promise<SplitScore> {
  const { repeat, testFraction, metric, positive } = task;
  const { train, test, testRows, seed } = drawSplit<Labelled>(whole, testFraction, task.seed, repeat);
  const contender = await trainContender(task, train, seed, options);
  const tested = outcomeOf(await contender.predictions(test.data), test, whole, positive);
  const { accuracy = null, neverPredicted = [] } = 'truth' in tested ? accuracyOf(tested, classesOf(whole)) : {};
  const { blockOf, blocks } = independentBlocks(whole.data.x.shape[0], relationsOf(whole.data), MOST_GROUPS, task.seed);
  const score = {
    ...resample(metric, tested, pick(blockOf, testRows), blocks),
    accuracy,
    neverPredicted,
    warnings: contender.warnings,
    notices: [],
  };
  if (repeat > 0) return score;
  return { ...score, notices: contender.notices, detail: await detailOf(task.model, contender, { train, test }) };
}

export const splitKind: TaskKind<SplitTask> = {
  shape: {
    model: z.string(),
    given: listOf(FIELDS.spec),
    // A queued task is never code.
    learner: z.optional(z.never()),
    repeat: FIELDS.count,
    testFraction: share(),
    folds: FIELDS.count,
    metric: FIELDS.metric,
    positive: z.optional(FIELDS.count),
    chooseBy: z.enum(CHOICES),
  },
  takesValues: true,
  run: runSplitTask,
};
