import type { Family, Trial } from '../model/family.ts';
import { CLASSES_ONLY, checkOptions } from '../model/spec-check.ts';
import { demand } from '../model/stored.ts';
import type { TrainingSet } from '../model/training-set.ts';
import type { Net } from './net.ts';
import type { FilledNetSpec, NetSpec } from './spec.ts';
import { fillNetSpec, NET_OPTIONS } from './spec-schema.ts';

const fill = (spec: NetSpec, { matrix, image }: TrainingSet): FilledNetSpec => fillNetSpec(spec, matrix.shape, image);

/** All but the checks of a spec loads on first use, so that other families do not pay for it. */
export const nets: Family<NetSpec, Net> = {
  options: () => ({ task: CLASSES_ONLY, ...NET_OPTIONS }),
  tasks: () => ['classification'],
  check: (model, spec) => checkOptions(model, nets.options(model), spec) as unknown as NetSpec,
  scale: ({ scale = 'robust' }) => scale,
  fill,
  settingsOfRun: async (store) => (await import('./checkpoint.ts')).settingsOfRun(store),
  // Each net already chooses its epoch, and a candidate costs a whole training.
  defaultGrid: () => ({}),
  sharingKey: (spec) => JSON.stringify(spec),
  train: async (spec, set, options) => (await import('./train.ts')).trainNet(fill(spec, set), set, options),

  async tryOut(specs, set, heldOut, options) {
    const { tryNet } = await import('./train.ts');
    const trials: Trial[] = [];
    for (const spec of specs) trials.push(await tryNet(fill(spec, set), set, heldOut.matrix, options));
    return trials;
  },

  async load(given, stored) {
    const spec = fillNetSpec(given, [1, 1]);
    demand(
      Object.keys(spec).every((key) => key in given),
      'its spec is incomplete',
    );
    return (await import('./trained-net.ts')).restoreNet(spec, stored);
  },
};
