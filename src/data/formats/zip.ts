import { Uint8ArrayReader, Uint8ArrayWriter, ZipReader } from '@zip.js/zip.js/lib/zip-core-native.js';
import { dataError } from '../../base/errors.ts';
import { MAX_BYTES } from '../../base/limits.ts';
import type { FileBytes } from './options.ts';

export interface Archive extends FileBytes {
  /** Each member's unpacked size. */
  readonly sizes: ReadonlyMap<string, number>;
  /** Unpacks a member, and checks it against its checksum. */
  read(name: string): Promise<Uint8Array>;
}

/** Others than Deflate, by their numbers in a zip file. */
const METHODS: Readonly<Record<number, string>> = { 12: 'bzip2', 14: 'LZMA', 93: 'Zstandard', 95: 'xz', 98: 'PPMd' };

export async function openArchive({ source, bytes }: FileBytes): Promise<Archive> {
  const damaged = (cause?: unknown): never => {
    throw dataError(`${source} is cut off or damaged: it cannot be unzipped. Save or download it again.`, {
      cause,
    });
  };
  const reader = new ZipReader(new Uint8ArrayReader(bytes), { checkCrc32: true, useWebWorkers: false });
  const entries = await reader.getEntries().catch(damaged);
  const members = new Map(
    entries.flatMap((entry) =>
      entry.directory || entry.filename.startsWith('__MACOSX/') ? [] : [[entry.filename, entry]],
    ),
  );
  let unpacked = 0;
  async function read(name: string): Promise<Uint8Array> {
    const member = members.get(name) ?? damaged();
    if (member.encrypted || ![0, 8, 9].includes(member.compressionMethod)) {
      const how = member.encrypted ? 'a password' : (METHODS[member.compressionMethod] ?? 'an unusual method');
      throw dataError(`${source} is a zip file packed with ${how}, which cannot be read. Unpack it first.`);
    }
    unpacked += member.uncompressedSize;
    if (unpacked > MAX_BYTES) throw dataError(`${source} unpacks to more than the limit of 2 GB. Use fewer rows.`);
    return member.getData(new Uint8ArrayWriter()).catch(damaged);
  }
  return {
    source,
    bytes,
    sizes: new Map(Array.from(members, ([name, member]) => [name, member.uncompressedSize])),
    read,
  };
}
