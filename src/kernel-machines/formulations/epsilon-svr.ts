import type { Formulation } from './formulation.ts';
import { tubeProblem } from './losses.ts';
import { COSTS, EPSILON, FINITE_COST, FREE_INTERCEPT } from './options.ts';

/** ½‖w‖² + C Σ max(0, |rᵢ| − ε), for the residuals rᵢ */
export const epsilonSvr: Formulation<Record<'C' | 'epsilon', number>> = {
  model: 'svm',
  task: 'regression',
  penalties: { C: FINITE_COST, epsilon: EPSILON },
  settings: { intercept: FREE_INTERCEPT },
  grid: () => ({ C: COSTS }),
  path: ({ epsilon, C }) => [epsilon, C],
  problem: (spec, rows) => tubeProblem(spec, rows, spec.C, spec.epsilon),
  remedies: () => ['lower `C`', 'raise `epsilon`'],
};
