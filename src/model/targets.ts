import { errorInRow } from '../base/errors.ts';
import { describeValue } from '../base/messages.ts';
import { pick } from '../base/vectors.ts';
import { parsePlainNumber } from '../data/cells/plain.ts';
import type { Classes } from '../data/classes.ts';
import { encodeClasses, labelsOf, trainingLabels } from '../data/classes.ts';
import type { Dataset } from '../data/dataset.ts';
import { withGuessedGroup } from '../data/leaks.ts';
import type { Label } from '../data/types.ts';
import { unlabelled } from '../data/unlabelled.ts';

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

/** Up to this many numbers are always classes. Whole numbers are classes up to the second limit. */
const [FEW_VALUES, FEW_WHOLE_VALUES] = [20, 50];
/** Numbered classes are about equal in size, and the commonest price or count is this many times the rarest. */
const UNEQUAL = 10;

function looksLike(labels: readonly Label[]): 'classes' | 'quantity' | 'either' {
  if (typeof labels[0] !== 'number' || new Set(labels).size <= FEW_VALUES) return 'classes';
  if (!labels.every(Number.isInteger)) return 'quantity';
  const counts = new Map<Label, number>();
  for (const label of labels) counts.set(label, (counts.get(label) ?? 0) + 1);
  const sizes = Int32Array.from(counts.values()).sort();
  if (sizes[0] > 1 && sizes[sizes.length - 1] < UNEQUAL * sizes[0]) return 'classes';
  return counts.size > FEW_WHOLE_VALUES ? 'quantity' : 'either';
}

export function valuesOf(data: Dataset): Float64Array {
  if (data.x.shape[0] === 0) return new Float64Array(0);
  return Float64Array.from(labelsOf(data), (label, row) => {
    const value = typeof label === 'number' ? label : parsePlainNumber(String(label));
    // Squares of larger numbers overflow.
    if (Math.abs(value) < 1e150) return value;
    throw errorInRow(
      data,
      row,
      `a regression's label is a number below 1e150 in size, but found ${describeValue(label)}.`,
    );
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
  const data = withGuessedGroup(whole);
  if (given === 'anomaly') return { task: given, data: unlabelled(data) };
  const labels = trainingLabels(data);
  const look = given === undefined && possible.includes('regression') ? looksLike(labels) : undefined;
  if (given === 'regression' || look === 'quantity' || (look && !possible.includes('classification'))) {
    return { task: 'regression', values: valuesOf(data), data };
  }
  const classes = encodeClasses(data, given !== undefined);
  if (look !== 'either') return { ...classes, data };
  const notice = `Took the label's ${classes.classes.length} numbers as classes. If they are a quantity, give \`task: 'regression'\`.`;
  return { ...classes, data, notices: [...(classes.notices ?? []), notice] };
}

/** The targets of some rows, and no other field of `targets`. */
export function selectTargets<Given extends Targets>(targets: Given, rows: Int32Array): Given;
export function selectTargets(targets: Targets, rows: Int32Array): Targets {
  if (targets.task === 'anomaly') return { task: targets.task };
  if (targets.task === 'regression') return { task: targets.task, values: pick(targets.values, rows) };
  return {
    task: targets.task,
    classes: targets.classes,
    classIndex: pick(targets.classIndex, rows),
    notices: targets.notices,
  };
}

/** What a split keeps even: the classes, where there are any. */
export const strataOf = (targets: Targets, rows: number): Int32Array =>
  targets.task === 'classification' ? targets.classIndex : new Int32Array(rows);
