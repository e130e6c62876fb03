import CRC32 from 'crc-32';

/** As in zip files, from 0 to 2³² − 1. */
export const crc32 = (bytes: Uint8Array): number => CRC32.buf(bytes) >>> 0;
