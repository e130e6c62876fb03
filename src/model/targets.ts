import { errorInCell, errorInRow } from '../base/errors.ts';
import { describeValue } from '../base/messages.ts';
import { pick } from '../base/vectors.ts';
import { parseInFormat } from '../data/cells/quantities.ts';
import type { Classes } from '../data/classes.ts';
import { encodeClasses, labelsOf, trainingLabels } from '../data/classes.ts';
import type { Dataset } from '../data/dataset.ts';
import { forTraining, unlabelled, withLabelKind } from '../data/schema/apply.ts';
import { guessTask } from '../data/schema/task.ts';
import { notForTags } from '../data/tags.ts';
import type { Label } from '../data/types.ts';

export const TASKS = ['classification', 'regression', 'anomaly'] as const;

/** What a model is for: to name a row's class, to give it a number, or to tell whether it is like the training rows. */
export type TaskName = 'classification' | 'regression' | 'anomaly';

/** A regression's targets, one a row. */
export interface Values {
  task: 'regression';
  values: Float64Array;
}

/** Targets that answers can be measured against. */
export type Labelled = Classes | Values;

/** What a model learns from the rows. */
export type Targets = Labelled | { task: 'anomaly' };

/** A detector's labels. As with any two classes, its score is positive for the second. */
export const ANOMALY_CLASSES: readonly Label[] = ['anomaly', 'normal'];

/** What a regression's output speaks for, where a classifier's has two classes. */
export const VALUE_SIDES: readonly [Label, Label] = ['lower', 'higher'];

export function classesOf(targets: Targets): Label[] {
  if (targets.task === 'classification') return targets.classes;
  return targets.task === 'anomaly' ? [...ANOMALY_CLASSES] : [];
}

export function valuesOf(data: Dataset): Float64Array {
  if (data.x.shape[0] === 0) return new Float64Array(0);
  return Float64Array.from(labelsOf(data), (label, row) => {
    const value = typeof label === 'number' ? label : (parseInFormat(String(label), {}) ?? Number.NaN);
    // Squares of larger numbers overflow.
    if (Math.abs(value) < 1e150) return value;
    const problem = `a regression's label is a number below 1e150 in size, but found ${describeValue(label)}.`;
    throw data.labelName ? errorInCell(data, row, data.labelName, problem) : errorInRow(data, row, problem);
  });
}

/**
 * Works out the task and its targets. `given` is the task that the user named; otherwise the labels decide among the
 * `possible` ones. The data that comes back is what to train on.
 */
export function withTargets(
  whole: Dataset,
  possible: readonly TaskName[],
  given?: TaskName,
): Targets & { data: Dataset } {
  const read = forTraining(whole);
  if (given === 'anomaly') return { task: given, data: unlabelled(read) };
  if (read.tags && given === undefined) throw notForTags('The label is a list of tags, and this');
  const labels = trainingLabels(read);
  const isOpen = given === undefined && possible.includes('regression');
  const guess = isOpen && possible.includes('classification') ? guessTask(labels, read.x, read.labelName) : undefined;
  const isQuantity = guess?.isQuantity ?? (isOpen || given === 'regression');
  const data = withLabelKind(read, isQuantity ? 'number' : 'category', guess?.reason);
  if (isQuantity) return { task: 'regression', values: valuesOf(data), data };
  const classes = encodeClasses(data, given !== undefined);
  if (!guess?.isDoubtful) return { ...classes, data };
  const notice = `Took the label's ${classes.classes.length} numbers as classes. If they are a quantity, give \`task: 'regression'\`.`;
  return { ...classes, data, notices: [...(classes.notices ?? []), notice] };
}

/** The targets of some rows, or of all, and no other field of `targets`. */
export function selectTargets<Given extends Targets>(targets: Given, rows?: Int32Array): Given;
export function selectTargets(targets: Targets, rows?: Int32Array): Targets {
  if (targets.task === 'anomaly') return { task: targets.task };
  if (targets.task === 'regression')
    return { task: targets.task, values: rows ? pick(targets.values, rows) : targets.values };
  return {
    task: targets.task,
    classes: targets.classes,
    classIndex: rows ? pick(targets.classIndex, rows) : targets.classIndex,
    notices: targets.notices,
  };
}

/** What a split keeps even: the classes, where there are any. */
export const strataOf = (targets: Targets, rows: number): Int32Array =>
  targets.task === 'classification' ? targets.classIndex : new Int32Array(rows);
