import { auto, suitsAuto } from '../auto/family.ts';
import type { AutoModel, AutoSpec, FilledAutoSpec } from '../auto/spec.ts';
import { optionError } from '../base/errors.ts';
import { describeValue, optionName } from '../base/messages.ts';
import type { BoostedModel } from '../boosting/boosted-model.ts';
import { boosting } from '../boosting/family.ts';
import type { BoostingSpec } from '../boosting/spec.ts';
import type { Dataset } from '../data/dataset.ts';
import type { FileOptions } from '../data/formats/options.ts';
import { notForTags } from '../data/tags.ts';
import { nets } from '../deep/family.ts';
import type { Net } from '../deep/net.ts';
import type { NetSpec } from '../deep/spec.ts';
import { kernelMachines } from '../kernel-machines/family.ts';
import { FORMULATIONS } from '../kernel-machines/formulations/all.ts';
import { withoutRowNumbers } from '../kernel-machines/gram/numbered-rows.ts';
import type { KernelMachine } from '../kernel-machines/kernel-machine.ts';
import type { FilledMachineSpec, MachineSpec } from '../kernel-machines/spec.ts';
import type { Family } from '../model/family.ts';
import type { Detector, Model, Regressor } from '../model/model.ts';
import { isObject } from '../model/stored.ts';
import type { Targets, TaskName } from '../model/targets.ts';
import { TASKS, withTargets } from '../model/targets.ts';
import type { Costs } from '../model/threshold.ts';
import { trees } from '../trees/family.ts';
import type { FilledTreesSpec, TreesModel, TreesSpec } from '../trees/spec.ts';
import { withTransform } from './transformed.ts';

/** What to train, as plain JSON. More kinds of model may join this union. */
export type Spec = AutoSpec | MachineSpec | TreesSpec | BoostingSpec | NetSpec;

/** What `train` also takes in a spec: how to read the table, and what errors cost. */
export type BesideSpec = FileOptions & { cost?: Costs };

/** The kind of model that a spec trains. */
export type ModelOf<Given extends Spec> = Given extends AutoSpec
  ? keyof Given extends keyof (AutoSpec & BesideSpec)
    ? Given extends { task: 'regression' }
      ? Regressor<FilledAutoSpec>
      : AutoModel
    : NamedModelOf<Given>
  : NamedModelOf<Given>;

type NamedModelOf<Given extends Spec> = Given extends MachineSpec
  ? Given extends { task: 'regression' }
    ? Regressor<FilledMachineSpec> & KernelMachine
    : Given extends { task: 'anomaly' }
      ? Detector<FilledMachineSpec> & KernelMachine
      : KernelMachine
  : Given extends BoostingSpec
    ? BoostedModel
    : Given extends NetSpec
      ? Net
      : Given extends TreesSpec
        ? Given extends { task: 'regression' }
          ? Regressor<FilledTreesSpec> & TreesModel
          : TreesModel
        : Model;

type AnyFamily = Family<Spec, Model, Targets>;

const machines = withTransform(kernelMachines);

const FAMILIES: Record<string, AnyFamily> = {
  ...Object.fromEntries(FORMULATIONS.map(({ model }) => [model, machines])),
  auto,
  trees: withTransform(trees),
  adaboost: boosting,
  'arc-gv': boosting,
  mdboost: boosting,
  net: nets,
};

export const MODELS: readonly string[] = Object.keys(FAMILIES);

/** The model that a spec names, or else the kernel machine that its options call for. */
export function machineOr({ model, nu, task }: { model?: unknown; nu?: unknown; task?: unknown }): unknown {
  if (model !== undefined) return model;
  return nu !== undefined ? 'svm' : task === 'anomaly' ? 'odm' : 'ldm';
}

export function familyOf(model: unknown = 'ldm'): AnyFamily {
  if (typeof model === 'string' && Object.hasOwn(FAMILIES, model)) return FAMILIES[model];
  throw optionError(`\`model\`: expected one of ${MODELS.join(', ')} but found ${describeValue(model)}.`);
}

/** The classifier that a model of tags trains for each. */
export function classifierOfTags(given: object): Spec {
  const stray = ['classWeight', 'multiclass', 'probability'].find((key) => Reflect.get(given, key) !== undefined);
  if (stray) throw optionError(`${optionName(stray)} is not for tags. Leave it out.`);
  const spec = checkSpec({ ...given, task: 'classification' });
  if (spec.model === 'auto') return spec;
  if (familyOf(spec.model) === machines && ((spec as MachineSpec).kernel ?? 'linear') === 'linear')
    return { ...spec, kernel: 'linear' } as Spec;
  throw optionError("Tags need `model: 'auto'`, or svm, ldm or odm with `kernel: 'linear'`.");
}

/** Whether a checked spec is to learn tags from the data. */
export const isForTags = ({ task }: Spec, { tags }: Dataset): boolean =>
  task === undefined ? tags !== undefined : (task as string) === 'tags';

export function checkSpec(spec: unknown): Spec {
  if (!isObject(spec) || Array.isArray(spec)) {
    throw optionError(`A spec is an object such as { model: 'svm', C: 10 }, but found ${describeValue(spec)}.`);
  }
  if (spec.task === 'tags') return { ...classifierOfTags(spec), task: 'tags' } as unknown as Spec;
  const model = spec.task !== 'anomaly' && suitsAuto(spec) ? 'auto' : machineOr(spec);
  return familyOf(model).check(model as string, spec);
}

/** The data with the targets that some specs are to learn. Where none names a task, their options and the labels decide. */
export function targetsFor(
  specs: readonly Spec[],
  data: Dataset,
  among: readonly TaskName[] = TASKS,
): Targets & { data: Dataset } {
  const named = new Set(specs.map(({ task }) => task));
  if (named.has('tags' as TaskName)) throw notForTags('This');
  if (named.size > 1) throw optionError(`\`task\`: expected one task but found ${[...named].join(', ')}.`);
  const byKeys = new Map(specs.map((spec) => [`${spec.model} ${Object.keys(spec)}`, spec]));
  const tasks = Array.from(byKeys.values(), (spec) => familyOf(spec.model).tasks(spec));
  const possible = among.filter((task) => tasks.every((own) => own.includes(task)));
  const isPrecomputed = specs.every((spec) => 'kernel' in spec && spec.kernel === 'precomputed');
  return withTargets(isPrecomputed ? withoutRowNumbers(data) : data, possible, specs[0].task);
}
