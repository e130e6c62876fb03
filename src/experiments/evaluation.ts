import type { Dataset } from '../data/dataset.ts';
import { BaseModel, decoded, truthOf } from '../model/base-model.ts';
import type { AsyncPredictOptions, Model } from '../model/model.ts';
import { marginsOf, type Verdict } from '../model/verdict.ts';
import { type Assessment, assess } from './assessment.ts';
import type { Outcome } from './metrics.ts';

/** A model's answers on labelled rows, beside the right ones. */
export async function evaluate(model: Model, data: Dataset, options: AsyncPredictOptions): Promise<Outcome & Verdict> {
  const truth = truthOf(decoded(data, BaseModel.preparationOf(model)), model.classes, options);
  const verdict = await BaseModel.verdictOf(model, data, options);
  return { ...verdict, truth, classCount: model.classes.length, weights: data.weights };
}

export function assessOutcome(name: string, model: Model, outcome: Outcome, baselineClass?: number): Assessment {
  const { truth, predicted, classCount, weights } = outcome;
  const margins = marginsOf(outcome, truth, classCount);
  return assess({ name, classes: model.classes, truth, predicted, margins, weights, model, baselineClass });
}
