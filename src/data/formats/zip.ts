import { unzipSync } from 'fflate';
import { InputError } from '../errors.ts';
import { MAX_BYTES } from '../limits.ts';
import type { FileBytes } from './options.ts';

export interface Archive {
  readonly source: string;
  /** Each member's unpacked size. */
  readonly sizes: ReadonlyMap<string, number>;
  read(name: string): Uint8Array;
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
  unzip(({ name, originalSize }) => {
    if (!name.endsWith('/') && !name.startsWith('__MACOSX/')) sizes.set(name, originalSize);
    return false;
  });
  let unpacked = 0;
  function read(name: string): Uint8Array {
    const size = sizes.get(name);
    if (size === undefined) throw damaged();
    unpacked += size;
    if (unpacked > MAX_BYTES) throw new InputError(`${source} unpacks to more than the limit of 2 GB. Use fewer rows.`);
    return unzip((member) => member.name === name)[name];
  }
  return { source, sizes, read };
}
