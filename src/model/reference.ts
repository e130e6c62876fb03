import { isIndex } from '../base/checks.ts';
import { pick } from '../base/vectors.ts';
import { originsOf } from '../data/preparation/origins.ts';
import type { Preparation } from '../data/preparation/shape.ts';
import { type Abstention, restoreAbstention, storeAbstention } from './abstention.ts';
import { ArrayReader } from './array-reader.ts';
import { averagedQuantiles } from './averaged-quantiles.ts';
import { type Census, isCensus } from './census.ts';
import { type ClassMargins, classMarginsOf, restoreClassMargins } from './class-margins.ts';
import { fitSpread } from './fit-spread.ts';
import type { LabelScale } from './label-scale.ts';
import { restoreLabelScale } from './label-scale.ts';
import type { Metadata } from './metadata.ts';
import { checkMetadata } from './metadata.ts';
import type { Outcome } from './metrics.ts';
import type { Predictions } from './predictions.ts';
import { marginsOf } from './predictions.ts';
import type { Profile } from './profile.ts';
import { PROFILE_LENGTH, profileOf } from './profile.ts';
import { scoreSignals, watchedOf } from './signals.ts';
import type { Spread } from './spread.ts';
import { restoreSpread, storeSpread } from './spread.ts';
import type { StoredModel } from './stored.ts';
import { demand } from './stored.ts';
import type { Targets } from './targets.ts';
import { classesOf } from './targets.ts';
import type { Rule } from './threshold.ts';
import type { TrainingSet } from './training-set.ts';

/** What rows that had no part in a fit got from it. */
export interface HeldOutRecord {
  /** Ascending quantiles of their margins, evenly spaced, and none a row's own. A regression has `spread` instead. */
  readonly margins?: Float64Array;
  readonly spread?: Spread;
  /** For rows of a group that has an offset, whose errors are smaller. */
  readonly spreadInGroups?: Spread;
  readonly scores: Profile;
  readonly byClass?: ClassMargins;
  /** The answers themselves, until the model is handed out. */
  readonly outcome?: Outcome & Predictions & Record<'weights' | 'counts', Float64Array>;
}

/** What a model remembers of its training rows, by which to judge new ones. */
export interface Reference {
  /** Of the prepared features. A table has a census too, of its own columns. */
  readonly columns?: Profile;
  readonly census?: Census;
  readonly heldOut?: HeldOutRecord;
  readonly abstention?: Abstention;
  /** As `meanScoresOf` gives them. */
  readonly meanScores?: Float64Array;
  /** Of two classes, the index of the one that a threshold is about. */
  readonly positive?: number;
  /** Where it answers by a threshold that was chosen for its costs. */
  readonly rule?: Rule;
  /** For a regression whose own outputs are not yet the answers. */
  readonly labelScale?: LabelScale;
  /** The user's own. */
  readonly metadata?: Metadata;
}

const MOST_MARGINS = 1000;

/** `predictions` are for those rows of the set. */
export function heldOutRecord(set: TrainingSet<Targets>, rows: Int32Array, predictions: Predictions): HeldOutRecord {
  const [weights, classCount] = [pick(set.weights, rows), classesOf(set).length];
  const scores = profileOf(scoreSignals(predictions, classCount), weights);
  if (set.task === 'regression') return { spread: fitSpread(set, rows, predictions.scores), scores };
  const truth = set.task === 'classification' ? pick(set.classIndex, rows) : undefined;
  const margins = truth ? marginsOf(predictions, truth, classCount) : predictions.scores;
  const counts = pick(set.owners().counts, rows);
  return {
    margins: averagedQuantiles(margins, weights, counts, Math.min(rows.length, MOST_MARGINS)),
    scores,
    ...(truth && {
      byClass: classMarginsOf(margins, truth, weights, counts, classCount),
      outcome: { ...predictions, views: set.views.select(rows), truth, weights, counts, classCount },
    }),
  };
}

export function storeReference(reference: Reference): StoredModel {
  const { columns, meanScores, heldOut, positive, rule, census, labelScale } = reference;
  const [spread, inGroups] = (['spread', 'spreadInGroups'] as const).map(
    (name) => heldOut?.[name] && storeSpread(heldOut[name], name),
  );
  const arrays = {
    ...storeAbstention(reference.abstention),
    ...spread?.arrays,
    ...inGroups?.arrays,
    ...(columns && { columnProfile: columns.figures }),
    ...(meanScores && { meanScores }),
    ...(heldOut?.margins && { heldOutMargins: heldOut.margins }),
    ...(heldOut && { heldOutProfile: heldOut.scores.figures }),
    ...(heldOut?.byClass && { classRows: heldOut.byClass.rows, classMargins: heldOut.byClass.quantiles }),
  };
  const head = {
    columnRows: columns?.rows,
    heldOutRows: heldOut?.scores.rows,
    positive,
    rule,
    census,
    labelScale,
    spread: spread?.head,
    spreadInGroups: inGroups?.head,
  };
  return { head: JSON.parse(JSON.stringify(head)), arrays };
}

export function restoreReference(
  { head, arrays }: StoredModel,
  preparation: Preparation,
  classCount: number,
): Reference {
  const { columnRows, heldOutRows, positive, rule, census, labelScale, spreadInGroups } = Object(head.reference);
  const read = new ArrayReader(arrays);
  const profile = (name: string, rows: unknown, signals: number): Profile => {
    demand(typeof rows === 'number' && rows > 0, 'it does not say how many rows it remembers');
    return { rows, figures: read.numbers(name, signals * PROFILE_LENGTH) };
  };
  // Two tags have a score each, where two classes share one.
  const meanCount = classCount > (Object(head.spec).task === 'tags' ? 1 : 2) ? 2 * classCount : 1;
  const spread = (name: string): Spread => restoreSpread(Object(head.reference)[name], name, arrays, preparation);
  demand([undefined, 0, 1].includes(positive), 'it has no valid positive class');
  const isRule = ({ positive: index, threshold, costs }: Rule): boolean =>
    isIndex(index, classCount) &&
    Array.isArray(costs) &&
    costs.length === classCount &&
    [threshold, ...costs].every(Number.isFinite);
  demand(census === undefined || isCensus(Object(census), preparation), 'it has no valid census');
  demand(rule === undefined || isRule(Object(rule)), 'it has no valid threshold');
  return {
    positive,
    rule,
    census,
    abstention: restoreAbstention(arrays, classCount),
    labelScale: restoreLabelScale(labelScale, preparation),
    metadata: checkMetadata(head.metadata),
    meanScores: arrays.meanScores && read.numbers('meanScores', meanCount),
    columns:
      columnRows === undefined
        ? undefined
        : profile('columnProfile', columnRows, watchedOf(originsOf(preparation)).inputs.length),
    heldOut:
      heldOutRows === undefined
        ? undefined
        : {
            ...(classCount === 0
              ? { spread: spread('spread'), spreadInGroups: spreadInGroups && spread('spreadInGroups') }
              : { margins: read.numbers('heldOutMargins', arrays.heldOutMargins?.length ?? 1) }),
            scores: profile('heldOutProfile', heldOutRows, classCount > 2 ? classCount + 1 : 1),
            byClass: arrays.classRows && restoreClassMargins(read, classCount),
          },
  };
}
