import { InputError } from '../data/errors.ts';
import type { TrainOptions } from '../model/options.ts';
import { optionName } from '../model/spec-check.ts';
import type { Spec } from './registry.ts';

/** Refuses an option that would change none of the models. `filled` are the `given` specs with their defaults. */
export function checkEffects(given: readonly Spec[], filled: readonly Spec[], options: TrainOptions): void {
  // Filling a spec in drops the options that do not apply to it, and overrides those that cannot.
  const acts = (key: string): boolean =>
    given.some((spec, at) => key in spec && (key === 'scale' ? spec.scale === filled[at].scale : key in filled[at]));
  const idle = [...new Set(given.flatMap(Object.keys))].find((key) => !acts(key));
  if (idle !== undefined) {
    const { model, kernel, solver, layers } = filled[0] as Record<string, unknown>;
    const setting = model === 'net' ? `the layers ${layers}` : `the ${kernel} kernel and the solver ${solver}`;
    throw new InputError(`${optionName(idle)} has no effect with ${setting}. Leave it out.`);
  }
  const forNets = (['engine', 'checkpoint'] as const).find((key) => options[key] !== undefined);
  if (forNets && !given.some(({ model }) => model === 'net')) {
    throw new InputError(`${forNets} (--${forNets}) is for --model net. Leave it out.`);
  }
}
