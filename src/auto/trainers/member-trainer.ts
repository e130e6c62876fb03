import type { Split } from '../../data/splits/splitter.ts';
import type { TrainOptions } from '../../model/options.ts';
import type { Labelled } from '../../model/targets.ts';
import type { TrainingSet } from '../../model/training-set.ts';
import type { Budget } from '../effort.ts';
import type { Fitted } from '../members/all.ts';
import type { ChosenMember, Effort } from '../spec.ts';

/** What members learn from. */
export interface Lesson {
  /** Its weights have a mean of 1, a regression's values are standardised, and its coded view has text as numbers. */
  set: TrainingSet<Labelled>;
  /** How many outputs a row has. */
  outputs: number;
  /** 1 or −1 for each input column along which the answer must rise or fall. */
  monotone: ReadonlyMap<number, number>;
  /** Features of the matrix that a kernel is not to see. */
  hidden?: readonly number[];
  effort: Effort;
  budget: Budget;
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

/** A member in training. It has one or more styles, which earn their weights apart and end up as one fit. */
export interface MemberTrainer {
  styles: number;
  /** Whether a classifier's outputs are logits already. Else they are margins. */
  givesLogits: boolean;
  /** For a costly trainer: the outputs of a cheap fit. It goes on only if those help the others. */
  audition?(splits: readonly Split[]): Promise<Float64Array>;
  /** For each of those styles, the outputs of the splits' test rows. Every choice is made without them, but for when to stop. */
  tryOn(splits: readonly Split[], styles: readonly number[], onShare: OnShare): Promise<Float64Array[]>;
  /** Fits all the rows, with the mean of those choices. `shares` has one for each style, and sums to 1. */
  finish(shares: Float64Array, onShare: OnShare): Promise<Finished>;
}

/** Gives nothing where its kind does not suit the table, or would cost too much. */
export type TrainerMaker = (lesson: Lesson) => MemberTrainer | undefined;
