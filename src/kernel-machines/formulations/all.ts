import { optionError } from '../../base/errors.ts';
import type { TaskName } from '../../model/targets.ts';
import { epsilonSvr } from './epsilon-svr.ts';
import type { Formulation } from './formulation.ts';
import { ldm } from './ldm.ts';
import { ldmRegression } from './ldm-regression.ts';
import { nuSvc } from './nu-svc.ts';
import { nuSvr } from './nu-svr.ts';
import { odm } from './odm.ts';
import { odmRegression } from './odm-regression.ts';
import { oneClassOdm } from './one-class-odm.ts';
import { oneClassSvm } from './one-class-svm.ts';
import { svm } from './svm.ts';

export const FORMULATIONS: readonly Formulation[] = [
  nuSvc,
  svm,
  ldm,
  odm,
  nuSvr,
  epsilonSvr,
  ldmRegression,
  odmRegression,
  oneClassSvm,
  oneClassOdm,
];

export function findFormulation(spec: { model?: string }, task: TaskName): Formulation | undefined {
  return FORMULATIONS.find(
    ({ model, task: own, selectedBy }) =>
      model === (spec.model ?? 'ldm') && own === task && (!selectedBy || Reflect.get(spec, selectedBy) !== undefined),
  );
}

export function formulationOf(
  spec: { model?: string; task?: TaskName },
  task = spec.task ?? 'classification',
): Formulation {
  const found = findFormulation(spec, task);
  if (found) return found;
  const models = new Set(FORMULATIONS.filter((each) => each.task === task).map(({ model }) => model));
  throw optionError(`\`task: '${task}'\` is for ${[...models].join(' and ')}, not ${spec.model}.`);
}
