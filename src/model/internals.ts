import { InputError } from '../base/errors.ts';
import type { FeatureInput } from '../data/features.ts';
import type { DataInput } from '../data/input.ts';
import type { Origins } from '../data/preparation/origins.ts';
import type { Preparation } from '../data/preparation/shape.ts';
import type { Views } from '../data/preparation/views.ts';
import type { Contributions } from './contributions.ts';
import type { AsyncPredictOptions, Model, PredictOptions, ScoringOptions } from './model.ts';
import type { Predictions } from './predictions.ts';
import type { Reference } from './reference.ts';
import type { Background } from './shapley.ts';

/** What a model may measure contributions by, where it has nothing better. */
export interface Yardstick extends Background {
  origins: Origins;
  seed: number;
}

/** What this package may know of a model, beyond what its users see. */
export interface ModelInternals<Parameters = unknown> {
  preparation: Preparation;
  /** What its family's training found. */
  parameters: Parameters;
  readonly reference: Reference;
  /** A copy of the model, with these parts of its reference in place of its own. */
  remembering(more: Reference): Model;
  /** Rows as the model's family takes them. */
  viewsOf(x: FeatureInput | DataInput, options?: PredictOptions): Views;
  /** Whether it takes the coded view, which tells rare categories apart. */
  readsCodes(): boolean;
  predictViews(views: Views): Predictions;
  predictViewsAsync(views: Views, options: ScoringOptions): Promise<Predictions>;
  /** Each row's contributions, from a model that can work them out itself. */
  contributions(views: Views, yardstick: Yardstick): ((row: number) => Contributions) | undefined;
  /** Labels, scores and probabilities from one pass. */
  predictions(x: FeatureInput | DataInput, options?: AsyncPredictOptions): Promise<Predictions>;
}

export const INTERNALS: WeakMap<Model, ModelInternals> = new WeakMap();

export const remembering = <Kind extends Model>(model: Kind, more: Reference): Kind =>
  internalsOf(model).remembering(more) as Kind;

/** The caller names `Parameters`, once it knows the model's family. */
export function internalsOf<Parameters = unknown>(model: Model): ModelInternals<Parameters> {
  const internals = INTERNALS.get(model);
  if (internals) return internals as ModelInternals<Parameters>;
  throw new InputError('Expected a model, as train, loadModel and readModel give once they are awaited.');
}
