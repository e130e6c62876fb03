import type { Formulation } from './formulation.ts';
import { hingeProblem } from './losses.ts';
import type { Cost } from './options.ts';
import { COST, COSTS, costOf, costRemedy, FREE_INTERCEPT } from './options.ts';

/** ½‖w‖² + C Σ max(0, 1 − γᵢ) */
export const svm: Formulation<{ C: Cost }> = {
  model: 'svm',
  task: 'classification',
  penalties: { C: COST },
  settings: { intercept: FREE_INTERCEPT },
  grid: () => ({ C: COSTS }),
  path: ({ C }) => [costOf(C)],
  problem: (spec, rows) => hingeProblem(spec, rows, costOf(spec.C)),
  remedies: ({ C }) => [costRemedy(C)],
  stochastic: ({ C }) => ({ C: costOf(C), lambda1: 0, lambda2: 0 }),
};
