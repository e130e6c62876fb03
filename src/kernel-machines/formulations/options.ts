import * as z from 'zod/mini';
import { choice, nonNegative, numeric, positive } from '../../model/spec-check.ts';
import type { SpecOption } from '../../model/spec-option.ts';

// Options that several formulations take. docs/results/kernel-machines.md says how the defaults and the grids were chosen.

const PENALTY = 'a positive number, or inf for the hard margin';
const SHARE_OF_ROWS = 'a number above 0, and at most 1';

export type Cost = number | 'inf';

export const COST: SpecOption = {
  ...numeric(
    z.union([positive(PENALTY), z.literal('inf')], PENALTY),
    'the cost of a margin below 1, or of an error beyond the tube; inf for the hard margin',
    1,
  ),
  otherwise: '1, but 2 for an ldm that classifies',
};
export const FINITE_COST: SpecOption = {
  ...COST,
  schema: positive('a positive number (a regression has no hard margin)'),
};
export const EPSILON: SpecOption = numeric(
  nonNegative(),
  "the half-width of a regression's tube, on the scaled label",
  0.1,
);
export const NU: SpecOption = numeric(
  positive(SHARE_OF_ROWS).check(z.lte(1, SHARE_OF_ROWS)),
  'the least share of support vectors, and the most of margin errors: ν-SVC, ν-SVR or the one-class SVM',
);

export const FREE_INTERCEPT: SpecOption = {
  ...choice(['free', 'penalized', 'none']),
  default: 'free',
  otherwise: 'free for svm, else penalized',
};
export const PENALIZED_INTERCEPT: SpecOption = {
  ...FREE_INTERCEPT,
  schema: z.enum(['penalized', 'none'], 'penalized or none (only an SVM has a free intercept)'),
  default: 'penalized',
};

/** Powers of 4, so that many of LDM's points share a λ₁, and with it a factorisation. */
export const COSTS: number[] = [1 / 16, 1 / 4, 1, 4, 16, 64, 256];

export const costOf = (C: Cost): number => (C === 'inf' ? Number.POSITIVE_INFINITY : C);
export const costRemedy = (C: Cost): string => (C === 'inf' ? 'use a finite `C`' : 'lower `C`');
export const times = (unit: number, factors: readonly number[]): number[] => factors.map((factor) => factor * unit);

export const USUAL_CONTAMINATION = 0.05;
