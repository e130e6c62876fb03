import { bytesOf } from '../data/helpers.ts';

export function npy(type: string, shape: number[], values: ArrayBufferView, fortran = false) {
  const header = `{'descr': '${type}', 'fortran_order': ${fortran ? 'True' : 'False'}, 'shape': (${shape.join(', ')},), }\n`;
  const body = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
  return Uint8Array.of(0x93, ...bytesOf('NUMPY'), 1, 0, header.length, 0, ...bytesOf(header), ...body);
}
