import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import * as z from 'zod/mini';
import { InputError, optionError } from '../../base/errors.ts';
import type { FileBytes } from '../../data/formats/options.ts';
import type { SetName } from '../../data/named/names.ts';
import { KINDS } from '../output/kinds.ts';
import { checkDestination, makeFolder, writeOutputs } from '../output/write.ts';
import { subfolderOf } from './folder.ts';

const FORMAT = 'marginkit-data-record';
/** Raise this for any change that an earlier release would misread, and keep a fixture of each version. */
const FORMAT_VERSION = 1;

/** What was fetched, and how it was verified. */
export interface FetchRecord {
  verified: 'checksum' | 'shape';
  sources: string[];
  files: { name: string; bytes: number; sha256: string }[];
  notices: string[];
}

const recordSchema = z.object({
  verified: z.enum(['checksum', 'shape']),
  sources: z.array(z.string()),
  files: z.array(z.object({ name: z.string(), bytes: z.number(), sha256: z.string() })).check(z.minLength(1)),
  notices: z.array(z.string()),
});

/** The given folder, else MARGINKIT_CACHE, else where the system keeps a user's caches. */
export function cacheFolder(given?: string): string {
  if (given === '') throw optionError('`cache` must name a folder.');
  const { MARGINKIT_CACHE, XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  const chosen = given ?? MARGINKIT_CACHE;
  if (chosen) return resolve(chosen);
  if (process.platform === 'win32') return join(LOCALAPPDATA || join(homedir(), 'AppData', 'Local'), 'marginkit');
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Caches', 'marginkit');
  return join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'marginkit');
}

export const cachedPath = (cache: string, set: SetName, file: string): string => join(cache, subfolderOf(set), file);

const recordPath = (cache: string, set: SetName): string => cachedPath(cache, set, `${set}.record.json`);

/** Nothing where there is no record, or a damaged one. */
export async function readRecord(cache: string, set: SetName): Promise<FetchRecord | undefined> {
  const path = recordPath(cache, set);
  const stored = await readFile(path, 'utf8')
    .then(JSON.parse)
    .catch(() => undefined);
  if (stored?.format !== FORMAT) return undefined;
  if (stored.formatVersion > FORMAT_VERSION) {
    throw new InputError(`${path} was written by a newer marginkit. Upgrade, or use another folder as the cache.`);
  }
  return recordSchema.safeParse(stored).data;
}

/** Whether each file is there with its recorded size. Quicker than `isIntact`. */
export async function isPresent(cache: string, set: SetName, { files }: FetchRecord): Promise<boolean> {
  for (const { name, bytes } of files) {
    if ((await stat(cachedPath(cache, set, name)).catch(() => undefined))?.size !== bytes) return false;
  }
  return true;
}

/** Whether each file is still as it was verified. */
export async function isIntact(
  cache: string,
  set: SetName,
  record: FetchRecord,
  signal?: AbortSignal,
): Promise<boolean> {
  try {
    for (const { name, sha256 } of record.files) {
      const hash = createHash('sha256');
      for await (const chunk of createReadStream(cachedPath(cache, set, name), { signal })) hash.update(chunk);
      if (hash.digest('hex') !== sha256) return false;
    }
    return true;
  } catch {
    signal?.throwIfAborted();
    return false;
  }
}

/** Finds out before a download that it could not be kept. */
export async function makeRoom(cache: string, set: SetName): Promise<void> {
  const path = recordPath(cache, set);
  await makeFolder(dirname(path));
  await checkDestination({ path, kind: KINDS.any }, {});
}

/** The record is written last, so that a set counts as cached only once all its files are there. */
export async function store(
  cache: string,
  set: SetName,
  contents: readonly FileBytes[],
  findings: Omit<FetchRecord, 'files'>,
): Promise<FetchRecord> {
  const files = contents.map(({ source, bytes }) => {
    return { name: source, bytes: bytes.length, sha256: createHash('sha256').update(bytes).digest('hex') };
  });
  const record = { ...findings, files };
  const stored = { format: FORMAT, formatVersion: FORMAT_VERSION, ...record };
  const kind = KINDS.any;
  await writeOutputs([
    ...contents.map(({ source, bytes }) => ({ path: cachedPath(cache, set, source), kind, content: bytes })),
    { path: recordPath(cache, set), kind, content: `${JSON.stringify(stored, null, 2)}\n` },
  ]);
  return record;
}
