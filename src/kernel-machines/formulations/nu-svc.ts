import { dot, sum } from '../../base/vectors.ts';
import type { Formulation } from './formulation.ts';
import { hingeProblem } from './losses.ts';
import { FREE_INTERCEPT, NU } from './options.ts';

/** ½‖w‖² − νm·ρ + Σ max(0, ρ − γᵢ), over the margin ρ too. As in LIBSVM, the solution is then divided by ρ. */
export const nuSvc: Formulation<{ nu: number }> = {
  model: 'svm',
  task: 'classification',
  selectedBy: 'nu',
  penalties: { nu: NU },
  settings: { intercept: FREE_INTERCEPT },

  // With a free intercept each side supplies half of Σ|aᵢ| = νm, and no row more than its weight.
  refusal({ nu, intercept }, { targets, weights }) {
    const most = 1 - Math.abs(dot(targets, weights)) / sum(weights);
    if (intercept !== 'free' || nu <= most * (1 + 1e-12)) return undefined;
    return `\`nu\` can be at most ${Number(most.toPrecision(3))}, twice the smaller side's share of the rows, but it is ${nu}.`;
  },

  problem(spec, rows) {
    const zeros = new Float64Array(rows.weights.length);
    const absoluteTotal = { value: spec.nu * sum(rows.weights), frees: 'margin' as const };
    return { ...hingeProblem(spec, rows, 1), floor: zeros, ceiling: zeros, absoluteTotal };
  },

  remedies: () => ['raise `nu`'],
};
