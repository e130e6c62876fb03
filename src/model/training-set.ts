import { nonZeroPositions, pick, range } from '../base/vectors.ts';
import type { Classes } from '../data/classes.ts';
import { lookAlikeNotices } from '../data/classes.ts';
import { type Dataset, selectRows } from '../data/dataset.ts';
import { selectMatrixRows } from '../data/matrix.ts';
import { fitPreparation, type Preparation, type Scale } from '../data/preparation.ts';
import type { Matrix } from '../data/types.ts';
import type { Targets } from './targets.ts';
import { selectTargets } from './targets.ts';

interface TrainingRows {
  matrix: Matrix;
  /** All positive. */
  weights: Float64Array;
  /** Each row's position in the data as first given, and how many rows that had. */
  origin: Int32Array;
  originRows: number;
  preparation: Preparation;
  notices: string[];
  image?: Dataset['image'];
}

/** Rows with their targets, ready for any family's solver. Its classes include any whose rows all have weight 0. */
export type TrainingSet<Given extends Targets = Classes> = TrainingRows & Given;

function noticesOn(targets: Targets): string[] {
  if (targets.task !== 'classification') return [];
  return [...(targets.doubt ? [targets.doubt] : []), ...lookAlikeNotices(targets.classes)];
}

/** Part of a data set is given the whole's classes in `targets`, so that it keeps their positions. */
export function prepareTraining<Given extends Targets>(
  given: Dataset,
  scale: Scale,
  targets: Given,
): TrainingSet<Given> {
  const present = given.weights ? nonZeroPositions(given.weights) : range(given.x.shape[0]);
  const data = present.length === given.x.shape[0] ? given : selectRows(given, present);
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
    preparation,
    notices: [...noticesOn(targets), ...notices],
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
  };
}
