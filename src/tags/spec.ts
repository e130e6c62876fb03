import type { AutoSpec } from '../auto/spec.ts';
import type { FeatureInput } from '../data/features.ts';
import type { DataInput } from '../data/input.ts';
import type { MachineSpec } from '../kernel-machines/spec.ts';
import type { AsyncPredictOptions, Model, PredictOptions } from '../model/model.ts';

type ForTags<Spec> = Spec extends unknown ? Omit<Spec, 'task' | 'classWeight' | 'multiclass' | 'transform'> : never;

/** For a label that is a list of tags: `auto`, or a kernel machine with the linear kernel. */
export type TagsSpec = ForTags<AutoSpec | MachineSpec> & { task?: 'tags' };

export type FilledTagsSpec = TagsSpec & { model: string; task: 'tags' };

/** A model that gives each row any number of its `classes`. A tag's score is positive where the row gets it. */
export type Tagger = {
  readonly task: 'tags';
  readonly classes: readonly string[];
  predict(x: FeatureInput | DataInput, options?: PredictOptions): string[][];
  predictAsync(x: FeatureInput | DataInput, options?: AsyncPredictOptions): Promise<string[][]>;
  scores(x: FeatureInput | DataInput, options?: PredictOptions): number[][];
} & Model<FilledTagsSpec>;
