import { InputError } from '../base/errors.ts';
import { concatenated, largest, nonZeroPositions, pick, range, scaled, sum } from '../base/vectors.ts';
import { TOO_FEW_CLASSES, weighClasses } from '../model/class-weights.ts';
import { checkClassCount } from '../model/pairs.ts';
import { momentsOf } from '../model/regression-errors.ts';
import type { Labelled } from '../model/targets.ts';
import type { TrainingSet } from '../model/training-set.ts';
import { changedSet, selectTrainingRows } from '../model/training-set.ts';
import type { FilledAutoSpec } from './spec.ts';

/** Repeats are written out up to this many rows, or twice the table's own. Past that, a written row stands for several. */
const MOST_WRITTEN = 20_000;

/** Whole-number weights are repeats, so those rows are written out. Other weights stay as they are. */
function withRepeats(set: TrainingSet<Labelled>): TrainingSet<Labelled> {
  const { weights } = set;
  if (!weights.every(Number.isSafeInteger) || largest(weights) === 1) return set;
  const owners = set.owners();
  const areCopies = owners.total <= weights.length;
  const perRow = Math.max(1, sum(weights) / Math.max(MOST_WRITTEN, 2 * weights.length));
  // Copies stay on one side of every split, so very many of them say no more than their weight does.
  if (areCopies && perRow > 1) return set;
  const times = weights.map((weight) => Math.ceil(weight / perRow));
  const rows = concatenated(Array.from(times, (count, row) => new Int32Array(count).fill(row)));
  const written = selectTrainingRows(set, rows);
  const counts = Float64Array.from(rows, (row, at) => (!areCopies ? 1 : row === rows[at - 1] ? 0 : owners.counts[row]));
  const own = Float64Array.from(rows, (row) => weights[row] / times[row]);
  const groups = owners.groups && pick(owners.groups, rows);
  const relations = written.relations();
  const units = areCopies ? (relations.units ?? pick(range(weights.length), rows)) : relations.units;
  return changedSet(written, {
    weights: own,
    relations: () => ({ ...relations, units }),
    owners: () => ({ counts, total: sum(counts), weights: own, groups }),
  });
}

/** Without the classes of weight 0, with repeats written out, and with a mean row weight of 1. */
export function rowsToFit(spec: FilledAutoSpec, given: TrainingSet<Labelled>): TrainingSet<Labelled> {
  let set = given;
  if (given.task === 'classification') {
    checkClassCount(given.classes.length);
    const { weights, members } = weighClasses(given, spec.classWeight ?? null);
    if (members.filter((rows) => rows.length > 0).length < 2) throw new InputError(TOO_FEW_CLASSES);
    if (weights.includes(0)) set = selectTrainingRows<Labelled>(given, nonZeroPositions(weights));
  }
  set = withRepeats(set);
  const relative = scaled(set.weights, 1 / largest(set.weights)).map((weight) => Math.max(weight, 1e-12));
  return changedSet(set, { weights: scaled(relative, relative.length / sum(relative)) });
}

/** A regression's values, less `origin` and in `unit`s, have a mean of 0 and a deviation of 1. */
export function standardised(set: TrainingSet<Labelled>): { set: TrainingSet<Labelled>; origin: number; unit: number } {
  if (set.task !== 'regression') return { set, origin: 0, unit: 1 };
  const { mean: origin, variance } = momentsOf(set.values, set.weights);
  const unit = Math.sqrt(variance) || 1;
  const values = set.values.map((value) => (value - origin) / unit);
  return { set: Object.assign(changedSet(set, {}), { values }), origin, unit };
}
