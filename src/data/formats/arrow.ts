import { CompressionType, setCompressionCodec, tableFromIPC } from '@uwdata/flechette';
import { decompressZstd } from 'hyparquet-compressors';
import { decompress } from 'lz4js';
import { dataError, InputError } from '../../base/errors.ts';
import { tableOfArrow } from '../sources/arrow.ts';
import type { Source } from '../sources/source.ts';
import type { FileBytes } from './options.ts';

/** Arrow's file or stream, which is also Feather 2. */
export function parseArrow({ source, bytes }: FileBytes): Source {
  const encode = (given: Uint8Array): Uint8Array => given;
  setCompressionCodec(CompressionType.LZ4_FRAME, { decode: (packed) => decompress(packed), encode });
  setCompressionCodec(CompressionType.ZSTD, { decode: (packed) => decompressZstd(packed).slice(), encode });
  try {
    // Its columns are views of the bytes, which must be aligned.
    const table = tableFromIPC(bytes.byteOffset % 8 ? new Uint8Array(bytes) : bytes, { useBigInt: true });
    return { source, x: tableOfArrow(table, { source }), notices: [] };
  } catch (cause) {
    if (cause instanceof InputError) throw cause;
    throw dataError(`${source} is a cut-off or damaged Arrow file. Save or download it again.`, { cause });
  }
}
