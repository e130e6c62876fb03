import { dataError } from '../../base/errors.ts';
import { ELEMENT_TYPES, type NdArray, product, readElements } from './arrays.ts';
import type { FileBytes } from './options.ts';

const TYPE_NAMES: Readonly<Record<number, string>> = { 8: 'u1', 9: 'i1', 11: 'i2', 12: 'i4', 13: 'f4', 14: 'f8' };

/** MNIST's format: two zero bytes, a type, a rank, then big-endian sizes and values. */
export function parseIdx({ source, bytes }: FileBytes): NdArray {
  const type = ELEMENT_TYPES[TYPE_NAMES[bytes[2]]];
  const start = 4 + 4 * bytes[3];
  if (bytes[0] !== 0 || bytes[1] !== 0 || !type || !(bytes.length >= start)) {
    throw dataError(`${source} does not start with a whole IDX header. It is cut off, or in another format.`);
  }
  const view = new DataView(bytes.buffer, bytes.byteOffset, start);
  const shape = Array.from({ length: bytes[3] }, (_, axis) => view.getUint32(4 + 4 * axis));
  return { source, shape, values: readElements(bytes.subarray(start), product(shape), type, true, source) };
}
