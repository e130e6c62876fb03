import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { optionError } from '../../base/errors.ts';
import type { FileBytes } from '../../data/formats/options.ts';
import { groupOf, isIn, type SetName } from '../../data/named/names.ts';
import { readBytes } from '../read-bytes.ts';
import { UnavailableError } from './unavailable.ts';

/** The files of one set, in its subfolder of a data folder or directly in that. Any may end in `.gz`. */
export interface Folder {
  /** The path of the first of these names that is there. */
  find(...names: string[]): Promise<string | undefined>;
  /** The content of the first that is there. One has to be. */
  read(...names: string[]): Promise<FileBytes>;
}

/** Where a set's files lie within a data folder, or within the cache, which has the same layout. */
export const subfolderOf = (name: SetName): string => (isIn('images', name) ? name : groupOf(name));

export async function openFolder(root: string, set: SetName, signal?: AbortSignal): Promise<Folder> {
  const subfolder = subfolderOf(set);
  if (!(await stat(root).catch(() => undefined))?.isDirectory()) {
    throw optionError(`\`data\` must name a folder, but there is none at ${root}.`);
  }
  async function find(...names: string[]): Promise<string | undefined> {
    signal?.throwIfAborted();
    const paths = names.flatMap((name) => [join(root, subfolder, name), join(root, name)]);
    for (const path of paths.flatMap((plain) => [plain, `${plain}.gz`])) {
      if ((await stat(path).catch(() => undefined))?.isFile()) return path;
    }
    return undefined;
  }
  async function need(...names: string[]): Promise<string> {
    const path = await find(...names);
    if (path) return path;
    throw new UnavailableError(`${join(root, subfolder)} has no ${names.join(' or ')}, gzipped or not.`);
  }
  return { find, read: async (...names) => readBytes(await need(...names)) };
}

/** Files that are not written yet. */
export function memoryFolder(files: readonly FileBytes[]): Folder {
  const named = (names: string[]): FileBytes | undefined => files.find(({ source }) => names.includes(source));
  return {
    find: async (...names) => named(names)?.source,
    read: async (...names) => named(names) ?? Promise.reject(new Error(`${names[0]} was not built.`)),
  };
}
