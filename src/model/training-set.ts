import { nonZeroPositions, pick, range } from '../base/vectors.ts';
import type { Classes } from '../data/classes.ts';
import { type Dataset, pickRows } from '../data/dataset.ts';
import { selectMatrixRows } from '../data/matrix.ts';
import { fitPreparation } from '../data/preparation/fit.ts';
import type { Scale } from '../data/preparation/scaling.ts';
import type { Preparation } from '../data/preparation/shape.ts';
import type { Relations } from '../data/splits/relations.ts';
import { relationsOf, selectRelations, splitterFor } from '../data/splits/relations.ts';
import type { Splitter } from '../data/splits/splitter.ts';
import type { Matrix } from '../data/types.ts';
import type { Targets } from './targets.ts';
import { selectTargets, strataOf } from './targets.ts';

interface TrainingRows {
  matrix: Matrix;
  /** All positive. */
  weights: Float64Array;
  /** Each row's position in the data as first given, and how many rows that had. */
  origin: Int32Array;
  originRows: number;
  /** It takes a pass over the rows, so it waits until they are split. */
  relations(): Relations;
  scale: Scale;
  preparation: Preparation;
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
  const present = given.weights ? nonZeroPositions(given.weights) : range(given.x.shape[0]);
  const data = present.length === given.x.shape[0] ? given : pickRows(given, present);
  // A preparation may store the classes, but it must never store a quantity's values.
  const { preparation, matrix, notices } = fitPreparation(
    targets.task === 'classification' ? data : { ...data, y: undefined },
    scale,
  );
  return {
    ...selectTargets(targets, present),
    matrix,
    weights: data.weights ?? new Float64Array(present.length).fill(1),
    origin: data.origin ?? present,
    originRows: data.originRows ?? present.length,
    relations: () => relationsOf(data),
    scale,
    preparation,
    notices: [...((targets as Classes).notices ?? []), ...notices],
    image: data.image,
  };
}

/** Some of the rows, under the same preparation. */
export function selectTrainingRows<Given extends Targets>(
  set: TrainingSet<Given>,
  rows: Int32Array,
): TrainingSet<Given> {
  return {
    ...set,
    ...selectTargets<Given>(set, rows),
    matrix: selectMatrixRows(set.matrix, rows),
    weights: pick(set.weights, rows),
    origin: pick(set.origin, rows),
    relations: () => selectRelations(set.relations(), rows),
  };
}

export const splitterOfSet = (set: TrainingSet<Targets>): Splitter =>
  splitterFor(strataOf(set, set.weights.length), set.relations());
