import { unzipSync } from 'fflate';
import { crc32 } from '../crc32.ts';
import { InputError } from '../errors.ts';
import { MAX_BYTES } from '../limits.ts';
import type { FileBytes } from './options.ts';

export interface Archive {
  readonly source: string;
  /** Each member's unpacked size. */
  readonly sizes: ReadonlyMap<string, number>;
  read(name: string): Uint8Array;
}

const DIRECTORY_END = 0x06054b50;
const ZIP64_DIRECTORY_END = 0x06064b50;
const ZIP64_LOCATOR = 0x07064b50;

function directoryStart(view: DataView): number {
  const word = (at: number): number => (at >= 0 && at + 4 <= view.byteLength ? view.getUint32(at, true) : 0);
  let end = view.byteLength - 22;
  while (end > 0 && word(end) !== DIRECTORY_END) end--;
  const zip64End = word(end - 20) === ZIP64_LOCATOR ? word(end - 12) : -1;
  return word(word(zip64End) === ZIP64_DIRECTORY_END ? zip64End + 48 : end + 16);
}

/** Each member's CRC-32, in the directory's order (APPNOTE 4.3.12). fflate neither checks nor reports them. */
function* storedChecksums(bytes: Uint8Array): Generator<number, never> {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const length = (at: number): number => view.getUint16(at, true);
  for (let at = directoryStart(view); ; at += 46 + length(at + 28) + length(at + 30) + length(at + 32)) {
    yield view.getUint32(at + 16, true);
  }
}

/** Lists a zip file. A member is unpacked only when it is read. */
export function openArchive({ source, bytes }: FileBytes): Archive {
  const damaged = (cause?: unknown): InputError =>
    new InputError(`${source} is cut off or damaged: it cannot be unzipped. Save or download it again.`, { cause });
  function unzip(filter: (member: { name: string; originalSize: number }) => boolean): Record<string, Uint8Array> {
    try {
      return unzipSync(bytes, { filter });
    } catch (cause) {
      throw damaged(cause);
    }
  }
  const sizes = new Map<string, number>();
  const checksums = new Map<string, number>();
  const stored = storedChecksums(bytes);
  unzip(({ name, originalSize }) => {
    checksums.set(name, stored.next().value);
    if (!name.endsWith('/') && !name.startsWith('__MACOSX/')) sizes.set(name, originalSize);
    return false;
  });
  let unpacked = 0;
  function read(name: string): Uint8Array {
    const size = sizes.get(name);
    if (size === undefined) throw damaged();
    unpacked += size;
    if (unpacked > MAX_BYTES) throw new InputError(`${source} unpacks to more than the limit of 2 GB. Use fewer rows.`);
    const content = unzip((member) => member.name === name)[name];
    if (crc32(content) !== checksums.get(name)) throw damaged();
    return content;
  }
  return { source, sizes, read };
}
