import { readdir, stat } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { unescape as unescaped } from 'node:querystring';
import { fileError } from '../base/errors.ts';
import { counted } from '../base/messages.ts';
import type { Dataset } from '../data/dataset.ts';
import { sizeLimitOf } from '../data/formats/detect.ts';
import { FILE_OPTIONS, type FileOptions, type ParseOptions } from '../data/formats/options.ts';
import { datasetOfSources, parseData, parseSource, withLabelFile } from '../data/formats/parse.ts';
import { tableOfColumns } from '../data/sources/records.ts';
import type { Source } from '../data/sources/source.ts';
import { internalsOf } from '../model/internals.ts';
import type { Model } from '../model/model.ts';
import { checkOptionNames } from '../model/options.ts';
import { readBytes } from './read-bytes.ts';

export interface ReadOptions extends FileOptions {
  /** Read the file as this model's training file was read. The label column may be absent. */
  like?: Model;
}

/** A file's path, or `-` for standard input; a folder or several files, which are one table; or a file's content. */
export type DataFiles = string | readonly string[] | Uint8Array | ArrayBuffer;

/** Reads CSV, TSV, JSON, JSON lines, Parquet, Arrow, LIBSVM, ARFF, xlsx, npy, npz or IDX, gzipped or not. */
export async function readData(path: DataFiles, options: ReadOptions = {}): Promise<Dataset> {
  checkOptionNames('readData', options, [...FILE_OPTIONS, 'like']);
  return readDataFile(path, { ...options, like: options.like && internalsOf(options.like).preparation });
}

/** The names under which files can be found again, whatever the working folder is by then. */
export const fullPaths = (paths: readonly (string | undefined)[]): string[] =>
  paths.flatMap((path) => (path === undefined ? [] : path === '-' ? path : resolve(path)));

/** The files in a folder and below it, but for hidden ones and those such as _SUCCESS; or undefined if it is no folder. */
async function filesIn(folder: string): Promise<string[] | undefined> {
  if (!(await stat(folder).catch(() => undefined))?.isDirectory()) return undefined;
  const names = (await readdir(folder)).filter((name) => !/^[._]/.test(name));
  const paths = names.sort(new Intl.Collator('en', { numeric: true }).compare).map((name) => join(folder, name));
  return (await Promise.all(paths.map(async (path) => (await filesIn(path)) ?? path))).flat();
}

/** Spark, DuckDB and pyarrow move the columns by which a table is parted into folders named `column=value`. */
function withPartitions(source: Source, folders: string[]): Source {
  const { x } = source;
  const pairs = folders
    .map((name) => name.split('='))
    .filter(([key, value]) => value !== undefined && !x.columns.some(({ name }) => name === key));
  const cellOf = (value: string): string => (value === '__HIVE_DEFAULT_PARTITION__' ? '' : unescaped(value));
  const { columns: added } = tableOfColumns(pairs.map(([key, value]) => [key, Array(x.shape[0]).fill(cellOf(value))]));
  // They go first, so that the last column is still the files' own.
  const columns = [...added, ...x.columns].map((column, position) => ({ ...column, position }));
  return { ...source, x: { ...x, columns, shape: [x.shape[0], columns.length] } };
}

export async function readDataFile(given: DataFiles, options: ParseOptions): Promise<Dataset> {
  const read = (file: string | Uint8Array): ReturnType<typeof readBytes> =>
    readBytes(file, (start) => sizeLimitOf(start, options));
  const named = given instanceof Uint8Array || given instanceof ArrayBuffer ? [] : [given].flat();
  const found = await Promise.all(named.map(filesIn));
  const paths = named.flatMap((path, at) => found[at] ?? path);
  const empty = named.find((_, at) => found[at]?.length === 0);
  if (empty) throw fileError(`${empty} is a folder without files.`);
  let data: Dataset;
  if (paths.length <= 1 && !found[0]?.[0].includes('=')) {
    data = await parseData(
      await read(given instanceof ArrayBuffer ? new Uint8Array(given) : given instanceof Uint8Array ? given : paths[0]),
      options,
    );
  } else {
    const sources: Source[] = [];
    for (const [at, top] of named.entries()) {
      for (const path of found[at] ?? [top]) {
        const source = await parseSource({ ...(await read(path)), source: path }, options);
        sources.push(found[at] ? withPartitions(source, relative(top, dirname(path)).split(sep)) : source);
      }
    }
    data = datasetOfSources(
      sources,
      named.length > 1 ? `${basename(named[0])} and ${counted(named.length - 1, 'other')}` : basename(named[0]),
      options,
    );
  }
  if (options.labels !== undefined) data = await withLabelFile(data, await readBytes(options.labels));
  return { ...data, files: fullPaths([...paths, options.labels]) };
}
