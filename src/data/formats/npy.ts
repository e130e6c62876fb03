import { dataError } from '../../base/errors.ts';
import { checkRows } from '../../base/limits.ts';
import { ELEMENT_TYPES, type NdArray, product, readElements } from './arrays.ts';
import type { FileBytes } from './options.ts';

export function parseNpy({ source, bytes }: FileBytes): NdArray {
  const { header, body } = splitHeader(bytes);
  const sizes = /['"]shape['"]:\s*\(([\d\s,L]*)\)/.exec(header)?.[1];
  if (sizes === undefined) {
    throw dataError(`${source} does not start with a whole npy header. It is cut off, or in another format.`);
  }
  const shape = (sizes.match(/\d+/g) ?? []).map(Number);
  const [, order, kind = '', size = ''] = /['"]descr['"]:\s*['"]([<>|=])([A-Za-z])(\d*)/.exec(header) ?? [];
  const count = product(shape);
  const read = (typeName: string, elements: number): NdArray['values'] =>
    readElements(body, elements, ELEMENT_TYPES[typeName], order === '>', source);

  let values: NdArray['values'];
  if ((kind === 'U' || kind === 'S') && Number(size) > 0) {
    checkRows(count, source);
    const length = Number(size);
    const units = read(kind === 'U' ? 'u4' : 'u1', count * length) as Uint32Array | Uint8Array;
    values = Array.from({ length: count }, (_, i) => decodeString(units.subarray(i * length, (i + 1) * length)));
  } else if (ELEMENT_TYPES[kind + size]) values = read(kind + size, count);
  else {
    const content = kind === 'O' ? 'pickled Python objects' : kind ? `the type ${kind}${size}` : 'records';
    throw dataError(
      `${source} holds ${content}, which cannot be read. Save it with astype(float), or astype(str) for labels.`,
    );
  }
  const fortran = shape.length > 1 && /['"]fortran_order['"]:\s*True/.test(header);
  const view = new DataView(body.buffer, body.byteOffset, body.length);
  const digits = (): string[] =>
    Array.from({ length: count }, (_, at) =>
      String(view[kind === 'i' ? 'getBigInt64' : 'getBigUint64'](8 * at, order !== '>')),
    );
  return {
    ...(/^[iu]8$/.test(kind + size) && { digits }),
    source,
    shape,
    values: fortran ? toRowMajor(values, shape) : values,
    isBoolean: kind === 'b',
  };
}

function splitHeader(bytes: Uint8Array): { header: string; body: Uint8Array } {
  if (bytes.length < 12 || bytes[0] !== 0x93) return { header: '', body: bytes };
  const view = new DataView(bytes.buffer, bytes.byteOffset, 12);
  const [start, length] = bytes[6] === 1 ? [10, view.getUint16(8, true)] : [12, view.getUint32(8, true)];
  const header = new TextDecoder().decode(bytes.subarray(start, start + Math.min(length, 1 << 16)));
  return { header, body: bytes.subarray(start + length) };
}

function decodeString(units: Uint32Array | Uint8Array): string {
  const end = units.indexOf(0);
  const used = end < 0 ? units : units.subarray(0, end);
  if (used instanceof Uint8Array) return new TextDecoder().decode(used);
  return Array.from(used, (point) => String.fromCodePoint(point <= 0x10ffff ? point : 0xfffd)).join('');
}

function toRowMajor(values: NdArray['values'], shape: readonly number[]): NdArray['values'] {
  // Where each cell of a row stands in Fortran order, in which the first axis runs fastest.
  let offsets = [0];
  for (let axis = 1; axis < shape.length && values.length > 0; axis++) {
    const stride = product(shape.slice(0, axis));
    offsets = offsets.flatMap((offset) => Array.from({ length: shape[axis] }, (_, i) => offset + i * stride));
  }
  const result = values.slice();
  for (let row = 0, k = 0; k < values.length; row++) {
    for (let j = 0; j < offsets.length; j++) result[k++] = values[row + offsets[j]];
  }
  return result;
}
