import { restoreCore } from '../model/base-model.ts';
import type { Family } from '../model/family.ts';
import { demand } from '../model/stored.ts';
import { isLinear } from './decision.ts';
import { defaultGrid, fill, fillMachineSpec, scaleOf, UNKNOWN_DATA } from './defaults.ts';
import type { KernelMachine } from './kernel-machine.ts';
import { checkFingerprint } from './kernels/fingerprint.ts';
import { kernelOf } from './kernels/of-spec.ts';
import { restoreParameters } from './parameters.ts';
import type { LdmSpec, MachineSpec, OdmSpec } from './spec.ts';
import { checkMachineSpec, type MachineName, optionsOf } from './spec-schema.ts';
import { trainMachine, tryMachines } from './train.ts';
import { TrainedMachine } from './trained-machine.ts';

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
    const { C, varianceWeight, meanWeight, lambda1, lambda2, lambda, mu, theta, ...shared } = spec as Omit<
      LdmSpec,
      'model'
    > &
      Omit<OdmSpec, 'model'>;
    return JSON.stringify(shared);
  },

  load(given, stored, options) {
    const spec = fillMachineSpec(given, UNKNOWN_DATA);
    demand(
      Object.keys(spec).every((key) => key in given),
      'its spec is incomplete',
    );
    const core = restoreCore(stored, spec);
    const parameters = restoreParameters(stored, core);
    const { decision } = parameters;
    const kernel = kernelOf(spec, options.kernel);
    if (kernel.kind === 'custom' && !isLinear(decision) && decision.basis) {
      checkFingerprint((stored.head.parameters as Record<string, unknown>).kernelValues, kernel.value, decision.basis);
    }
    return new TrainedMachine(core, parameters, kernel);
  },
};
