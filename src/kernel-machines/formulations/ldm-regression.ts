import type { Formulation } from './formulation.ts';
import { LDM_GRID, VARIANCE_WEIGHT } from './ldm.ts';
import { tubeProblem } from './losses.ts';
import { COSTS, EPSILON, FINITE_COST, PENALIZED_INTERCEPT } from './options.ts';

/** ½‖w‖² + C Σ (max(0, |rᵢ| − ε) + 2a·rᵢ²), for the residuals rᵢ and the variance weight a */
export const ldmRegression: Formulation<Record<'C' | 'epsilon' | 'varianceWeight', number>> = {
  model: 'ldm',
  task: 'regression',
  penalties: { C: FINITE_COST, epsilon: EPSILON, varianceWeight: VARIANCE_WEIGHT },
  settings: { intercept: PENALIZED_INTERCEPT },
  grid: () => ({ C: COSTS, varianceWeight: LDM_GRID.varianceWeight }),
  path: ({ C, epsilon, varianceWeight }) => [C * varianceWeight, epsilon, C],

  problem(spec, rows) {
    const strength = 4 * spec.varianceWeight * spec.C;
    const variance = strength > 0 ? { strength, centre: rows.targets } : undefined;
    return { ...tubeProblem(spec, rows, spec.C, spec.epsilon), variance };
  },

  remedies: () => ['lower `C`', 'lower `varianceWeight`'],
};
