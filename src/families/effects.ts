import { InputError, optionError } from '../base/errors.ts';
import { optionName } from '../base/messages.ts';
import type { TrainOptions } from '../model/options.ts';
import type { Spec } from './registry.ts';

/** Refuses an option that would change none of the models. `filled` are the `given` specs with their defaults. */
export function checkEffects(given: readonly Spec[], filled: readonly Spec[], options: TrainOptions): void {
  // Filling a spec in drops the options that do not apply to it, and overrides those that cannot.
  const acts = (key: string): boolean =>
    given.some((spec, at) => key in spec && (key === 'scale' ? spec.scale === filled[at].scale : key in filled[at]));
  const idle = [...new Set(given.flatMap(Object.keys))].find((key) => key !== 'task' && !acts(key));
  if (idle !== undefined) {
    const { model, task, kernel, solver, layers, nu } = filled[0] as Record<string, unknown>;
    const machine = `the ${kernel} kernel and the solver ${solver}, in ${task === 'anomaly' ? 'finding anomalies' : task}`;
    const setting =
      model === 'auto' || model === 'trees'
        ? `${model}, in ${task}`
        : model === 'net'
          ? `the layers ${layers}`
          : `${nu === undefined ? '' : '`nu`, '}${machine}`;
    throw optionError(`${optionName(idle)} has no effect with ${setting}. Leave it out.`);
  }
  if (options.kernel && !given.some((spec) => 'kernel' in spec && spec.kernel === 'custom')) {
    const { model, kernel } = filled[0] as Record<string, unknown>;
    const instead = kernel ? `the spec's kernel is ${kernel}` : `the model is ${model}`;
    throw new InputError(`A kernel function was given, but ${instead}. Set kernel: 'custom'.`);
  }
  const forNets = (['engine', 'checkpoint'] as const).find((key) => options[key] !== undefined);
  if (forNets && !given.some(({ model }) => model === 'net')) {
    throw optionError(`${optionName(forNets)} is for \`model: 'net'\`. Leave it out.`);
  }
}
