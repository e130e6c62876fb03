import { optionError } from '../base/errors.ts';
import { range } from '../base/vectors.ts';
import type { FileOptions } from '../data/formats/options.ts';
import type { DataInput, TableInput } from '../data/input.ts';
import { openInput } from '../data/input.ts';
import type { Label } from '../data/types.ts';
import type { Spec } from '../families/registry.ts';
import { checkSpec, isForTags } from '../families/registry.ts';
import { checkSeed } from '../families/train.ts';
import { accuracyOf, neverPredictedWarnings } from '../model/baseline.ts';
import type { TrainOptions } from '../model/options.ts';
import { checkOptionNames, RUN_OPTIONS } from '../model/options.ts';
import { positiveClass } from '../model/positive-class.ts';
import { nested, publicScores } from '../model/predictions.ts';
import type { Quality } from '../model/quality.ts';
import { confusionOf, qualityOf } from '../model/quality.ts';
import type { Errors } from '../model/regression-errors.ts';
import { errorsOf } from '../model/regression-errors.ts';
import type { Labelled } from '../model/targets.ts';
import { classesOf } from '../model/targets.ts';
import type { TagsSpec } from '../tags/spec.ts';
import type { ByTask, LabelledTask } from './by-task.ts';
import { baselineFor } from './by-task.ts';
import { classTotals, usableFolds } from './cross-validation.ts';
import { outcomeOf } from './fold-task.ts';
import type { HeldOut, HeldOutTask } from './held-out-task.ts';
import type { TaskRunner } from './runner.ts';
import { localRunner } from './runner.ts';
import { checkGridEffects, checkSearchOptions, fewerFolds, labelledFor, requireRows } from './search.ts';
import type { Folds } from './splits.ts';
import { withFolds } from './splits.ts';
import type { TaskData } from './task.ts';
import { selectTaskRows } from './task.ts';
import { SELECTION_TASKS } from './tasks.ts';
import type { TagValidation } from './validate-tags.ts';

export interface ValidateOptions extends TrainOptions {
  /** How many folds, 5 by default; or your own. */
  folds?: Folds;
  /** The class that F1 and average precision are about. Of two classes, by default 1, true or yes, else the rarer. */
  positive?: Label;
}

/** What every row got from a model that had not seen it. A list has one item a row: null for a row that no fold tests. */
export interface Validation<Task extends LabelledTask = 'classification'> {
  /** Over all the held-out rows together. */
  metrics: Task extends 'regression' ? Errors : Quality;
  /** What always giving the commonest class or the mean would score on them. */
  baseline: ByTask[Task]['baseline'];
  /** Null for a regression, as are `positive`, `confusion`, `labels`, `scores` and `probabilities`. */
  classes: Label[] | null;
  positive: Label | null;
  /** `confusion[i][j]` counts the rows of class i that were predicted as class j. */
  confusion: number[][] | null;
  labels: (Label | null)[] | null;
  scores: (number | number[] | null)[] | null;
  probabilities: (number[] | null)[] | null;
  /** A regression's predictions. */
  values: (number | null)[] | null;
  /** How many folds there were, and the one that tested each row, from 1. */
  folds: number;
  fold: (number | null)[];
  warnings: string[];
  notices: string[];
}

/** Cross-validates one spec. The result has the type for a regression, or for tags, where the spec names that task. */
export function validate(
  data: DataInput | TableInput,
  spec: TagsSpec & FileOptions & { task: 'tags' },
  options?: ValidateOptions,
): Promise<TagValidation>;
export function validate(
  data: DataInput | TableInput,
  spec: Spec & FileOptions & { task: 'regression' },
  options?: ValidateOptions,
): Promise<Validation<'regression'>>;
export function validate(
  data: DataInput | TableInput,
  spec?: Spec & FileOptions,
  options?: ValidateOptions,
): Promise<Validation>;
export async function validate(
  data: DataInput | TableInput,
  spec: Spec | TagsSpec = {},
  options: ValidateOptions = {},
): Promise<Validation<LabelledTask> | TagValidation> {
  checkOptionNames('validate', options, ['folds', 'positive', ...RUN_OPTIONS]);
  const [rows, asked] = await openInput(data, spec);
  const checked = checkSpec(asked);
  return isForTags(checked, rows)
    ? (await import('./validate-tags.ts')).validateTags(rows, checked, options)
    : validateOn(localRunner(SELECTION_TASKS), rows, checked, options);
}

export async function validateOn(
  run: TaskRunner,
  input: DataInput | TableInput,
  given: Spec,
  options: ValidateOptions,
): Promise<Validation<LabelledTask>> {
  const [data, asked] = await openInput(input, given);
  const spec = checkSpec(asked);
  const { whole, folds: count } = withFolds(labelledFor([spec], data, {}), options.folds);
  const protocol = { ...checkSearchOptions({ folds: count }, whole.task), seed: checkSeed(options.seed) };
  requireRows(whole, 2, 'validating');
  const { notices } = checkGridEffects([spec], whole, options);
  if (whole.task === 'regression' && options.positive !== undefined)
    throw optionError('`positive` is for classes. Leave it out.');
  const positive =
    whole.task === 'regression' ? undefined : positiveClass(whole.classes, classTotals(whole), options.positive);

  const folds = usableFolds(whole, protocol);
  const tasks = Array.from(
    range(folds),
    (fold): HeldOutTask => ({ kind: 'held-out', dataset: 0, spec, fold, folds, seed: protocol.seed }),
  );
  const results = await run('validating', [whole], tasks, options);
  const validation = pooled(whole, results, positive);
  const [all, tested] = [validation.fold.length, validation.fold.filter(Boolean).length];
  const untested = `${all - tested} of the ${all} rows have no held-out prediction, since no fold tests them${whole.data.times && !whole.folds ? ': the earliest can only be trained on' : ''}.`;
  const warnings = [
    ...(folds < protocol.folds ? [fewerFolds(whole, folds, protocol.folds)] : []),
    ...results.flatMap((result) => result.warnings),
    ...validation.warnings,
  ];
  return { ...validation, warnings: [...new Set(warnings)], notices: tested < all ? [...notices, untested] : notices };
}

function pooled(
  whole: TaskData<Labelled>,
  results: HeldOut[],
  positive?: number,
): Omit<Validation<LabelledTask>, 'notices'> {
  const rows = Int32Array.from(results.flatMap((result) => result.rows));
  const predictions = {
    predicted: Int32Array.from(results.flatMap(({ predicted }) => predicted)),
    scores: Float64Array.from(results.flatMap(({ scores }) => scores)),
    probabilities: results[0].probabilities
      ? Float64Array.from(results.flatMap(({ probabilities }) => probabilities ?? []))
      : undefined,
  };
  const byRow = <Item>(items: readonly Item[]): (Item | null)[] => {
    const all = new Array<Item | null>(whole.data.x.shape[0]).fill(null);
    for (const [at, row] of rows.entries()) all[row] = items[at];
    return all;
  };
  const tested = selectTaskRows<Labelled>(whole, rows);
  const outcome = outcomeOf(predictions, tested, tested, positive);
  const common = {
    baseline: baselineFor(tested),
    folds: results.length,
    fold: byRow(results.flatMap((result, fold) => result.rows.map(() => fold + 1))),
  };
  if (!('truth' in outcome)) {
    const ofClasses = {
      classes: null,
      positive: null,
      confusion: null,
      labels: null,
      scores: null,
      probabilities: null,
    };
    return {
      metrics: errorsOf(outcome),
      ...common,
      ...ofClasses,
      values: byRow([...predictions.scores]),
      warnings: [],
    };
  }
  const classes = classesOf(whole);
  return {
    metrics: qualityOf({ ...outcome, ...predictions }),
    ...common,
    classes,
    positive: classes[positive ?? -1] ?? null,
    confusion: confusionOf(outcome),
    labels: byRow(Array.from(predictions.predicted, (index) => classes[index])),
    scores: byRow<number | number[]>(publicScores(predictions, classes.length)),
    probabilities: predictions.probabilities ? byRow(nested(predictions.probabilities, classes.length)) : null,
    values: null,
    warnings: neverPredictedWarnings(accuracyOf(outcome, classes).neverPredicted, 'the held-out folds'),
  };
}
