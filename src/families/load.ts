import { modelError } from '../base/errors.ts';
import { internalsOf, remembering } from '../model/internals.ts';
import type { Model } from '../model/model.ts';
import type { LoadOptions } from '../model/options.ts';
import { restoreReference } from '../model/reference.ts';
import type { StoredModel } from '../model/stored.ts';
import type { FilledTagsSpec } from '../tags/spec.ts';
import { checkSpec, familyOf, type Spec } from './registry.ts';

/** The model that a family stored. */
export async function restoreModel(stored: StoredModel, options: LoadOptions): Promise<Model> {
  let spec: Spec;
  try {
    spec = checkSpec(stored.head.spec);
  } catch (cause) {
    throw modelError(`The model is damaged, or comes from a later marginkit. ${(cause as Error).message}`, {
      cause,
    });
  }
  const model =
    (spec.task as string) === 'tags'
      ? (await import('../tags/trained-tagger.ts')).restoreTagger(spec as unknown as FilledTagsSpec, stored)
      : await familyOf(spec.model).load(spec, stored, options);
  return remembering(model, restoreReference(stored, internalsOf(model).preparation, model.classes.length));
}
