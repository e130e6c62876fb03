import { sum } from '../../base/vectors.ts';
import type { Formulation } from './formulation.ts';
import { tubeProblem } from './losses.ts';
import { COSTS, FINITE_COST, FREE_INTERCEPT, NU } from './options.ts';

/** ½‖w‖² + C·(νm·ε + Σ max(0, |rᵢ| − ε)), over the tube's half-width ε too */
export const nuSvr: Formulation<Record<'C' | 'nu', number>> = {
  model: 'svm',
  task: 'regression',
  selectedBy: 'nu',
  penalties: { C: FINITE_COST, nu: NU },
  settings: { intercept: FREE_INTERCEPT },
  grid: () => ({ C: COSTS }),

  problem(spec, rows) {
    const value = spec.C * spec.nu * sum(rows.weights);
    return { ...tubeProblem(spec, rows, spec.C, 0), absoluteTotal: { value, frees: 'tube' } };
  },

  remedies: () => ['lower `C`'],
};
