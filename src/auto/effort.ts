import type { Effort } from './spec.ts';

/** How much work `auto` spends. All of it is counted in rows and operations, so results do not depend on the clock. */
export interface Budget {
  /** Every member is tried on as many folds as hold out this many rows. */
  trialRows: number;
  /** Those that earn weight there go on until this many are held out. */
  heldOutRows: number;
  /** A member with a smaller share of the blend is dropped. */
  leastShare: number;
  /** The trees' learning rate on a table of ordinary size. */
  learningRate: number;
  /** About how many cells one forest may pass over, in all its rounds. */
  treeCells: number;
  /** About the most that one forest may take in a file. */
  forestBytes: number;
  /** The trees try combinations of up to so many columns of numbers, and so many pairs of categories. */
  combinedNumbers: number;
  pairs: number;
  /** The most rows that a kernel's metric is learnt from, and the most landmarks. */
  metricRows: number;
  landmarks: number;
}

export const BUDGETS: Record<Effort, Budget> = {
  quick: {
    trialRows: 1000,
    heldOutRows: 1000,
    leastShare: 0.05,
    learningRate: 0.1,
    treeCells: 2e9,
    forestBytes: 5e5,
    combinedNumbers: 7,
    pairs: 10,
    metricRows: 500,
    landmarks: 400,
  },
  normal: {
    trialRows: 1400,
    heldOutRows: 2600,
    leastShare: 0.08,
    learningRate: 0.035,
    treeCells: 1e10,
    forestBytes: 1.2e6,
    combinedNumbers: 10,
    pairs: 21,
    metricRows: 1500,
    landmarks: 1200,
  },
  best: {
    trialRows: 20_000,
    heldOutRows: 100_000,
    leastShare: 0.02,
    learningRate: 0.015,
    treeCells: 1e11,
    forestBytes: 5e6,
    combinedNumbers: 14,
    pairs: 36,
    metricRows: 2500,
    landmarks: 3000,
  },
};
