import { InputError } from '../data/errors.ts';
import type { Model } from '../model/model.ts';
import type { LoadOptions } from '../model/options.ts';
import { parseStored } from '../model/stored.ts';
import { checkSpec, familyOf, type Spec } from './registry.ts';

/**
 * Opens a stored model: `JSON.stringify(model)`, that text parsed, or `model.toBytes()`.
 * To use a family's own fields, name its type: `loadModel<KernelMachine>(text)`.
 */
export async function loadModel<Loaded extends Model = Model>(
  source: string | object | Uint8Array | ArrayBuffer,
  options: LoadOptions = {},
): Promise<Loaded> {
  const stored = parseStored(source);
  let spec: Spec;
  try {
    spec = checkSpec(stored.head.spec);
  } catch (cause) {
    throw new InputError(`The model is damaged, or comes from a later marginkit. ${(cause as Error).message}`, {
      cause,
    });
  }
  return familyOf(spec.model).load(spec, stored, options) as Loaded;
}
