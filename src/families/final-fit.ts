import { optionError } from '../base/errors.ts';
import { deriveSeed } from '../base/random.ts';
import { originsOf } from '../data/preparation/origins.ts';
import { abstentionOf } from '../model/abstention.ts';
import { weightByClass } from '../model/class-weights.ts';
import { awaitFolds, heldOutRows } from '../model/held-out.ts';
import { internalsOf, remembering } from '../model/internals.ts';
import { meanScoresOf } from '../model/mean-scores.ts';
import type { Metadata } from '../model/metadata.ts';
import { checkMetadata } from '../model/metadata.ts';
import type { Model } from '../model/model.ts';
import type { TrainOptions } from '../model/options.ts';
import { positiveClass } from '../model/positive-class.ts';
import { joinedPredictions } from '../model/predictions.ts';
import type { HeldOutRecord, Reference } from '../model/reference.ts';
import { heldOutRecord } from '../model/reference.ts';
import { columnProfile, watchedOf } from '../model/signals.ts';
import type { Targets } from '../model/targets.ts';
import { type Costs, cheapestThreshold, costsOf, type Rule } from '../model/threshold.ts';
import type { TrainingSet } from '../model/training-set.ts';
import { splitterOfSet } from '../model/training-set.ts';
import type { Spec } from './registry.ts';
import { familyOf } from './registry.ts';

const FOLDS = 5;

export interface KeepOptions {
  /** Kept in the model and its file, as `model.metadata`. */
  metadata?: Metadata;
  /** In Node: does the work on other threads, by default all cores but one, so that the calling thread stays free. */
  background?: boolean;
  /** Also train on five folds, and keep their held-out margins, which `predict`'s `coverage` and `abstain` need. `auto` always keeps its own. */
  keepMargins?: boolean;
  /** What it costs to miss a row of a class, such as `{ fraud: 20 }`. The model then answers by the threshold that is cheapest on held-out rows. */
  cost?: Costs;
}

export const KEEP_OPTIONS = ['keepMargins', 'cost', 'metadata', 'background'] as const satisfies (keyof KeepOptions)[];

async function crossValidated(
  spec: Spec,
  set: TrainingSet<Targets>,
  options: TrainOptions & KeepOptions,
): Promise<HeldOutRecord> {
  const splitter = splitterOfSet(set);
  if (splitter.mostFolds < 2)
    throw optionError(
      `\`${options.cost ? 'cost' : 'keepMargins'}\` needs rows that can be held out. Give more rows, or leave it out.`,
    );
  const folds = splitter.folds(Math.min(FOLDS, splitter.mostFolds), deriveSeed(options.seed ?? 0, FOLDS, 1));
  const quiet = { ...options, checkpoint: undefined, onProgress: undefined };
  const parts = await awaitFolds(set, folds, async ({ part, heldOut, overall }) => {
    const model = await familyOf(spec.model).train(spec, part, quiet);
    const found = await internalsOf(model).predictViewsAsync(heldOut, options);
    options.onProgress?.({ stage: 'keeping margins', fraction: overall(1) });
    return found;
  });
  return heldOutRecord(set, heldOutRows(folds), joinedPredictions(parts));
}

/** The costs, and the class that their threshold is about. */
function stakesOf(set: TrainingSet<Targets>, cost: Costs): Omit<Rule, 'threshold'> {
  if (set.task !== 'classification') throw optionError('`cost` is for classes. Leave it out.');
  const costs = costsOf(set.classes, cost);
  const [named, other] = [...costs.keys()].filter((index) => costs[index] !== 1);
  const positive =
    positiveClass(set.classes, weightByClass(set, set.weights)) ?? (other === undefined ? named : undefined);
  if (positive !== undefined) return { positive, costs };
  throw optionError(
    'With more than two classes, `cost` sets the threshold of one of them. Name just that one, or give `classWeight`.',
  );
}

/** What a model is to remember of its training rows. */
export async function referenceOf(
  model: Model,
  set: TrainingSet<Targets>,
  options: TrainOptions & KeepOptions,
): Promise<Reference> {
  const census = set.census();
  return {
    metadata: checkMetadata(options.metadata),
    census,
    columns: columnProfile(watchedOf(originsOf(set.preparation)), set.views, set.weights, Boolean(census)),
    meanScores: await meanScoresOf(model, set, options),
  };
}

/** Trains a model that is to be handed out. */
export async function finalFit(
  spec: Spec,
  set: TrainingSet<Targets>,
  options: TrainOptions & KeepOptions,
): Promise<Model> {
  const stakes = options.cost === undefined ? undefined : stakesOf(set, options.cost);
  const model = await familyOf(spec.model).train(spec, set, options);
  const ofRows = await referenceOf(model, set, options);
  const record =
    internalsOf(model).reference.heldOut ??
    (options.keepMargins || stakes ? await crossValidated(spec, set, options) : undefined);
  const outcome = record?.outcome;
  return remembering(model, {
    ...ofRows,
    positive: set.task === 'classification' ? positiveClass(set.classes, weightByClass(set, set.weights)) : undefined,
    heldOut: record && { ...record, outcome: undefined },
    abstention: outcome && abstentionOf(outcome),
    rule: stakes && outcome && { ...stakes, threshold: cheapestThreshold(outcome, stakes.positive, stakes.costs) },
  });
}
