import { rmSync } from 'node:fs';
import { access, constants, mkdir, open, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { InputError, MachineError } from '../data/errors.ts';

const PATH_PROBLEMS: Readonly<Record<string, string>> = {
  ENOENT: 'its folder does not exist',
  ENOTDIR: 'its folder does not exist',
  EEXIST: 'a file stands where its folder should be',
  EISDIR: 'it is a folder',
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  EROFS: 'the file system is read-only',
  ENAMETOOLONG: 'the name is too long',
};

/** An InputError where the path is at fault, and a MachineError where the machine is. */
export function writeError(path: string, cause: unknown): Error {
  const { code = '', message } = cause as NodeJS.ErrnoException;
  const problem = PATH_PROBLEMS[code];
  if (problem) return new InputError(`Cannot write ${path}: ${problem}.`, { cause });
  const reason = ['ENOSPC', 'EDQUOT'].includes(code) ? 'the disk is full' : message;
  return new MachineError(`Cannot write ${path}: ${reason}.`, { cause });
}

/** Finds out before the work is done that its result could not be written. */
export async function checkWritable(path: string): Promise<void> {
  if (path === '' || path === '-') throw new InputError(`Cannot write "${path}": give the name of a file.`);
  const existing = await stat(path).catch(() => undefined);
  if (existing?.isDirectory()) throw writeError(path, { code: 'EISDIR' });
  if (existing && !existing.isFile()) return;
  await access(`${dirname(path)}/.`, constants.W_OK).catch((cause) => Promise.reject(writeError(path, cause)));
}

/** The files being written. The process may exit meanwhile, as it does soon after Ctrl-C. */
const partials = new Set<string>();

function removePartials(): void {
  for (const partial of partials) rmSync(partial, { force: true });
}

/** Writes beside the target and then renames, so that a failure leaves any earlier file whole. */
export async function writeAtomically(path: string, content: string | Uint8Array): Promise<void> {
  const existing = await stat(path).catch(() => undefined);
  const target = existing?.isFile() ? await realpath(path) : path;
  const temporary = `${dirname(target)}/.${crypto.randomUUID()}.partial`;
  if (partials.size === 0) process.once('exit', removePartials);
  partials.add(temporary);
  try {
    // A device or a pipe, such as /dev/stdout, must not be replaced.
    if (existing && !existing.isFile()) return await writeFile(path, content);
    const file = await open(temporary, 'wx', existing?.mode);
    try {
      await file.writeFile(content);
      await file.sync();
    } finally {
      await file.close();
    }
    await rename(temporary, target);
  } catch (cause) {
    await rm(temporary, { force: true }).catch(() => {});
    throw writeError(path, cause);
  } finally {
    partials.delete(temporary);
    if (partials.size === 0) process.off('exit', removePartials);
  }
}

export async function makeFolder(path: string): Promise<void> {
  await mkdir(path, { recursive: true }).catch((cause) => Promise.reject(writeError(path, cause)));
}
