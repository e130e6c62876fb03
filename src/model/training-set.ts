import { pick, range, sum } from '../base/vectors.ts';
import type { Classes } from '../data/classes.ts';
import { type Dataset, pickRows } from '../data/dataset.ts';
import type { Owners } from '../data/five-rows/owners.ts';
import { ownersOf, unitWeights } from '../data/five-rows/owners.ts';
import { fitPreparation } from '../data/preparation/fit.ts';
import type { Scale } from '../data/preparation/scaling.ts';
import type { Preparation } from '../data/preparation/shape.ts';
import type { Views } from '../data/preparation/views.ts';
import type { Relations } from '../data/splits/relations.ts';
import { relationsOf, selectRelations, splitterFor } from '../data/splits/relations.ts';
import type { Splitter } from '../data/splits/splitter.ts';
import { isTable, type Table } from '../data/table.ts';
import type { Matrix } from '../data/types.ts';
import { type Census, censusOf } from './census.ts';
import type { Targets, Values } from './targets.ts';
import { selectTargets, strataOf } from './targets.ts';
import { rowsInUse, wildAmong, wildNotice } from './wild-labels.ts';

interface TrainingRows {
  views: Views;
  /** `views.matrix`. Spreading a set makes it, which `changedSet` does not. */
  readonly matrix: Matrix;
  /** All positive. */
  weights: Float64Array;
  /** Each row's position in the data as first given, and how many rows that had. */
  origin: Int32Array;
  originRows: number;
  /** It takes a pass over the rows, so it waits until they are split. */
  relations(): Relations;
  /** Which rows are different, for the rule of five rows. It waits too. */
  owners(): Owners;
  /** How the columns of the whole table are distributed; undefined for a matrix. */
  census(): Census | undefined;
  scale: Scale;
  preparation: Preparation;
  /** Making a view may add to them. */
  notices: string[];
  image?: Dataset['image'];
}

/** Rows with their targets, ready for any family's solver. Its classes include any whose rows all have weight 0. */
export type TrainingSet<Given extends Targets = Classes> = TrainingRows & Given;

/** Part of a data set is given the whole's classes in `targets`, so that it keeps their positions. */
export function prepareTraining<Given extends Targets>(
  given: Dataset,
  scale: Scale,
  targets: Given,
): TrainingSet<Given> {
  const wild = targets.task === 'regression' ? wildAmong(targets.values, given.weights) : [];
  const present = rowsInUse(given.x.shape[0], given.weights, wild);
  const data = present ? pickRows(given, present) : given;
  const rows = data.x.shape[0];
  // A preparation may store the classes, but it must never store a quantity's values.
  const views = fitPreparation(targets.task === 'classification' ? data : { ...data, y: undefined }, scale, {
    labels: data.y,
  });
  const { preparation, notices } = views;
  notices.unshift(...((targets as Classes).notices ?? []));
  if (wild.length > 0) notices.push(wildNotice(given, wild));
  return {
    ...selectTargets(targets, present),
    views,
    get matrix() {
      return this.views.matrix;
    },
    weights: data.weights ?? unitWeights(data.x),
    origin: data.origin ?? range(rows),
    originRows: data.originRows ?? rows,
    relations: () => relationsOf(data),
    census: () => (isTable(data.x) ? censusOf(views.preparation, data as Dataset & { x: Table }, true) : undefined),
    owners: () => ownersOf(data),
    scale,
    preparation,
    notices,
    image: data.image,
  };
}

/** The set with some fields replaced. It makes no view. */
export const changedSet = <Set extends TrainingRows>(set: Set, changes: Partial<TrainingRows>): Set =>
  Object.assign(Object.defineProperties({}, Object.getOwnPropertyDescriptors(set)) as Set, changes);

/** The same rows with other labels. */
export const withValues = (set: TrainingSet<Values>, values: Float64Array): TrainingSet<Values> =>
  Object.assign(changedSet(set, {}), { values });

/** Some of the rows, under the same preparation. */
export function selectTrainingRows<Given extends Targets>(
  set: TrainingSet<Given>,
  rows: Int32Array,
): TrainingSet<Given> {
  return changedSet<TrainingSet<Given>>(set, {
    ...selectTargets<Given>(set, rows),
    views: set.views.select(rows),
    weights: pick(set.weights, rows),
    origin: pick(set.origin, rows),
    relations: () => selectRelations(set.relations(), rows),
    owners() {
      const { counts, weights, groups } = set.owners();
      const own = pick(counts, rows);
      return { counts: own, total: sum(own), weights: pick(weights, rows), groups: groups && pick(groups, rows) };
    },
  });
}

export const splitterOfSet = (set: TrainingSet<Targets>): Splitter =>
  splitterFor(strataOf(set, set.weights.length), set.relations());
