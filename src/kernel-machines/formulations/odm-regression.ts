import { sum } from '../../base/vectors.ts';
import type { Formulation } from './formulation.ts';
import { bandProblem } from './losses.ts';
import { LAMBDA } from './odm.ts';
import { COSTS, EPSILON, PENALIZED_INTERCEPT, times } from './options.ts';

/** At a residual of a quarter of the label's deviation beyond the tube, the loss is then as steep as ε-SVR's at C = 1. */
const LAMBDA_PER_ROW = 4;

/** ½‖w‖² + λ/(2m) Σ max(0, |rᵢ| − ε)², which at ε = 0 is kernel ridge regression */
export const odmRegression: Formulation<Record<'lambda' | 'epsilon', number>> = {
  model: 'odm',
  task: 'regression',
  penalties: { lambda: LAMBDA, epsilon: EPSILON },
  settings: { intercept: PENALIZED_INTERCEPT },
  defaults: (_, data) => ({ lambda: () => LAMBDA_PER_ROW * data.weight() }),
  grid: (_, data) => ({ lambda: times(LAMBDA_PER_ROW * data.weight(), COSTS) }),
  path: ({ epsilon, lambda }) => [epsilon, lambda],
  problem: (spec, rows) => bandProblem(spec, rows, spec.lambda / sum(rows.weights), spec.epsilon),
  remedies: () => ['lower `lambda`'],
};
