import * as z from 'zod/mini';
import { sum } from '../../base/vectors.ts';
import type { Formulation } from './formulation.ts';
import { hingeProblem } from './losses.ts';
import { FREE_INTERCEPT, NU, USUAL_CONTAMINATION } from './options.ts';

/** ½‖w‖² − νm·ρ + Σ max(0, ρ − w·φᵢ), scaled as in LIBSVM. Its intercept is −ρ. */
export const oneClassSvm: Formulation<{ nu: number; contamination: number | null }> = {
  model: 'svm',
  task: 'anomaly',
  penalties: { nu: NU },
  settings: { intercept: { ...FREE_INTERCEPT, schema: z.literal('free', 'free, as the one-class SVM has it') } },
  defaults: ({ nu, contamination }) => ({
    nu: () => contamination ?? USUAL_CONTAMINATION,
    // No threshold calls every row an anomaly.
    contamination: () => (nu === 1 ? null : (nu ?? USUAL_CONTAMINATION)),
  }),

  problem(spec, rows) {
    const zeros = new Float64Array(rows.weights.length);
    return { ...hingeProblem(spec, rows, 1), floor: zeros, ceiling: zeros, total: spec.nu * sum(rows.weights) };
  },

  remedies: () => ['raise `nu`'],
};
