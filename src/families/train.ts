import type { AutoSpec } from '../auto/spec.ts';
import { optionError } from '../base/errors.ts';
import { describeValue } from '../base/messages.ts';
import type { Dataset } from '../data/dataset.ts';
import type { FileOptions } from '../data/formats/options.ts';
import { type DataInput, openInput, type TableInput } from '../data/input.ts';
import type { Label } from '../data/types.ts';
import { checkMetadata } from '../model/metadata.ts';
import type { Model } from '../model/model.ts';
import { checkOptionNames, RUN_OPTIONS, type TrainOptions } from '../model/options.ts';
import type { Targets } from '../model/targets.ts';
import { prepareTraining, type TrainingSet } from '../model/training-set.ts';
import type { Answering, DataWith, OnlyKeys, RecordOf } from '../model/typed.ts';
import type { Tagger, TagsSpec } from '../tags/spec.ts';
import { inBackground } from './background.ts';
import { checkEffects } from './effects.ts';
import type { KeepOptions } from './final-fit.ts';
import { finalFit, KEEP_OPTIONS } from './final-fit.ts';
import { type BesideSpec, checkSpec, familyOf, isForTags, type ModelOf, type Spec, targetsFor } from './registry.ts';

export function checkSeed(seed: unknown = 0): number {
  if (Number.isSafeInteger(seed)) return seed as number;
  throw optionError(`\`seed\`: expected a whole number but found ${describeValue(seed)}.`);
}

/**
 * Trains a model; `auto` unless the spec says otherwise. A table may hold its own labels: `train(rows, { label: 'churned' })`.
 * A fit that did not converge still gives a model, whose `fit.warnings` say why. Bad data or options reject with an `InputError`.
 */
export function train(
  data: DataInput & { readonly y: ArrayLike<readonly string[]> },
  spec?: TagsSpec & FileOptions,
  options?: TrainOptions & KeepOptions,
): Promise<Tagger>;
export function train(
  data: DataInput | TableInput,
  spec: TagsSpec & FileOptions & ({ task: 'tags' } | { tagSeparator: string }),
  options?: TrainOptions & KeepOptions,
): Promise<Tagger>;
export function train<
  Given extends Spec & BesideSpec & OnlyKeys<Given, Spec | BesideSpec> = AutoSpec,
  Class extends Label = Label,
  Data = unknown,
>(
  data: Data & (DataWith<Class> | TableInput),
  spec?: Given,
  options?: TrainOptions & KeepOptions,
): Promise<Answering<ModelOf<Given>, Class, RecordOf<Data>>>;
export async function train(
  input: DataInput | TableInput,
  given: (Spec | TagsSpec) & BesideSpec = {},
  runOptions: TrainOptions & KeepOptions = {},
): Promise<Model> {
  const { cost, ...rest } = { ...given };
  const options = cost === undefined ? runOptions : { ...runOptions, cost };
  options.signal?.throwIfAborted();
  checkOptionNames('train', options, [...RUN_OPTIONS, 'checkpoint', ...KEEP_OPTIONS]);
  checkSeed(options.seed);
  checkMetadata(options.metadata);
  const [data, spec] = await openInput(input, cost === undefined ? given : (rest as Spec));
  const asked = checkSpec(spec);
  if (options.background) return (await inBackground('train', data, spec, options)).model;
  if (isForTags(asked, data)) return (await import('./tags.ts')).trainTags(data, asked, options);
  const { filled, set } = await prepareFit(data, asked, options);
  return finalFit(filled, set, options);
}

/** The rows as a checked spec wants them, and the spec with its defaults. */
export async function prepareFit(
  data: Dataset,
  asked: Spec,
  options: TrainOptions,
): Promise<{ filled: Spec; set: TrainingSet<Targets> }> {
  const family = familyOf(asked.model);
  const { scale, ...begun } = (options.checkpoint && (await family.settingsOfRun?.(options.checkpoint))) ?? {};
  const checked = scale ? { ...asked, scale: asked.scale ?? scale } : asked;
  const whole = targetsFor([checked], { ...data, ...begun });
  const set = prepareTraining<Targets>(whole.data, family.scale(checked, whole.data), whole);
  const filled = family.fill(checked, set);
  checkEffects([checked], [filled], options);
  return { filled, set };
}
