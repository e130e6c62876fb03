import type { Precision } from '../../compute/job.ts';
import type { FilledMachineSpec } from '../spec.ts';
import { DIRECT_MAX_ROWS } from './methods.ts';

/** What is known of a training set and its specs before any work is done. */
export interface TrainingFacts extends Pick<FilledMachineSpec, 'solver' | 'kernel' | 'tol' | 'landmarks'> {
  /** How many specs are tried. More than one make a grid, of which only the scores matter. */
  specs: number;
  rows: number;
  /** How many lists of rows, such as classes, the problems are made from. */
  groups: number;
  /** The most rows of any one problem. */
  largestProblem: number;
  valuesPerRow: number;
  /** Whether every problem has a finite cost, and no width to search for. */
  areSoft: boolean;
}

export interface TrainingPlan {
  /** What the solver works on. Streamed landmarks' features are worked out whenever they are needed. */
  form: 'kernel-matrix' | 'linear-rows' | 'landmarks' | 'streamed-landmarks' | 'stochastic';
  /** Of the kernel values that are tried first. */
  precision: Precision;
}

/** Below this many rows, double precision costs too little to avoid. */
const SINGLE_FROM_ROWS = 1000;
/** From this many rows a landmark on, or this many features in all, they are not stored. */
const [STREAMED_FROM, MOST_STORED_FEATURES] = [20, 2 ** 27];

function formOf(facts: TrainingFacts): TrainingPlan['form'] {
  const { solver, kernel, rows, groups, landmarks = 0 } = facts;
  if (solver === 'asgd') return 'stochastic';
  if (solver === 'nystrom') {
    const count = Math.min(landmarks, rows);
    const isTall = (2 * rows) / Math.max(2, groups) > STREAMED_FROM * Math.max(500, count);
    return facts.areSoft && (isTall || rows * count > MOST_STORED_FEATURES) ? 'streamed-landmarks' : 'landmarks';
  }
  // With few rows and more columns, the kernel matrix is the smaller thing to work on.
  const isWide = facts.largestProblem <= Math.min(DIRECT_MAX_ROWS, facts.valuesPerRow);
  return kernel === 'linear' && solver !== 'qp' && !isWide ? 'linear-rows' : 'kernel-matrix';
}

export function planTraining(facts: TrainingFacts): TrainingPlan {
  const { solver, kernel, tol, rows, specs } = facts;
  const form = formOf(facts);
  // A root or a tanh loses digits near 0, so those kernels always get double precision.
  const isSmooth = ['rbf', 'laplacian', 'poly'].includes(kernel);
  const mayRound = form === 'kernel-matrix' && isSmooth && solver !== 'qp' && tol >= 1e-6;
  return { form, precision: mayRound && (rows > SINGLE_FROM_ROWS || specs > 1) ? 'f32' : 'f64' };
}
