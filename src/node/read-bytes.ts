import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { promisify } from 'node:util';
import { fileError, type InputError, limitError } from '../base/errors.ts';
import { MAX_BYTES, MAX_TEXT_BYTES } from '../base/limits.ts';
import type { FileBytes } from '../data/formats/options.ts';

const STREAM_IT = "Use fewer rows, or train with `kernel: 'linear'` `solver: 'asgd'`, which streams it.";

const FILE_PROBLEMS: Readonly<Record<string, string>> = {
  ENOENT: 'does not exist. Check the name and the folder.',
  ENOTDIR: 'does not exist. Check the name and the folder.',
  ENAMETOOLONG: 'is too long for a file name.',
  EISDIR: 'is a directory. Name a file in it.',
  EACCES: 'cannot be read: permission denied.',
  EPERM: 'cannot be read: permission denied.',
  EBUSY: 'is locked by another program. Close it there.',
  ERR_FS_FILE_TOO_LARGE: `is larger than the limit of 2 GB. ${STREAM_IT}`,
};

/** A file's content, or that of standard input for `-`, with gzip undone. `limitOf` gives the most that it may unpack to. */
export async function readBytes(
  path: string | Uint8Array,
  limitOf: (start: FileBytes) => number = () => MAX_BYTES,
): Promise<FileBytes> {
  if (!path || !(typeof path === 'string' || path instanceof Uint8Array))
    throw fileError('Give the path of a data file, or - for standard input.');
  const source = typeof path !== 'string' ? 'The buffer' : path === '-' ? 'stdin' : basename(path);
  const packed =
    typeof path !== 'string'
      ? Buffer.from(path.buffer, path.byteOffset, path.length)
      : await (path === '-' ? readStandardInput() : readPath(path));
  const content = packed[0] === 0x1f && packed[1] === 0x8b ? await gunzip(packed, source, limitOf) : packed;
  return { source, bytes: new Uint8Array(content.buffer, content.byteOffset, content.length) };
}

/** An InputError where the file is at fault, and otherwise the error as it was. */
export function readError(path: string, cause: unknown): unknown {
  const { code = '', message } = cause as NodeJS.ErrnoException;
  const problem = code.startsWith('Z_')
    ? `is a cut-off or damaged gzip file (${message}). Copy or download it again.`
    : FILE_PROBLEMS[code];
  return problem ? fileError(`${path} ${problem}`, { cause }) : cause;
}

async function readPath(path: string): Promise<Buffer> {
  try {
    return await readFile(path);
  } catch (cause) {
    throw readError(path, cause);
  }
}

async function readStandardInput(): Promise<Buffer> {
  if (process.stdin.isTTY) throw fileError('The name - reads standard input, but nothing is piped in.');
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    size += chunk.length;
    if (size > MAX_BYTES) throw fileError(`stdin ${FILE_PROBLEMS.ERR_FS_FILE_TOO_LARGE}`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Real data hardly packs to less than this share of its size. */
const USUAL_RATIO = 20;

async function gunzip(packed: Buffer, source: string, limitOf: (start: FileBytes) => number): Promise<Buffer> {
  const zlib = await import('node:zlib');
  const tooLarge = (limit: number): InputError =>
    limitError(
      `${source} unpacks to more than the limit of ${limit === MAX_BYTES ? '2 GB' : `${limit / 2 ** 20} MB for a table`}. ${STREAM_IT}`,
    );
  // The trailer states the unpacked size, so one chunk of that size saves joining many. A damaged one may say anything.
  const stated = packed.length >= 18 ? packed.readUInt32LE(packed.length - 4) : 0;
  const unpack = (maxOutputLength: number): Promise<Buffer | undefined> =>
    promisify(zlib.gunzip)(packed, {
      chunkSize: Math.max(1 << 16, Math.min(stated + 1, 1 << 28)),
      maxOutputLength,
    }).catch((cause) => {
      if (cause.code !== 'ERR_BUFFER_TOO_LARGE') throw cause;
      return undefined;
    });
  try {
    const usual = Math.min(MAX_BYTES, Math.max(MAX_TEXT_BYTES / 8, USUAL_RATIO * packed.length));
    const content = stated <= usual && (await unpack(usual));
    if (content) return content;
    // A small file may unpack to any size, so that is counted before any of it is kept.
    let [size, limit] = [0, 0];
    for await (const bytes of zlib.createGunzip({ chunkSize: 1 << 20 }).end(packed)) {
      limit ||= limitOf({ source, bytes });
      size += bytes.length;
      if (size > limit || (size > usual && stated > limit)) throw tooLarge(limit);
    }
    return (await unpack(size + 1)) as Buffer;
  } catch (cause) {
    throw readError(source, cause);
  }
}
