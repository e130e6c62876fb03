import { optionError } from '../base/errors.ts';
import { optionName } from '../base/messages.ts';
import type { Dataset } from '../data/dataset.ts';
import { forTraining, withTags } from '../data/schema/apply.ts';
import { remembering } from '../model/internals.ts';
import type { Model } from '../model/model.ts';
import type { TrainOptions } from '../model/options.ts';
import { prepareTags, trainTagger } from '../tags/train.ts';
import { checkEffects } from './effects.ts';
import { type KeepOptions, referenceOf } from './final-fit.ts';
import { classifierOfTags, familyOf, type Spec } from './registry.ts';

/** `spec` is checked, and is for tags. */
export async function trainTags(given: Dataset, spec: Spec, options: TrainOptions & KeepOptions): Promise<Model> {
  const stray = (['cost', 'keepMargins'] as const).find((key) => options[key]);
  if (stray) throw optionError(`${optionName(stray)} is not for tags. Leave it out.`);
  const [data, classifier] = [withTags(forTraining(given)), classifierOfTags(spec)];
  const family = familyOf(classifier.model);
  const rows = prepareTags(data, family.scale(classifier, data));
  const filled = family.fill(classifier, rows.set);
  checkEffects([classifier], [filled], options);
  const model = await trainTagger(rows, [family, filled], options);
  return remembering(model, await referenceOf(model, rows.set, options));
}
