import type { Preparation } from '../data/preparation/shape.ts';
import type { Label } from '../data/types.ts';
import type { MachineParameters } from '../kernel-machines/parameters.ts';
import type { FilledMachineSpec } from '../kernel-machines/spec.ts';
import { TrainedMachine } from '../kernel-machines/trained-machine.ts';
import { internalsOf } from '../model/internals.ts';
import type { Model } from '../model/model.ts';

/** A kernel machine laid open. */
export interface Machine extends MachineParameters {
  spec: FilledMachineSpec;
  classes: Label[];
  preparation: Preparation;
  /** The classes that it can predict: those that had a training row of positive weight. */
  present: number[];
}

export function machineOf(model: Model): Machine | undefined {
  if (!(model instanceof TrainedMachine)) return undefined;
  const { parameters, preparation } = internalsOf<MachineParameters>(model);
  const present = [...model.classes.keys()].filter((index) => !parameters.decoding.absent.includes(index));
  return { ...parameters, spec: model.spec, classes: [...model.classes], preparation, present };
}
