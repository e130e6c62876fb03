import type { Assessment } from '../model/assessment.ts';
import type { Baseline } from '../model/baseline.ts';
import { baselineOf } from '../model/baseline.ts';
import type { Model, Regressor } from '../model/model.ts';
import type { MeanBaseline } from '../model/regression-errors.ts';
import { meanBaseline } from '../model/regression-errors.ts';
import type { ResidualAssessment } from '../model/residual-assessment.ts';
import type { Labelled } from '../model/targets.ts';
import type { TaskData } from './task.ts';

/** The parts of a result that differ between a classifier and a regression. */
export interface ByTask {
  classification: { model: Model; baseline: Baseline; accuracy: number; assessment: Assessment };
  regression: { model: Regressor; baseline: MeanBaseline; accuracy: null; assessment: ResidualAssessment };
}

export type LabelledTask = keyof ByTask;

/** What always giving one answer scores: the commonest class, or the mean. */
export function baselineFor(whole: TaskData<Labelled>): Baseline | MeanBaseline {
  const { weights } = whole.data;
  return whole.task === 'regression'
    ? meanBaseline(whole.values, weights)
    : baselineOf(whole.classIndex, whole.classes, weights);
}
