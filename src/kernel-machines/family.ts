import { restoreCore } from '../model/base-model.ts';
import type { Family } from '../model/family.ts';
import { demand } from '../model/stored.ts';
import type { Targets } from '../model/targets.ts';
import { UNKNOWN_DATA } from './data-facts.ts';
import { isLinear } from './decision.ts';
import { defaultGrid, fill, fillMachineSpec, scaleOf } from './defaults.ts';
import { formulationOf } from './formulations/all.ts';
import { checkFingerprint } from './gram/fingerprint.ts';
import { kernelOf } from './gram/of-spec.ts';
import type { KernelMachine } from './kernel-machine.ts';
import { restoreParameters } from './parameters.ts';
import type { MachineSpec } from './spec.ts';
import { checkMachineSpec, optionsOf, tasksOf } from './spec-check.ts';
import { TrainedMachine } from './trained-machine.ts';

export const kernelMachines: Family<MachineSpec, KernelMachine, Targets> = {
  options: optionsOf,
  tasks: tasksOf,
  check: checkMachineSpec,
  scale: scaleOf,
  fill,
  defaultGrid,
  // A page that only predicts does not load the solvers.
  train: async (spec, set, options) => (await import('./train.ts')).trainMachine(fill(spec, set), set, options),
  tryOut: async (specs, set, heldOut, options) =>
    (await import('./train.ts')).tryMachines(
      specs.map((spec) => fill(spec, set)),
      set,
      heldOut.matrix,
      options,
    ),

  sharingKey(spec) {
    const { penalties } = formulationOf(spec);
    return JSON.stringify(Object.entries(spec).filter(([key]) => !(key in penalties)));
  },

  load(given, stored, options) {
    const spec = fillMachineSpec(given, given.task ?? 'classification', UNKNOWN_DATA);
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
