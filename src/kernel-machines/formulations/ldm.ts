import { scaled, sum } from '../../base/vectors.ts';
import { nonNegative, numeric } from '../../model/spec-check.ts';
import type { SpecOption } from '../../model/spec-option.ts';
import type { HingePenalties } from '../solver/averaged-sgd.ts';
import type { Formulation } from './formulation.ts';
import { hingeProblem } from './losses.ts';
import type { Cost } from './options.ts';
import { COST, COSTS, costOf, costRemedy, PENALIZED_INTERCEPT } from './options.ts';

type Own = { C: Cost } & Partial<Record<'varianceWeight' | 'meanWeight' | 'lambda1' | 'lambda2', number>>;

export const LDM_DEFAULTS = { C: 2, varianceWeight: 1 / 8, meanWeight: 1 / 2 };
export const LDM_GRID = { C: COSTS, varianceWeight: [1 / 8, 2], meanWeight: [1 / 2] };
/** A line often cannot make the margins alike, so a linear LDM also tries to be nearly an SVM. */
export const LINEAR_LDM_GRID = { C: COSTS, varianceWeight: [1 / 8, 2, 1 / 128], meanWeight: [1 / 2, 1 / 32] };

export const VARIANCE_WEIGHT: SpecOption = numeric(
  nonNegative(),
  'how hard LDM pulls the margins, or the residuals, together',
  LDM_DEFAULTS.varianceWeight,
);

function penaltiesOf(spec: Own, totalWeight: number): HingePenalties {
  const unit = (spec.C === 'inf' ? 1 : spec.C) * totalWeight;
  const { varianceWeight = 0, meanWeight = 0, lambda1 = varianceWeight * unit, lambda2 = meanWeight * unit } = spec;
  return { C: costOf(spec.C), lambda1, lambda2 };
}

/** ½‖w‖² + 2λ₁·(the margins' variance) − λ₂·(their mean) + C Σ max(0, 1 − γᵢ) */
export const ldm: Formulation<Own> = {
  model: 'ldm',
  task: 'classification',
  penalties: {
    C: { ...COST, default: LDM_DEFAULTS.C },
    varianceWeight: VARIANCE_WEIGHT,
    lambda1: numeric(nonNegative(), "the paper's λ₁, in place of `varianceWeight`"),
    meanWeight: numeric(nonNegative(), 'how hard LDM pushes the mean margin up', LDM_DEFAULTS.meanWeight),
    lambda2: numeric(nonNegative(), "the paper's λ₂, in place of `meanWeight`"),
  },
  settings: { intercept: PENALIZED_INTERCEPT },
  defaults: ({ lambda1, lambda2 }) => ({
    varianceWeight: () => (lambda1 === undefined ? LDM_DEFAULTS.varianceWeight : undefined),
    meanWeight: () => (lambda2 === undefined ? LDM_DEFAULTS.meanWeight : undefined),
  }),

  grid({ kernel, lambda1, lambda2 }) {
    const { C, varianceWeight, meanWeight } = kernel === 'linear' ? LINEAR_LDM_GRID : LDM_GRID;
    return { C, ...(lambda1 === undefined && { varianceWeight }), ...(lambda2 === undefined && { meanWeight }) };
  },

  path(spec, totalWeight) {
    const { C, lambda1, lambda2 } = penaltiesOf(spec, totalWeight);
    return [lambda1, C, lambda2];
  },

  problem(spec, rows) {
    const { targets, weights } = rows;
    const totalWeight = sum(weights);
    const { C, lambda1, lambda2 } = penaltiesOf(spec, totalWeight);
    const problem = hingeProblem(spec, rows, C);
    if (lambda1 > 0) problem.variance = { strength: (4 * lambda1) / totalWeight, signs: targets };
    if (lambda2 > 0) {
      problem.pull = scaled(weights, lambda2 / totalWeight);
      for (let i = 0; i < targets.length; i++) problem.pull[i] *= targets[i];
    }
    return problem;
  },

  remedies: ({ C }) => [costRemedy(C), 'lower `varianceWeight`'],
  stochastic: penaltiesOf,
};
