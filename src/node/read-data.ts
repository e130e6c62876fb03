import type { Dataset } from '../data/dataset.ts';
import type { FileOptions } from '../data/formats/options.ts';
import { parseData } from '../data/formats/parse.ts';
import { BaseModel } from '../model/base-model.ts';
import type { Model } from '../model/model.ts';
import { readBytes } from './read-bytes.ts';

export interface ReadOptions extends FileOptions {
  /** Read the file as this model's training file was read. The label column may be absent. */
  like?: Model;
}

/** The options that say how a table is written, rather than what its columns are for. */
export type TableOptions = Pick<FileOptions, 'header' | 'separator' | 'decimal' | 'format' | 'sheet' | 'text'>;

/** Reads CSV, TSV, LIBSVM, ARFF, xlsx, npy, npz or IDX, gzipped or not. The path `-` is standard input. */
export async function readData(path: string, options: ReadOptions = {}): Promise<Dataset> {
  const like = options.like && BaseModel.preparationOf(options.like);
  const file = await readBytes(path);
  return parseData(
    file,
    { ...options, like },
    options.labels === undefined ? undefined : await readBytes(options.labels),
  );
}
