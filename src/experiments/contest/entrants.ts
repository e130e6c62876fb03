import { GAMMA_FACTORS } from '../../kernel-machines/defaults.ts';
import { LDM_DEFAULTS, LDM_GRID, LINEAR_LDM_GRID } from '../../kernel-machines/formulations/ldm.ts';
import { ODM_DEFAULTS, ODM_GRID } from '../../kernel-machines/formulations/odm.ts';
import { COSTS } from '../../kernel-machines/formulations/options.ts';
import type { Entrant } from './task.ts';

// The defaults are spelled out, so that a journal from other defaults is not taken for these.
const UNTUNED = { svm: { C: 1 }, ldm: LDM_DEFAULTS, odm: ODM_DEFAULTS };
const GRIDS = { svm: { C: COSTS }, ldm: LDM_GRID, odm: ODM_GRID };

type Machine = keyof typeof UNTUNED;

/** What `train` gives. */
export const untuned = (model: Machine, kernel: 'linear' | 'rbf'): Entrant => ({ model, kernel, ...UNTUNED[model] });

/** What `tune` searches. */
export const tuned = (model: Machine, kernel: 'linear' | 'rbf'): Entrant => ({
  model,
  kernel,
  ...(model === 'ldm' && kernel === 'linear' ? LINEAR_LDM_GRID : GRIDS[model]),
  ...(kernel === 'rbf' && { gammaFactor: GAMMA_FACTORS }),
});
