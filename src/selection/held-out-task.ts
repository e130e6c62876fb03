import type { Spec } from '../families/registry.ts';
import { familyOf } from '../families/registry.ts';
import { internalsOf } from '../model/internals.ts';
import { prepareFold } from './fold-task.ts';
import type { Task, TaskKind } from './task.ts';
import { FIELDS } from './task-fields.ts';

/** Train one spec on one fold's training rows, and predict its test rows. */
export interface HeldOutTask extends Task<HeldOut> {
  kind: 'held-out';
  spec: Spec;
  fold: number;
  folds: number;
}

/** `Predictions` of some rows, as plain JSON. */
export interface HeldOut {
  rows: number[];
  predicted: number[];
  scores: number[];
  probabilities: number[] | null;
  warnings: readonly string[];
}

export const heldOutKind: TaskKind<HeldOutTask> = {
  shape: { spec: FIELDS.spec, fold: FIELDS.count, folds: FIELDS.count },
  takesValues: true,
  async run(task, whole, options) {
    const family = familyOf(task.spec.model);
    const { set, test, testRows } = prepareFold(whole, task, family.scale(task.spec, whole.data));
    const model = await family.train(family.fill(task.spec, set), set, {
      ...options,
      seed: task.seed,
      onProgress: undefined,
    });
    const { predicted, scores, probabilities } = await internalsOf(model).predictions(test.data, {
      ...options,
      onNotice: undefined,
    });
    return {
      rows: Array.from(testRows),
      predicted: Array.from(predicted),
      scores: Array.from(scores),
      probabilities: probabilities ? Array.from(probabilities) : null,
      warnings: model.fit.warnings,
    };
  },
};
