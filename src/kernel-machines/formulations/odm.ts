import { sum } from '../../base/vectors.ts';
import { belowOne, nonNegative, numeric, positive } from '../../model/spec-check.ts';
import type { SpecOption } from '../../model/spec-option.ts';
import type { Formulation } from './formulation.ts';
import { bandProblem } from './losses.ts';
import { COSTS, PENALIZED_INTERCEPT, times } from './options.ts';

export const ODM_DEFAULTS = { lambdaPerRow: 1 / 2, mu: 0.5, theta: 0.6 };
export const ODM_GRID = { lambdaPerRow: times(1 / 2, COSTS), theta: [0.6, 0], mu: [0.5] };

export const LAMBDA: SpecOption = numeric(
  positive(),
  "what straying from ODM's band costs",
  'in proportion to the rows',
);

/** ½‖w‖² + (c/2) Σ (max(0, 1 − θ − γᵢ)² + μ·max(0, γᵢ − 1 − θ)²), where c = λ / (m (1 − θ)²) */
export const odm: Formulation<Record<'lambda' | 'mu' | 'theta', number>> = {
  model: 'odm',
  task: 'classification',
  penalties: {
    lambda: LAMBDA,
    mu: numeric(nonNegative(), 'the cost of a margin above the band, relative to one below', ODM_DEFAULTS.mu),
    theta: numeric(belowOne('a number from 0 up to, but not including, 1'), "ODM's band is 1 ± θ", ODM_DEFAULTS.theta),
  },
  settings: { intercept: PENALIZED_INTERCEPT },
  defaults: (_, data) => ({ lambda: () => ODM_DEFAULTS.lambdaPerRow * data.weight() }),
  grid: (_, data) => ({ lambda: times(data.weight(), ODM_GRID.lambdaPerRow), theta: ODM_GRID.theta, mu: ODM_GRID.mu }),
  path: ({ theta, mu, lambda }) => [theta, mu, lambda],

  problem(spec, rows) {
    const { lambda, mu, theta } = spec;
    return bandProblem(spec, rows, lambda / (sum(rows.weights) * (1 - theta) ** 2), theta, mu);
  },

  remedies: () => ['lower `lambda`'],
};
