import { rmSync, writeFileSync } from 'node:fs';
import { access, constants, mkdir, open, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { InputError, MachineError } from '../data/errors.ts';

type Content = string | Uint8Array;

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

async function writeDurably(path: string, content: Content, mode?: number): Promise<void> {
  const file = await open(path, 'wx', mode);
  try {
    await file.writeFile(content);
    await file.sync();
  } finally {
    await file.close();
  }
}

/** Writes all the files beside their targets and only then renames them, so that a full disk leaves the earlier set whole. */
export async function writeTogether(files: Readonly<Record<string, Content>>): Promise<void> {
  const staged: { path: string; partial: string; target: string }[] = [];
  const blame = (path: string) => (cause: unknown) => Promise.reject(writeError(path, cause));
  try {
    for (const [path, content] of Object.entries(files)) {
      const existing = await stat(path).catch(() => undefined);
      // A device or a pipe, such as /dev/stdout, must not be replaced.
      if (existing && !existing.isFile()) {
        await writeFile(path, content).catch(blame(path));
        continue;
      }
      const target = existing ? await realpath(path) : path;
      const partial = `${dirname(target)}/.${crypto.randomUUID()}.partial`;
      if (partials.size === 0) process.once('exit', removePartials);
      partials.add(partial);
      staged.push({ path, partial, target });
      await writeDurably(partial, content, existing?.mode).catch(blame(path));
    }
    for (const { path, partial, target } of staged) await rename(partial, target).catch(blame(path));
  } finally {
    for (const { partial } of staged) {
      await rm(partial, { force: true }).catch(() => {});
      partials.delete(partial);
    }
    if (partials.size === 0) process.off('exit', removePartials);
  }
}

export const writeAtomically = (path: string, content: Content): Promise<void> => writeTogether({ [path]: content });

/** For a scratch file or an appended line, which need no rename. */
export function writeInPlace(path: string, content: Content, flag: 'w' | 'a' = 'w'): void {
  try {
    writeFileSync(path, content, { flag });
  } catch (cause) {
    throw writeError(path, cause);
  }
}

export async function makeFolder(path: string): Promise<void> {
  await mkdir(path, { recursive: true }).catch((cause) => Promise.reject(writeError(path, cause)));
}
