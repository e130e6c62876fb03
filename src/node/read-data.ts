import { resolve } from 'node:path';
import type { Dataset } from '../data/dataset.ts';
import { sizeLimitOf } from '../data/formats/detect.ts';
import { FILE_OPTIONS, type FileOptions, type ParseOptions } from '../data/formats/options.ts';
import { parseData } from '../data/formats/parse.ts';
import { internalsOf } from '../model/internals.ts';
import type { Model } from '../model/model.ts';
import { checkOptionNames } from '../model/options.ts';
import { readBytes } from './read-bytes.ts';

export interface ReadOptions extends FileOptions {
  /** Read the file as this model's training file was read. The label column may be absent. */
  like?: Model;
}

/** Reads CSV, TSV, JSON, JSON lines, Parquet, LIBSVM, ARFF, xlsx, npy, npz or IDX, gzipped or not. The path `-` is standard input. */
export async function readData(path: string, options: ReadOptions = {}): Promise<Dataset> {
  checkOptionNames('readData', options, [...FILE_OPTIONS, 'like']);
  return readDataFile(path, { ...options, like: options.like && internalsOf(options.like).preparation });
}

/** The names under which files can be found again, whatever the working folder is by then. */
export const fullPaths = (paths: readonly (string | undefined)[]): string[] =>
  paths.flatMap((path) => (path === undefined ? [] : path === '-' ? path : resolve(path)));

export async function readDataFile(path: string, options: ParseOptions): Promise<Dataset> {
  const file = await readBytes(path, (start) => sizeLimitOf(start, options));
  const data = await parseData(
    file,
    options,
    options.labels === undefined ? undefined : await readBytes(options.labels),
  );
  return { ...data, files: fullPaths([path, options.labels]) };
}
