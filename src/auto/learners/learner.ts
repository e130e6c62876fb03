import type { Split } from '../../data/splits/splitter.ts';
import type { TrainOptions } from '../../model/options.ts';
import type { Labelled } from '../../model/targets.ts';
import type { TrainingSet } from '../../model/training-set.ts';
import type { Fitted } from '../members/all.ts';
import type { ChosenMember } from '../spec.ts';

/** What members learn from. */
export interface Lesson {
  /** Its weights have a mean of 1, and a regression's values are standardised. */
  set: TrainingSet<Labelled>;
  seed: number;
  options: TrainOptions;
}

export type OnShare = (share: number) => void;

export interface Finished {
  fitted: Fitted;
  /** What `spec.chosen` says of it, beside its kind and weight. */
  details?: Omit<ChosenMember, 'kind' | 'weight'>;
  warnings?: string[];
}

/** A member in training. */
export interface Learner {
  /** For each split, makes every choice from its training rows and gives the outputs of its test rows. */
  tryOn(splits: readonly Split[], onShare: OnShare): Promise<Float64Array[]>;
  /** Fits all the rows, with the mean of those choices. */
  finish(onShare: OnShare): Promise<Finished>;
}
