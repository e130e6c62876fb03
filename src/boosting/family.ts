import * as z from 'zod/mini';
import { restoreCore } from '../model/base-model.ts';
import type { Family } from '../model/family.ts';
import {
  CLASSES_ONLY,
  CLASSIFIER_OPTIONS,
  checkOptions,
  count,
  MULTICLASS,
  numeric,
  positive,
  SCALE,
  wholeUpTo,
  withDefaults,
} from '../model/spec-check.ts';
import type { OptionTable } from '../model/spec-option.ts';
import { demand } from '../model/stored.ts';
import type { BoostedModel } from './boosted-model.ts';
import { restoreEnsemble } from './parameters.ts';
import type { BoostingSpec, FilledBoostingSpec } from './spec.ts';
import { TrainedEnsemble } from './trained-ensemble.ts';

const OPTIONS: OptionTable = {
  rounds: count(100_000, 'the most trees that boosting grows for each two-class problem', 200),
  depth: count(16, "the depth of boosting's trees; 1 gives stumps", 1),
  ...CLASSIFIER_OPTIONS,
  multiclass: MULTICLASS,
  scale: SCALE,
};

const ARC_GV_OPTIONS: OptionTable = {
  ...OPTIONS,
  signed: { schema: z.boolean('true or false'), help: 'let arc-gv heed a negative minimum margin too' },
};

const MDBOOST_OPTIONS: OptionTable = {
  ...OPTIONS,
  rounds: { ...OPTIONS.rounds, schema: wholeUpTo(2000) },
  D: numeric(
    positive().check(z.lte(1e6, 'at most a million')),
    "MDBoost's total weight of trees; a greater one narrows the margins more",
    6,
  ),
};

const optionsOf = (model: string): OptionTable =>
  ({ 'arc-gv': ARC_GV_OPTIONS, mdboost: MDBOOST_OPTIONS })[model] ?? OPTIONS;

const fill = (spec: BoostingSpec): FilledBoostingSpec => ({
  model: spec.model,
  ...withDefaults<Omit<FilledBoostingSpec, 'model'>>(optionsOf(spec.model), spec),
});

export const boosting: Family<BoostingSpec, BoostedModel> = {
  options: (model) => ({ task: CLASSES_ONLY, ...optionsOf(model) }),
  tasks: () => ['classification'],
  check: (model, spec) => checkOptions(model, boosting.options(model), spec) as unknown as BoostingSpec,
  scale: (spec) => fill(spec).scale,
  fill,
  defaultGrid: ({ model }) => ({
    depth: [1, 2, 4],
    ...(model === 'mdboost' ? { D: [2, 4, 8, 16, 32] } : { rounds: [25, 50, 100, 200, 400] }),
  }),
  // MDBoost weighs all its trees again in each round, so a shorter run is not the start of a longer one.
  sharingKey: ({ rounds, ...shared }) => JSON.stringify([shared, shared.model === 'mdboost' && rounds]),
  train: async (spec, set, options) => (await import('./train.ts')).trainEnsemble(fill(spec), set, options),
  tryOut: async (specs, set, heldOut, options) =>
    (await import('./train.ts')).tryEnsembles(specs.map(fill), set, heldOut.matrix, options),

  load(given, stored) {
    demand(
      Object.keys(fill(given)).every((key) => key in given),
      'its spec is incomplete',
    );
    const core = restoreCore(stored, fill(given));
    return new TrainedEnsemble(core, restoreEnsemble(stored, core));
  },
};
