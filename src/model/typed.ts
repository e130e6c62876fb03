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

/** The type of the records that some data is or has, where their keys are known. */
export type RecordOf<Data> = (Data extends { readonly x: infer Rows } ? Rows : Data) extends readonly (infer Row)[]
  ? Row extends ArrayLike<unknown>
    ? never
    : string extends keyof Row
      ? never
      : Row
  : never;

type Keys<Row> = { readonly [Key in KeysOf<Row>]?: unknown };

/** What a model of such records predicts on. A key that they lack is then a mistake that the compiler finds. */
export type RowsLike<Row> = [Row] extends [never]
  ? FeatureInput | DataInput
  : readonly Keys<Row>[] | readonly ArrayLike<number>[] | Exclude<FeatureInput, readonly unknown[]> | DataInput;

/** A model's methods that take rows, and what `predict` gives for each. */
export interface Predicting<Rows, Value> {
  predict(x: Rows, options?: PredictOptions): Value[];
  predictAsync(x: Rows, options?: AsyncPredictOptions): Promise<Value[]>;
  probabilities(x: Rows, options?: PredictOptions): number[][];
  scores<Score extends number | number[] = number>(x: Rows, options?: PredictOptions): Score[];
}

/** A model that answers with the type of its labels, and knows the keys of its records. */
export type Answering<Trained, Class extends Label, Row = never> = Trained extends { task: 'regression' | 'anomaly' }
  ? Keyed<Trained, Row, Trained extends { task: 'regression' } ? number : 'anomaly' | 'normal'>
  : Label extends Class
    ? Keyed<Trained, Row, Label>
    : { readonly classes: readonly Answer<Class>[] } & Predicting<RowsLike<Row>, Answer<Class>> &
        Keyed<Trained, Row, Answer<Class>>;

type Keyed<Trained, Row, Value> = [Row] extends [never]
  ? Trained
  : Predicting<RowsLike<Row>, Value> & Omit<Trained, keyof Predicting<unknown, unknown>>;
