import { totalVariance } from '../data/matrix.ts';
import { restoreCore } from '../model/base-model.ts';
import type { Family } from '../model/family.ts';
import { demand } from '../model/stored.ts';
import type { TrainingSet } from '../model/training-set.ts';
import type { KernelMachine } from './kernel-machine.ts';
import { kernelOf } from './kernels/of-spec.ts';
import { restoreParameters } from './parameters.ts';
import type { FilledMachineSpec, LdmSpec, SvmSpec } from './spec.ts';
import { checkMachineSpec, fillMachineSpec, hasGamma, type MachineName, optionsOf, scaleOf } from './spec-schema.ts';
import { trainMachine, tryMachines } from './train.ts';
import { TrainedMachine } from './trained-machine.ts';

type MachineSpec = SvmSpec | LdmSpec;

function defaultGamma({ matrix, weights }: TrainingSet): number {
  const gamma = 1 / totalVariance(matrix, weights);
  return gamma > 0 && Number.isFinite(gamma) ? gamma : 1;
}

const fill = (spec: MachineSpec, set: TrainingSet): FilledMachineSpec =>
  fillMachineSpec(spec, set.weights.length, () => defaultGamma(set));

/** Powers of 4 throughout, so that many of LDM's points share a λ₁, and with it a factorisation. */
function defaultGrid(spec: MachineSpec, set: TrainingSet): Record<string, number[]> {
  const gamma = hasGamma(spec.kernel ?? 'rbf') && spec.gamma === undefined ? defaultGamma(set) : undefined;
  const ldm = spec.model === 'svm' ? undefined : spec;
  return {
    C: [1 / 16, 1 / 4, 1, 4, 16, 64, 256],
    ...(gamma && { gamma: [1 / 64, 1 / 16, 1 / 4, 1, 4].map((factor) => factor * gamma) }),
    ...(ldm && ldm.lambda1 === undefined && { varianceWeight: [1, 1 / 4, 1 / 16] }),
    ...(ldm && ldm.lambda2 === undefined && { meanWeight: [1 / 4] }),
  };
}

export const kernelMachines: Family<MachineSpec, KernelMachine> = {
  options: (model) => optionsOf(model as MachineName),
  check: (model, spec) => checkMachineSpec(model as MachineName, spec),
  scale: scaleOf,
  fill,
  defaultGrid,
  train: (spec, set, options) => trainMachine(fill(spec, set), set, options),
  tryOut: (specs, set, heldOut, options) =>
    tryMachines(
      specs.map((spec) => fill(spec, set)),
      set,
      heldOut,
      options,
    ),

  sharingKey(spec) {
    const { C, varianceWeight, meanWeight, lambda1, lambda2, ...shared } = spec as LdmSpec;
    return JSON.stringify(shared);
  },

  load(given, stored, options) {
    const spec = fillMachineSpec(given, 0, () => Number.NaN);
    demand(
      Object.keys(spec).every((key) => key in given),
      'its spec is incomplete',
    );
    const core = restoreCore(stored, spec);
    return new TrainedMachine(core, restoreParameters(stored, core), kernelOf(spec, options.kernel));
  },
};
