import { restoreCore } from '../model/base-model.ts';
import type { Family } from '../model/family.ts';
import { demand } from '../model/stored.ts';
import type { Targets } from '../model/targets.ts';
import type { TrainingSet } from '../model/training-set.ts';
import { changedSet } from '../model/training-set.ts';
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

/** A linear model carries its weight for a date on beyond the training period. */
function withDatesFor({ kernel }: MachineSpec, set: TrainingSet<Targets>): TrainingSet<Targets> {
  const { encodings } = set.preparation;
  if (kernel !== 'linear' || encodings.every(({ kind }) => kind !== 'date')) return set;
  const open = encodings.map((encoding) => (encoding.kind === 'date' ? { ...encoding, goesOn: true } : encoding));
  const preparation = { ...set.preparation, encodings: open };
  return changedSet(set, { preparation, views: set.views.under?.(preparation) ?? set.views });
}

export const kernelMachines: Family<MachineSpec, KernelMachine, Targets> = {
  options: optionsOf,
  tasks: tasksOf,
  check: checkMachineSpec,
  scale: scaleOf,
  fill,
  defaultGrid,
  // A page that only predicts does not load the solvers.
  async train(spec, given, options) {
    const set = withDatesFor(spec, given);
    return (await import('./train.ts')).trainMachine(fill(spec, set), set, options);
  },
  async tryOut(specs, given, heldOut, options) {
    const set = withDatesFor(specs[0], given);
    return (await import('./train.ts')).tryMachines(
      specs.map((spec) => fill(spec, set)),
      set,
      ((set !== given && heldOut.under?.(set.preparation)) || heldOut).matrix,
      options,
    );
  },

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
