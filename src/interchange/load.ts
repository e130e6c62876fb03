import { InputError } from '../base/errors.ts';
import { restoreModel } from '../families/load.ts';
import type { Model } from '../model/model.ts';
import { checkOptionNames, type LoadOptions, RUN_OPTIONS } from '../model/options.ts';
import { isObject, parseStored } from '../model/stored.ts';
import { foreignBytes } from './foreign.ts';

export interface ImportOptions extends LoadOptions {
  /** For a LIBSVM or LIBLINEAR model: the text of the range file from `svm-scale -s`. The model then scales rows itself. */
  range?: string;
}

/**
 * Opens a stored model: `JSON.stringify(model)`, that text parsed, `model.toBytes()`, or the content of a LIBSVM or
 * LIBLINEAR model file. To use a family's own fields, name its type: `loadModel<KernelMachine>(text)`.
 */
export async function loadModel<Loaded extends Model = Model>(
  source: string | object | Uint8Array | ArrayBuffer,
  options: ImportOptions = {},
): Promise<Loaded> {
  checkOptionNames('loadModel', options, ['range', ...RUN_OPTIONS]);
  const bytes = foreignBytes(source);
  if (bytes) return (await import('./imported/open.ts')).importModel(bytes, options.range) as Model as Loaded;
  const stored = parseStored(source);
  if (options.range !== undefined) {
    throw new InputError('A marginkit model holds its own scaling. Leave out the range file (`range`).');
  }
  const { spec } = stored.head;
  if (isObject(spec) && (spec.model === 'libsvm' || spec.model === 'liblinear')) {
    const model: Model = (await import('./imported/open.ts')).restoreImported(stored);
    return model as Loaded;
  }
  return (await restoreModel(stored, options)) as Loaded;
}
