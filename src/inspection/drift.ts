import { errorInData, optionError } from '../base/errors.ts';
import { largest, nonZeroPositions, pick, positionsByKey, range } from '../base/vectors.ts';
import type { Dataset } from '../data/dataset.ts';
import { pickRows } from '../data/dataset.ts';
import type { FeatureInput } from '../data/features.ts';
import type { DataInput } from '../data/input.ts';
import { toDataset } from '../data/input.ts';
import { internalsOf } from '../model/internals.ts';
import type { AsyncPredictOptions, Model } from '../model/model.ts';
import { checkOptionNames, RUN_OPTIONS } from '../model/options.ts';
import { distancesFrom, profileOf } from '../model/profile.ts';
import { rowsToWatch, scoreSignals, watchedOf } from '../model/signals.ts';
import { originsOfModel } from './origins.ts';

export interface DriftOptions extends AsyncPredictOptions {
  /** Rows whose columns to compare with, in place of what the model remembers of its training rows. */
  against?: FeatureInput | DataInput;
}

/** `value` is the greatest difference between the old and the new rows' shares below some cut, from 0 to 1. */
export interface Shift {
  value: number;
  /** Whether that is more than chance explains, and enough to matter. */
  drifted: boolean;
}

export interface Drift {
  drifted: boolean;
  rows: number;
  /** The most changed first. */
  columns: ({ column: string } & Shift)[];
  /** Against the held-out scores; null for a model that kept none. */
  scores: Shift | null;
}

/** The chances of a false alarm from any column, and from the scores. */
const [COLUMNS_CHANCE, SCORES_CHANCE] = [0.025, 0.01];
/** With very many rows even a smaller shift would be beyond chance. */
const LEAST_SHIFT = 0.05;
/** Held-out scores come from models that had fewer rows, so they differ a little from the final model's. */
const SCORES_ALLOWANCE = 0.15;
const LEAST_ROWS = 10;

/** Says, without labels, whether new rows still look like those that a model was fitted on, and which columns moved. */
export async function drift(model: Model, x: FeatureInput | DataInput, options: DriftOptions = {}): Promise<Drift> {
  checkOptionNames('drift', options, ['against', ...RUN_OPTIONS]);
  const { reference, viewsOf, predictViewsAsync } = internalsOf(model);
  const origins = originsOfModel(model);
  const watched = watchedOf(origins);
  const sampled = (given: FeatureInput | DataInput): Dataset => {
    const data = toDataset(given);
    const present = data.weights ? nonZeroPositions(data.weights) : range(data.x.shape[0]);
    if (present.length < LEAST_ROWS)
      throw errorInData(data, `drift needs at least ${LEAST_ROWS} rows, but there are ${present.length}.`);
    return pickRows(data, pick(present, rowsToWatch(present.length, watched.inputs.length / 10)));
  };
  const old = options.against && sampled(options.against);
  const profile = old ? profileOf(watched.signalsOf(viewsOf(old).matrix), old.weights) : reference.columns;
  if (!profile) throw optionError('This model does not remember its training rows. Give them as `against`.');

  const whole = toDataset(x);
  const data = sampled(whole);
  const views = viewsOf(data, options);
  const { values, limitAt } = distancesFrom(profile, watched.signalsOf(views.matrix), data.weights);
  const limit = Math.max(LEAST_SHIFT, limitAt(COLUMNS_CHANCE / values.length));
  const columns = Array.from(positionsByKey(watched.inputs), ([input, signals]) => {
    const value = largest(pick(values, signals));
    return { column: input < 0 ? '(all columns)' : origins.nameOf(input), value, drifted: value > limit };
  }).sort((a, b) => b.value - a.value);

  let scores: Shift | null = null;
  if (reference.heldOut && !old) {
    const signals = scoreSignals(await predictViewsAsync(views, options), model.classes.length);
    const distances = distancesFrom(reference.heldOut.scores, signals, data.weights);
    const value = largest(distances.values);
    scores = { value, drifted: value > SCORES_ALLOWANCE + distances.limitAt(SCORES_CHANCE / distances.values.length) };
  }
  return { drifted: columns[0].drifted || scores?.drifted === true, rows: whole.x.shape[0], columns, scores };
}
