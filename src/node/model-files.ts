import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { InputError } from '../base/errors.ts';
import type { Preparation } from '../data/preparation/shape.ts';
import { foreignBytes } from '../interchange/foreign.ts';
import { readLabels, stampLine, stampOf } from '../interchange/libsvm/companions.ts';
import { loadModel } from '../interchange/load.ts';
import { internalsOf } from '../model/internals.ts';
import type { Metadata } from '../model/metadata.ts';
import { checkMetadata } from '../model/metadata.ts';
import type { Model } from '../model/model.ts';
import { checkOptionNames, type LoadOptions, RUN_OPTIONS } from '../model/options.ts';
import { parseStored, toJson, toSafetensors } from '../model/stored.ts';
import { KINDS } from './output/kinds.ts';
import { type Output, writeOutputs } from './output/write.ts';
import { readBytes } from './read-bytes.ts';
import { fullPaths } from './read-data.ts';

export interface ReadModelOptions extends LoadOptions {
  /**
   * For a LIBSVM or LIBLINEAR model: the path of the range file from `svm-scale -s`, with which the model scales rows
   * itself, or false for rows that are scaled already. By default, the one that `export` wrote beside the model.
   */
  rangeFile?: string | false;
  /** Hears of the files beside the model that are used. */
  onNotice?: (message: string) => void;
}

export interface SaveModelOptions {
  /** Also replace a file that is not a marginkit model. */
  force?: boolean;
  /** Stored in place of the model's own `metadata`. */
  metadata?: Metadata;
}

/** The file that each model was read from, under a key that a compressed model shares. */
const readFrom = new WeakMap<object, string[]>();
const keyOf = (preparation: Preparation): object => preparation.schema ?? preparation;

const textBeside = (path: string): Promise<string | undefined> => readFile(path, 'utf8').catch(() => undefined);

/** Whether rows come scaled cannot be told from them, so a range file that may be this model's needs a word from the user. */
async function rangeBeside(
  path: string,
  model: Uint8Array,
  onNotice?: (message: string) => void,
): Promise<string | undefined> {
  const range = await textBeside(`${path}.range`);
  if (!range) return undefined;
  if (stampOf(range) !== stampLine(model)) {
    throw new InputError(
      `${path}.range lies beside it, but was not exported with it. If the rows need that scaling, give \`rangeFile: '${path}.range'\`. ` +
        'If they are scaled already, give `rangeFile: false`.',
    );
  }
  onNotice?.(`Scaling the rows by ${path}.range. If they are scaled already, give \`rangeFile: false\`.`);
  return range;
}

async function open(path: string, bytes: Uint8Array, { rangeFile, ...options }: ReadModelOptions): Promise<Model> {
  const given = rangeFile ? new TextDecoder().decode((await readBytes(rangeFile)).bytes) : undefined;
  if (!foreignBytes(bytes)) return loadModel(bytes, { ...options, range: given });
  const range = rangeFile === undefined ? await rangeBeside(path, bytes, options.onNotice) : given;
  const { importModel } = await import('../interchange/formats.ts');
  return importModel(bytes, range, readLabels((await textBeside(`${path}.labels`)) ?? ''));
}

/** Opens a model file of marginkit's, LIBSVM's or LIBLINEAR's, whatever its name, with the files that `export` wrote beside it. */
export async function readModel<Loaded extends Model = Model>(
  path: string,
  options: ReadModelOptions = {},
): Promise<Loaded> {
  checkOptionNames('readModel', options, ['rangeFile', ...RUN_OPTIONS]);
  const { bytes } = await readBytes(path);
  try {
    const model = await open(path, bytes, options);
    readFrom.set(keyOf(internalsOf(model).preparation), fullPaths([path]));
    return model as Loaded;
  } catch (cause) {
    throw cause instanceof InputError
      ? new InputError(`${path}: ${cause.message}`, { cause, place: { file: path } })
      : cause;
  }
}

export const namesJson = (path: string): boolean => /\.json$/i.test(path);

/** JSON if the name ends in .json, and else the safetensors layout. */
export function modelOutput(model: Model, path: string, given?: Metadata): Output {
  const isJson = namesJson(path);
  if (given === undefined)
    return { path, kind: KINDS.model, content: isJson ? JSON.stringify(model) : model.toBytes() };
  const { head, ...rest } = parseStored(model.toBytes());
  const stored = { ...rest, head: { ...head, metadata: checkMetadata(given) } };
  return { path, kind: KINDS.model, content: isJson ? JSON.stringify(toJson(stored)) : toSafetensors(stored) };
}

/**
 * Writes JSON if the name ends in .json, and else the safetensors layout. It replaces only an earlier model, which a
 * failure leaves whole. Nobody can read the file who cannot read those that the model came from.
 */
export async function saveModel(model: Model, path: string, options: SaveModelOptions = {}): Promise<void> {
  if (typeof model?.toBytes !== 'function' || typeof path !== 'string') {
    throw new InputError('saveModel takes a model and then a path: saveModel(model, "model.json").');
  }
  checkOptionNames('saveModel', options, ['force', 'metadata']);
  const preparation = internalsOf(model).preparation;
  const inputs = preparation.files ?? readFrom.get(keyOf(preparation))?.filter((file) => file !== resolve(path));
  await writeOutputs([modelOutput(model, path, options.metadata)], { inputs, force: options.force });
}
