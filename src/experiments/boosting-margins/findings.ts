import type { TunedFindings } from './tuned.ts';

export const ALGORITHMS = ['adaboost', 'arc-gv'] as const;
export type Algorithm = (typeof ALGORITHMS)[number];

export const BOUNDS = ['schapire', 'breiman', 'equilibrium', 'gaoZhou'] as const;
export type BoundName = (typeof BOUNDS)[number];

export const FIGURES = ['trainError', 'testError', 'min', 'mean', 'median', 'variance'] as const;
export type Figure = (typeof FIGURES)[number];

/** The errors, and the statistics of the training margins, after some rounds. */
export type RoundFigures = Record<'round' | Figure, number>;

/** A distribution is kept as its quantiles at 0, 1/50, …, 1. */
export const QUANTILE_STEPS = 50;

/** Ten for each factor of ten, and the last. */
export function checkpoints(rounds: number): number[] {
  const count = Math.ceil(10 * Math.log10(rounds));
  const spaced = Array.from({ length: count }, (_, step) => Math.round(10 ** (step / 10)));
  return [...new Set([...spaced.filter((round) => round < 0.9 * rounds), rounds])];
}

/** One algorithm on one set: means over the splits. */
export interface AlgorithmFindings {
  curve: RoundFigures[];
  /** The end of `curve`. */
  last: RoundFigures;
  quantiles: number[];
  /** The mean over the `splits` on which the theorem's conditions hold, and the least. */
  bounds: Record<BoundName, { mean: number; least: number; splits: number } | null>;
  /** On how many splits it ended before its last round. */
  endedEarly: number;
}

export interface SetFindings {
  name: string;
  trainingRows: number;
  splits: number;
  /** On how many of them arc-gv differs from AdaBoost. */
  differing: number;
  /** AdaBoost at its first checkpoint without a training error, and at the end, over the splits that have one before it. */
  afterZero: { splits: number; round: number; testError: number; lastTestError: number } | null;
  algorithms: Record<Algorithm, AlgorithmFindings>;
}

export interface LearnerFindings {
  depth: number;
  /** Whether arc-gv's ϱ may be negative. */
  signed: boolean;
  /** Such as "stumps". */
  learner: string;
  sets: SetFindings[];
}

export interface BoostingFindings {
  learners: LearnerFindings[];
  /** Absent where the test rows were given, and from results of marginkit 0.2 and before. */
  tuned?: TunedFindings;
}
