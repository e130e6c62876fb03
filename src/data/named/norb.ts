import { dataError } from '../../base/errors.ts';
import { ELEMENT_TYPES, type NdArray, product, readElements } from '../formats/arrays.ts';
import type { FileBytes } from '../formats/options.ts';

const BYTE_MATRIX = 0x1e3d4c55;
const INTEGER_MATRIX = 0x1e3d4c54;

export const NORB_STEMS = {
  train: 'smallnorb-5x46789x9x18x6x2x96x96-training',
  test: 'smallnorb-5x01235x9x18x6x2x96x96-testing',
};

/** NORB's format, all little-endian: a type, a rank, at least three sizes whatever the rank, then the values. */
function openMatrix({ source, bytes }: FileBytes, type: number, rank: number): { shape: number[]; body: Uint8Array } {
  const start = 8 + 4 * Math.max(rank, 3);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  if (bytes.length < start || view.getUint32(0, true) !== type || view.getUint32(4, true) !== rank) {
    throw dataError(`${source} does not start with the smallNORB header that its name calls for. Get it again.`);
  }
  const shape = Array.from({ length: rank }, (_, axis) => view.getUint32(8 + 4 * axis, true));
  const [promised, body] = [product(shape) * (type === BYTE_MATRIX ? 1 : 4), bytes.subarray(start)];
  if (promised > 0 && body.length === promised) return { shape, body };
  throw dataError(
    `${source} is cut off or damaged: its header promises ${promised} bytes of data but it has ${body.length}. Get it again.`,
  );
}

/** The left image of each stereo pair of a `dat` file. */
export function parseNorbImages(file: FileBytes): NdArray {
  const { shape, body } = openMatrix(file, BYTE_MATRIX, 4);
  const [rows, cameras, height, width] = shape;
  const size = height * width;
  const values = new Uint8Array(rows * size);
  for (let row = 0; row < rows; row++) {
    values.set(body.subarray(row * cameras * size, (row * cameras + 1) * size), row * size);
  }
  return { source: file.source, shape: [rows, height, width], values };
}

/** The category in a `cat` file, or the instance in an `info` file: each is its row's first number. */
export function parseNorbCodes(file: FileBytes, kind: 'cat' | 'info'): NdArray {
  const { shape, body } = openMatrix(file, INTEGER_MATRIX, kind === 'cat' ? 1 : 2);
  const [rows, width = 1] = shape;
  const all = readElements(body, rows * width, ELEMENT_TYPES.i4, false, file.source);
  return {
    source: file.source,
    shape: [rows],
    values: Int32Array.from({ length: rows }, (_, row) => all[row * width]),
  };
}
