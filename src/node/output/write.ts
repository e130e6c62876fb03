import { fstatSync, renameSync, rmSync, type Stats, statSync } from 'node:fs';
import { access, constants, mkdir, open, realpath, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { fileError } from '../../base/errors.ts';
import { failsToWrite, writeError } from './errors.ts';
import type { OutputKind } from './kinds.ts';
import { partialBeside, removeAbandoned } from './partial.ts';
import { modeFor } from './permissions.ts';
import { withTemporaries } from './temporary.ts';

export interface Destination {
  path: string;
  kind: OutputKind;
}

export interface Output extends Destination {
  /** Null removes an earlier output of this kind, and leaves any other file alone. */
  content: string | Uint8Array | Iterable<Uint8Array> | null;
}

export interface WritePolicy {
  /** The files that the outputs come from; `-` is standard input. None is replaced, and no output is more open than they. */
  inputs?: readonly string[];
  /** Also replace a file that is not an earlier output of the same kind. */
  force?: boolean;
  /** Only the owner may read the outputs. */
  ownerOnly?: boolean;
}

/** Such a name may lead to a plain file, which the shell has opened and which must not be renamed over. */
const DESCRIPTOR = /^\/dev\/(?:std(?:out|err)|fd\/\d+)$/;

const statOf = (path: string): Promise<Stats | undefined> => stat(path).catch(() => undefined);
const isDevice = (path: string, existing?: Stats): boolean =>
  existing !== undefined && (!existing.isFile() || DESCRIPTOR.test(path));

/** The input that is the same file as `file`, under whatever name or link. */
export function inputAt(
  file: { ino: number; dev: number; isFile(): boolean },
  inputs: readonly string[] = [],
): string | undefined {
  return inputs.find((input) => {
    const other = input === '-' ? fstatSync(0) : statSync(input, { throwIfNoEntry: false });
    return file.isFile() && other?.ino === file.ino && other.dev === file.dev;
  });
}

/** A file that cannot be read is not known to be ours. */
const isEarlier = ({ path, kind }: Destination): Promise<boolean> => kind.recognises(path).catch(() => false);

/** Finds out, also before the work is done, that a file could not be written or must not be replaced. */
export async function checkDestination({ path, kind }: Destination, { inputs, force }: WritePolicy): Promise<void> {
  if (path === '' || path === '-') throw fileError(`Cannot write "${path}": give the name of a file.`);
  const existing = await statOf(path);
  if (existing?.isDirectory()) throw writeError(path, { code: 'EISDIR' });
  const input = existing && inputAt(existing, inputs);
  if (input) throw fileError(`Writing ${path} would replace the input ${input}. Choose another name.`);
  if (isDevice(path, existing)) return;
  await access(`${dirname(path)}/.`, constants.W_OK).catch(failsToWrite(path));
  if (!existing?.size || force || (await isEarlier({ path, kind }))) return;
  throw fileError(`${path} exists and is not ${kind.name}. Choose another name, or replace it with \`force: true\`.`);
}

/** One file's change: `partial` takes the place of `target`, or without one `target` is removed. */
interface Change {
  path: string;
  target: string;
  partial?: string;
  replaces: boolean;
}

async function stage(output: Output, policy: WritePolicy, temporaries: Set<string>): Promise<Change | undefined> {
  const { path, content } = output;
  const existing = await statOf(path);
  if (content === null) {
    const isStale = existing?.isFile() && !inputAt(existing, policy.inputs) && (await isEarlier(output));
    return isStale ? { path, target: path, replaces: true } : undefined;
  }
  if (isDevice(path, existing)) return writeFile(path, content, { flag: 'a' }).then(() => undefined);
  const target = existing ? await realpath(path) : join(await realpath(dirname(resolve(path))), basename(path));
  const partial = partialBeside(target);
  temporaries.add(partial);
  const file = await open(partial, 'wx', policy.ownerOnly ? 0o600 : modeFor(target, policy.inputs ?? [], existing));
  try {
    await writeFile(file, content);
    await file.sync();
  } finally {
    await file.close();
  }
  return { path, target, partial, replaces: existing !== undefined };
}

/** It never pauses, so no signal's handler can find it half done. A failure puts the earlier files back. */
function commit(changes: readonly Change[]): void {
  const renamed: [from: string, to: string][] = [];
  const earlier: string[] = [];
  const rename = (from: string, to: string): string => {
    renameSync(from, to);
    renamed.push([from, to]);
    return to;
  };
  for (const change of changes) {
    const { path, target, partial, replaces } = change;
    try {
      // Nothing can fail after the last rename, so that one replaces its target in a single step.
      if (replaces && !(partial && change === changes.at(-1))) earlier.push(rename(target, partialBeside(target)));
      if (partial) rename(partial, target);
    } catch (cause) {
      for (const [from, to] of renamed.reverse()) renameSync(to, from);
      throw writeError(path, cause);
    }
  }
  for (const path of earlier) rmSync(path);
}

/** Writes all the files or none: each is first written beside its target, and only then are they renamed. */
export async function writeOutputs(outputs: readonly Output[], policy: WritePolicy = {}): Promise<void> {
  for (const output of outputs) if (output.content !== null) await checkDestination(output, policy);
  await withTemporaries(async (temporaries) => {
    const changes: Change[] = [];
    for (const output of outputs) {
      const change = await stage(output, policy, temporaries).catch(failsToWrite(output.path));
      if (change) changes.push(change);
    }
    commit(changes);
    await removeAbandoned(changes.map(({ target }) => target));
  });
}

export async function makeFolder(path: string): Promise<void> {
  await mkdir(path, { recursive: true }).catch(failsToWrite(path));
}
