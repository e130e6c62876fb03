import type { FeatureInput } from '../data/features.ts';
import type { DataInput } from '../data/input.ts';
import type { Label } from '../data/types.ts';
import type { AsyncPredictOptions, PredictOptions } from './model.ts';

// Types that carry what the caller's own code knows into the results.

/** Data whose labels have a known type. */
export type DataWith<Class extends Label> = DataInput & { readonly y?: ArrayLike<Class> };

type KeysOf<Union> = Union extends unknown ? keyof Union : never;

/** What `Given` extends as long as it has no key that `Known` lacks. */
export type OnlyKeys<Given, Known> = { [Key in Exclude<keyof Given, KeysOf<Known>>]?: never };

/** Numbers may be a quantity, whose predictions lie between them. */
type Answer<Class> = Class extends number ? number : Class extends boolean ? boolean : Class;

/** A classifier that answers with the type of its labels. */
export interface Labelling<Class> {
  readonly classes: readonly Class[];
  predict(x: FeatureInput | DataInput, options?: PredictOptions): Class[];
  predictAsync(x: FeatureInput | DataInput, options?: AsyncPredictOptions): Promise<Class[]>;
}

export type Answering<Trained, Class extends Label> = Trained extends { task: 'regression' | 'anomaly' }
  ? Trained
  : Label extends Class
    ? Trained
    : Labelling<Answer<Class>> & Trained;
