import { type DataInput, toDataset } from '../data/dataset.ts';
import { InputError } from '../data/errors.ts';
import { describeValue } from '../data/messages.ts';
import type { LdmSpec } from '../kernel-machines/spec.ts';
import type { TrainOptions } from '../model/options.ts';
import { prepareTraining } from '../model/training-set.ts';
import { checkSpec, familyOf, type ModelOf, type Spec } from './registry.ts';

export function checkSeed(seed: unknown = 0): number {
  if (Number.isSafeInteger(seed)) return seed as number;
  throw new InputError(`seed: expected a whole number but found ${describeValue(seed)}.`);
}

/**
 * Trains a classifier; an RBF LDM unless the spec says otherwise. A fit that did not converge still gives a model,
 * whose `fit.warnings` say why. Bad data or options reject with an `InputError`.
 */
export async function train<Given extends Spec = LdmSpec>(
  data: DataInput,
  spec: Given = {} as Given,
  options: TrainOptions = {},
): Promise<ModelOf<Given>> {
  options.signal?.throwIfAborted();
  checkSeed(options.seed);
  const checked = checkSpec(spec);
  const family = familyOf(checked.model);
  const set = prepareTraining(toDataset(data), family.scale(checked));
  return (await family.train(checked, set, options)) as ModelOf<Given>;
}
