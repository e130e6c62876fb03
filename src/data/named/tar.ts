import { dataError } from '../../base/errors.ts';
import type { FileBytes } from '../formats/options.ts';

/** The members of a tar archive that have these names, in whatever folder of it. */
export async function tarMembers({ source, bytes }: FileBytes, names: readonly string[]): Promise<FileBytes[]> {
  const { unpackTar } = await import('modern-tar');
  const entries = await unpackTar(bytes, { strict: true }).catch((cause) => {
    throw dataError(`${source} is cut off or damaged: it cannot be unpacked. Get it again.`, { cause });
  });
  return names.map((name) => {
    const member = entries.find(({ header }) => header.name.split('/').at(-1) === name)?.data;
    if (member) return { source: `${name} in ${source}`, bytes: member };
    throw dataError(`${source} has no ${name}. It is cut off, or another archive: get it again.`);
  });
}
