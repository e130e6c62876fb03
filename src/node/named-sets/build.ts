import { createHash } from 'node:crypto';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { InputError } from '../../base/errors.ts';
import type { FileBytes } from '../../data/formats/options.ts';
import { buildRows, toCsv, toLibsvm } from '../../data/named/recipe.ts';
import { MAX_TABLE_BYTES, type Part, type Remote } from '../../data/named/sources.ts';
import { tarMembers } from '../../data/named/tar.ts';
import { uncompress } from '../../data/named/uncompress.ts';

/** More than MNIST's training images, the largest file that is unpacked on arrival. */
const MAX_UNPACKED_BYTES = 2 ** 26;

async function unpacked(file: FileBytes): Promise<FileBytes> {
  const { source, bytes } = file;
  if (source.endsWith('.Z')) return { source, bytes: uncompress(file, MAX_TABLE_BYTES) };
  if (!source.endsWith('.gz')) return file;
  try {
    return { source, bytes: await promisify(gunzip)(bytes, { maxOutputLength: MAX_UNPACKED_BYTES }) };
  } catch (cause) {
    throw new InputError(`${source} is cut off, damaged, too large or no gzip file.`, { cause });
  }
}

/** Throws an InputError if the file has a known checksum and does not match it. */
export async function checkMd5(file: FileBytes, { md5, md5Unpacked }: Remote): Promise<void> {
  const expected = md5 ?? md5Unpacked;
  if (expected === undefined) return;
  const { bytes } = md5 ? file : await unpacked(file);
  const found = createHash('md5').update(bytes).digest('hex');
  if (found !== expected)
    throw new InputError(`${file.source}: expected the MD5 checksum ${expected} but found ${found}.`);
}

/** A set's file from the publisher's files, which are in the order of `part.from`. */
export async function buildPart(part: Part, originals: readonly FileBytes[]): Promise<FileBytes> {
  const { file: source, recipe, member } = part;
  if (member) return { source, bytes: (await tarMembers(await unpacked(originals[0]), [member]))[0].bytes };
  if (!recipe) return { source, bytes: originals[0].bytes };
  const texts = await Promise.all(originals.map(unpacked));
  const rows = texts.flatMap((text) => buildRows(recipe, text)).slice(...(part.rows ?? [0]));
  return { source, bytes: new TextEncoder().encode(source.endsWith('.csv') ? toCsv(recipe, rows) : toLibsvm(rows)) };
}
