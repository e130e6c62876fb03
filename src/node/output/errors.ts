import { fileError, MachineError } from '../../base/errors.ts';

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
  if (problem) return fileError(`Cannot write ${path}: ${problem}.`, { cause });
  const reason = ['ENOSPC', 'EDQUOT'].includes(code) ? 'the disk is full' : message;
  return new MachineError(`Cannot write ${path}: ${reason}.`, { cause });
}

/** For `catch`. */
export const failsToWrite =
  (path: string) =>
  (cause: unknown): never => {
    throw writeError(path, cause);
  };
