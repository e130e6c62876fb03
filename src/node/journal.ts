import { readFile } from 'node:fs/promises';
import { errorAtLine, InputError } from '../base/errors.ts';
import { isObject } from '../model/stored.ts';
import { checksumOf } from './checksum.ts';
import { writeError } from './output/errors.ts';
import { KINDS } from './output/kinds.ts';
import { writeInPlace } from './output/temporary.ts';
import { type WritePolicy, writeOutputs } from './output/write.ts';

const FORMAT = 'marginkit-journal';
const FORMAT_VERSION = 1;
const HEAD = `${JSON.stringify({ format: FORMAT, formatVersion: FORMAT_VERSION })}\n`;
/** The one release whose entries do not name it. */
const UNNAMED_VERSION = '0.1.0';

export interface JournalEntry {
  /** A hash of the task and its data. */
  key: string;
  /** Of the marginkit that computed the result. */
  version: string;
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
  const { key, version = UNNAMED_VERSION, engine, seconds, result } = parseLine(line) ?? {};
  if (typeof key !== 'string' || typeof version !== 'string' || typeof engine !== 'string') return undefined;
  if (typeof seconds !== 'number' || (!field && version !== UNNAMED_VERSION)) return undefined;
  return result === undefined ? undefined : { key, version, engine, seconds, result };
}

function readEntries(path: string, bytes: Buffer): JournalEntry[] {
  const [firstLine = '', ...lines] = bytes.toString().split('\n').slice(0, -1);
  const head = parseLine(firstLine);
  if (head?.format !== FORMAT) {
    throw new InputError(`${path} is not a marginkit journal. Move it away, or choose another \`out\`.`);
  }
  if (head.formatVersion !== FORMAT_VERSION) {
    throw new InputError(
      `${path} has format version ${head.formatVersion}, and this marginkit reads ${FORMAT_VERSION}. Upgrade marginkit.`,
    );
  }
  const entries = lines.map(parseEntry);
  const damaged = entries.indexOf(undefined);
  if (damaged >= 0) {
    throw errorAtLine(path, damaged + 2, `the entry is damaged. Delete that line, and its task runs again.`);
  }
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

  static async open(path: string, policy: WritePolicy = {}): Promise<Journal> {
    const found = await readFile(path).catch((cause) =>
      cause.code === 'ENOENT' ? undefined : Promise.reject(writeError(path, cause)),
    );
    const bytes = found?.length ? found : Buffer.from(HEAD);
    const entries = readEntries(path, bytes);
    // It is written anew: a kill can cut the last line short, and this run's data may be more private than the last's.
    await writeOutputs([{ path, kind: KINDS.any, content: bytes.subarray(0, bytes.lastIndexOf('\n') + 1) }], policy);
    return new Journal(path, entries);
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
