import { readFile, truncate } from 'node:fs/promises';
import { InputError } from '../data/errors.ts';
import { isObject } from '../model/stored.ts';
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

async function readEntries(path: string, bytes: Buffer): Promise<JournalEntry[]> {
  const whole = bytes.lastIndexOf('\n') + 1;
  const [head, ...lines] = bytes.toString('utf8', 0, whole).split('\n').slice(0, -1).map(parseLine);
  if (head?.format !== FORMAT) {
    throw new InputError(`${path} is not a marginkit journal. Move it away, or choose another --out.`);
  }
  if (head.formatVersion !== FORMAT_VERSION) {
    throw new InputError(
      `${path} has format version ${head.formatVersion}, and this marginkit reads ${FORMAT_VERSION}. Upgrade marginkit.`,
    );
  }
  const damaged = lines.findIndex(
    (line) => typeof line?.key !== 'string' || typeof line.seconds !== 'number' || !('result' in line),
  );
  if (damaged >= 0) {
    throw new InputError(
      `${path}, line ${damaged + 2}: the entry is damaged. Delete that line, and its task runs again.`,
    );
  }
  // A kill can cut the last line short.
  if (whole < bytes.length) await truncate(path, whole);
  return lines as unknown as JournalEntry[];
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
    writeInPlace(this.#path, `${line}\n`, 'a');
    this.#entries.set(entry.key, JSON.parse(line));
  }
}
