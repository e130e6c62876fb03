import { pick } from '../base/vectors.ts';
import { originsOf } from '../data/preparation/origins.ts';
import type { Preparation } from '../data/preparation/shape.ts';
import { ArrayReader } from './array-reader.ts';
import { averagedQuantiles } from './averaged-quantiles.ts';
import type { Metadata } from './metadata.ts';
import { checkMetadata } from './metadata.ts';
import type { Predictions } from './predictions.ts';
import { marginsOf } from './predictions.ts';
import type { Profile } from './profile.ts';
import { PROFILE_LENGTH, profileOf } from './profile.ts';
import { scoreSignals, watchedOf } from './signals.ts';
import type { StoredModel } from './stored.ts';
import { demand } from './stored.ts';
import type { Targets } from './targets.ts';
import { classesOf } from './targets.ts';
import type { TrainingSet } from './training-set.ts';

/** What rows that had no part in a fit got from it. */
export interface HeldOutRecord {
  /** Ascending quantiles of their margins, evenly spaced, and none a row's own. A regression's are the residuals' sizes with their sign turned. */
  margins: Float64Array;
  scores: Profile;
}

/** What a model remembers of its training rows, by which to judge new ones. */
export interface Reference {
  columns?: Profile;
  heldOut?: HeldOutRecord;
  /** Of two classes, the index of the one that a threshold is about. */
  positive?: number;
  /** The user's own. */
  metadata?: Metadata;
}

const MOST_MARGINS = 1000;

/** `predictions` are for those rows of the set. */
export function heldOutRecord(set: TrainingSet<Targets>, rows: Int32Array, predictions: Predictions): HeldOutRecord {
  const [weights, classCount] = [pick(set.weights, rows), classesOf(set).length];
  const margins =
    set.task === 'classification'
      ? marginsOf(predictions, pick(set.classIndex, rows), classCount)
      : predictions.scores.map((score, at) =>
          set.task === 'regression' ? -Math.abs(set.values[rows[at]] - score) : score,
        );
  const counts = pick(set.owners().counts, rows);
  const quantiles = averagedQuantiles(margins, weights, counts, Math.min(rows.length, MOST_MARGINS));
  return {
    margins: set.task === 'regression' ? quantiles.map((margin) => Math.min(0, margin)) : quantiles,
    scores: profileOf(scoreSignals(predictions, classCount), weights),
  };
}

export function storeReference({ columns, heldOut, positive }: Reference): StoredModel {
  const arrays = {
    ...(columns && { columnProfile: columns.figures }),
    ...(heldOut && { heldOutMargins: heldOut.margins, heldOutProfile: heldOut.scores.figures }),
  };
  const head = { columnRows: columns?.rows, heldOutRows: heldOut?.scores.rows, positive };
  return { head: JSON.parse(JSON.stringify(head)), arrays };
}

export function restoreReference(
  { head, arrays }: StoredModel,
  preparation: Preparation,
  classCount: number,
): Reference {
  const { columnRows, heldOutRows, positive } = Object(head.reference);
  const read = new ArrayReader(arrays);
  const profile = (name: string, rows: unknown, signals: number): Profile => {
    demand(typeof rows === 'number' && rows > 0, 'it does not say how many rows it remembers');
    return { rows, figures: read.numbers(name, signals * PROFILE_LENGTH) };
  };
  demand([undefined, 0, 1].includes(positive), 'it has no valid positive class');
  return {
    positive,
    metadata: checkMetadata(head.metadata),
    columns:
      columnRows === undefined
        ? undefined
        : profile('columnProfile', columnRows, watchedOf(originsOf(preparation)).inputs.length),
    heldOut:
      heldOutRows === undefined
        ? undefined
        : {
            margins: read.numbers('heldOutMargins', arrays.heldOutMargins?.length ?? 1),
            scores: profile('heldOutProfile', heldOutRows, classCount > 2 ? classCount + 1 : 1),
          },
  };
}
