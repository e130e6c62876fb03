import { fstatSync, realpathSync, type Stats, statSync } from 'node:fs';
import { dirname } from 'node:path';

const [OWNER, GROUP, EVERYONE] = [0o700, 0o770, 0o777];
const SET_GROUP = 0o2000;

/** A path's folders, innermost first. */
function foldersAbove(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [parent, ...foldersAbove(parent)];
}

/** The most that a file of the group `gid` may allow, if it is to admit nobody whom `gate` keeps out. */
function limitOf(gate: Stats, gid: number | undefined): number {
  // Entering a folder takes its execute bit, and reading a file its read bit.
  const bit = gate.isDirectory() ? 1 : 4;
  const [group, others] = [gate.mode & (bit << 3), gate.mode & bit];
  if (group && others) return EVERYONE;
  return group && gate.gid === gid ? GROUP : OWNER;
}

/** What one has to pass to read `input`. Undefined where that cannot be known: for a pipe, or a file that is gone. */
function gatesOf(input: string, sharedFolders: ReadonlySet<string>): Stats[] | undefined {
  try {
    const file = input === '-' ? fstatSync(0) : statSync(input);
    if (!file.isFile()) return undefined;
    const folders = input === '-' ? [] : foldersAbove(realpathSync(input));
    return [file, ...folders.filter((folder) => !sharedFolders.has(folder)).map((folder) => statSync(folder))];
  } catch {
    return undefined;
  }
}

/** The mode for the real path `target`, so that nobody can read it who cannot read each input and the file it replaces. */
export function modeFor(target: string, inputs: readonly string[], replaced?: Stats): number {
  const folders = foldersAbove(target);
  const home = statSync(folders[0]);
  const gid = home.mode & SET_GROUP || process.platform === 'darwin' ? home.gid : process.getegid?.();
  let mode = replaced ? replaced.mode & limitOf(replaced, gid) : 0o666;
  for (const input of inputs) {
    const gates = gatesOf(input, new Set(folders));
    mode &= gates?.reduce((limit, gate) => limit & limitOf(gate, gid), EVERYONE) ?? OWNER;
  }
  return mode;
}
