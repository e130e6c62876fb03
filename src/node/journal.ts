import { readFile, truncate } from 'node:fs/promises';
import { InputError } from '../data/errors.ts';
import { isObject } from '../model/stored.ts';
import { checksumOf } from './checksum.ts';
import { writeAtomically, writeError, writeInPlace } from './write-file.ts';

const FORMAT = 'marginkit-journal';
const FORMAT_VERSION = 1;

export interface JournalEntry {
  /** A hash of the task and its data. */
  key: string;
  engine: string;
  seconds: number;
  result: unknown;
}

function parseLine(line: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(line);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** A line ends in the checksum of the text before it. Nothing else could tell a changed number from a true one. */
const CHECKSUM_FIELD = /,"checksum":"(\w*)"\}\r?$/;
const lineChecksum = (text: string): string => checksumOf(text).slice(0, 16);

function parseEntry(line: string): JournalEntry | undefined {
  const field = CHECKSUM_FIELD.exec(line);
  if (field && field[1] !== lineChecksum(line.slice(0, field.index))) return undefined;
  const { key, engine, seconds, result } = parseLine(line) ?? {};
  if (typeof key !== 'string' || typeof engine !== 'string' || typeof seconds !== 'number') return undefined;
  return result === undefined ? undefined : { key, engine, seconds, result };
}

async function readEntries(path: string, bytes: Buffer): Promise<JournalEntry[]> {
  const whole = bytes.lastIndexOf('\n') + 1;
  const [firstLine = '', ...lines] = bytes.toString('utf8', 0, whole).split('\n').slice(0, -1);
  const head = parseLine(firstLine);
  if (head?.format !== FORMAT) {
    throw new InputError(`${path} is not a marginkit journal. Move it away, or choose another --out.`);
  }
  if (head.formatVersion !== FORMAT_VERSION) {
    throw new InputError(
      `${path} has format version ${head.formatVersion}, and this marginkit reads ${FORMAT_VERSION}. Upgrade marginkit.`,
    );
  }
  const entries = lines.map(parseEntry);
  const damaged = entries.indexOf(undefined);
  if (damaged >= 0) {
    throw new InputError(
      `${path}, line ${damaged + 2}: the entry is damaged. Delete that line, and its task runs again.`,
    );
  }
  // A kill can cut the last line short.
  if (whole < bytes.length) await truncate(path, whole);
  return entries as JournalEntry[];
}

/** The finished tasks of a long run, one JSON line each, appended as they end. */
export class Journal {
  readonly #path: string;
  readonly #entries: Map<string, JournalEntry>;

  private constructor(path: string, entries: JournalEntry[]) {
    this.#path = path;
    this.#entries = new Map(entries.map((entry) => [entry.key, entry]));
  }

  static async open(path: string): Promise<Journal> {
    const bytes = await readFile(path).catch((cause) =>
      cause.code === 'ENOENT' ? undefined : Promise.reject(writeError(path, cause)),
    );
    if (bytes) return new Journal(path, await readEntries(path, bytes));
    await writeAtomically(path, `${JSON.stringify({ format: FORMAT, formatVersion: FORMAT_VERSION })}\n`);
    return new Journal(path, []);
  }

  get(key: string): JournalEntry | undefined {
    return this.#entries.get(key);
  }

  /** The entry is kept as it will be read back, so that a resumed run folds the very same values. */
  add(entry: JournalEntry): void {
    const line = JSON.stringify(entry);
    const fields = line.slice(0, -1);
    writeInPlace(this.#path, `${fields},"checksum":"${lineChecksum(fields)}"}\n`, 'a');
    this.#entries.set(entry.key, JSON.parse(line));
  }
}
