import * as z from 'zod/mini';
import { KERNEL } from '../common-options.ts';
import type { Formulation } from './formulation.ts';
import { LAMBDA, odm } from './odm.ts';
import { FREE_INTERCEPT } from './options.ts';

/** The kernel's width, in mean distances between rows. */
const WIDTH = 0.3;
/** A closer fit finds more on clean rows, but also learns any anomalies among them. */
const LAMBDA_PER_ROW = 1 / 32;

/** ODM with every row in the positive class. It pulls the scores of normal rows to 1, and they fall away from them. */
export const oneClassOdm: Formulation<Record<'lambda' | 'mu' | 'theta', number>> = {
  model: 'odm',
  task: 'anomaly',
  penalties: { lambda: LAMBDA, mu: { ...odm.penalties.mu, default: 1 }, theta: { ...odm.penalties.theta, default: 0 } },
  settings: {
    // A constant alone would put every score at 1.
    intercept: { ...FREE_INTERCEPT, schema: z.literal('none', 'none, as the one-class ODM has it'), default: 'none' },
    kernel: { ...KERNEL, default: 'exponential' },
  },
  defaults: ({ kernel }, data) => ({
    lambda: () => LAMBDA_PER_ROW * data.weight(),
    ...(kernel === 'exponential' && { gamma: () => 1 / (WIDTH * data.meanDistance()) }),
  }),
  problem: odm.problem,
  remedies: odm.remedies,
};
