import { optionError } from '../base/errors.ts';
import { describeValue } from '../base/messages.ts';
import { type DataInput, toDataset } from '../data/dataset.ts';
import type { AutoSpec } from '../kernel-machines/auto/spec.ts';
import { checkOptionNames, RUN_OPTIONS, type TrainOptions } from '../model/options.ts';
import type { Targets } from '../model/targets.ts';
import { prepareTraining } from '../model/training-set.ts';
import { checkEffects } from './effects.ts';
import { checkSpec, familyOf, type ModelOf, type Spec, targetsFor } from './registry.ts';

export function checkSeed(seed: unknown = 0): number {
  if (Number.isSafeInteger(seed)) return seed as number;
  throw optionError(`\`seed\`: expected a whole number but found ${describeValue(seed)}.`);
}

/**
 * Trains a model; `auto` unless the spec says otherwise. A fit that did not converge still gives a model,
 * whose `fit.warnings` say why. Bad data or options reject with an `InputError`.
 */
export async function train<Given extends Spec = AutoSpec>(
  data: DataInput,
  spec: Given = {} as Given,
  options: TrainOptions = {},
): Promise<ModelOf<Given>> {
  options.signal?.throwIfAborted();
  checkOptionNames('train', options, [...RUN_OPTIONS, 'checkpoint']);
  checkSeed(options.seed);
  const asked = checkSpec(spec);
  const family = familyOf(asked.model);
  const begun = options.checkpoint && (await family.settingsOfRun?.(options.checkpoint));
  const checked = begun?.scale ? { ...asked, scale: asked.scale ?? begun.scale } : asked;
  const whole = targetsFor([checked], { ...toDataset(data), ...(begun?.asPublished && { asPublished: true }) });
  const set = prepareTraining<Targets>(whole.data, family.scale(checked, whole.data), whole);
  const filled = family.fill(checked, set);
  checkEffects([checked], [filled], options);
  return (await family.train(filled, set, options)) as ModelOf<Given>;
}
