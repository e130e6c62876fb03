import { dataError } from '../../base/errors.ts';
import { checkCells, checkRows, MAX_COLUMNS, MAX_TABLE_COLUMNS } from '../../base/limits.ts';
import { positionalName } from '../../base/messages.ts';
import type { Dataset } from '../dataset.ts';
import { type Features, trusted } from '../features.ts';
import { columnsOf, unnamedTable } from '../table.ts';
import type { Label, NumericArray } from '../types.ts';

/** An array of any rank, with its last axis running fastest. */
export interface NdArray {
  readonly source: string;
  readonly shape: readonly number[];
  readonly values: NumericArray | string[];
  readonly isBoolean?: boolean;
  /** The digits of 64-bit integers, which a double may round. */
  readonly digits?: () => string[];
}

export interface ElementType {
  readonly size: number;
  /** Takes little-endian bytes. */
  from(buffer: ArrayBuffer, start: number, count: number): NumericArray;
}

/** By NumPy's names. */
export const ELEMENT_TYPES: Readonly<Record<string, ElementType>> = {
  b1: { size: 1, from: (...place) => new Uint8Array(...place) },
  u1: { size: 1, from: (...place) => new Uint8Array(...place) },
  i1: { size: 1, from: (...place) => new Int8Array(...place) },
  u2: { size: 2, from: (...place) => new Uint16Array(...place) },
  i2: { size: 2, from: (...place) => new Int16Array(...place) },
  u4: { size: 4, from: (...place) => new Uint32Array(...place) },
  i4: { size: 4, from: (...place) => new Int32Array(...place) },
  u8: { size: 8, from: (...place) => Float64Array.from(new BigUint64Array(...place), Number) },
  i8: { size: 8, from: (...place) => Float64Array.from(new BigInt64Array(...place), Number) },
  f2: { size: 2, from: (...place) => Float32Array.from(new Uint16Array(...place), halfToNumber) },
  f4: { size: 4, from: (...place) => new Float32Array(...place) },
  f8: { size: 8, from: (...place) => new Float64Array(...place) },
};

function halfToNumber(bits: number): number {
  const sign = bits >> 15 ? -1 : 1;
  const exponent = (bits >> 10) & 31;
  const fraction = (bits & 1023) / 1024;
  if (exponent === 31) return fraction ? Number.NaN : sign * Number.POSITIVE_INFINITY;
  return sign * (exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14);
}

export function product(sizes: readonly number[]): number {
  return sizes.reduce((total, size) => total * size, 1);
}

export function readElements(
  body: Uint8Array,
  count: number,
  type: ElementType,
  bigEndian: boolean,
  source: string,
): NumericArray {
  const { size } = type;
  if (body.length < count * size) {
    throw dataError(
      `${source} is cut off: its header promises ${count * size} bytes of data but it has ${body.length}. Save or download it again.`,
    );
  }
  // A large array is read where it lies, if it is aligned. A small one would keep all of its file alive.
  const liesWell = !bigEndian && body.byteOffset % size === 0 && 2 * count * size > body.buffer.byteLength;
  if (liesWell) return type.from(body.buffer as ArrayBuffer, body.byteOffset, count);
  const bytes = new Uint8Array(body.subarray(0, count * size));
  for (let start = 0; bigEndian && size > 1 && start < bytes.length; start += size) {
    for (let low = start, high = start + size - 1; low < high; low++, high--)
      [bytes[low], bytes[high]] = [bytes[high], bytes[low]];
  }
  return type.from(bytes.buffer, 0, count);
}

/** The first axis counts the rows, and the others are flattened. NaN is a missing value. */
export function datasetFromArray({ source, shape: axes, values }: NdArray): Dataset {
  if (Array.isArray(values) || axes.length === 0) {
    throw dataError(
      `${source} holds ${axes.length ? 'text' : 'a single value'}, but features must be rows of numbers.`,
    );
  }
  const shape = [axes[0], product(axes.slice(1))] as const;
  if (shape[1] > MAX_COLUMNS) throw dataError(`${source} has ${shape[1]} columns; the most is ${MAX_COLUMNS}.`);
  checkCells(shape[0], shape[1], source);
  const floats = values instanceof Float32Array || values instanceof Float64Array;
  let hasGaps = false;
  for (let k = 0; floats && k < values.length; k++) {
    if (Number.isFinite(values[k])) continue;
    hasGaps = true;
    if (Number.isNaN(values[k])) continue;
    throw dataError(
      `${source}, row ${Math.floor(k / shape[1]) + 1}, ${positionalName(k % shape[1])}: expected a finite number but found ` +
        `${values[k]}. Correct it, or write NaN for a missing value.`,
    );
  }
  if (hasGaps && shape[1] > MAX_TABLE_COLUMNS) {
    throw dataError(`${source} has NaN, which is filled in for at most ${MAX_TABLE_COLUMNS} columns. Replace it.`);
  }
  const dense = { data: values, shape };
  const x = trusted<Features>(hasGaps ? unnamedTable(columnsOf(dense), shape[0]) : dense);
  const isImage = axes.length === 3 || (axes.length === 4 && axes[3] <= 4);
  return {
    x,
    source,
    ...(isImage && { image: [axes[1], axes[2], axes[3] ?? 1] }),
    notices: [],
    whyNoLabels: `${source} holds no labels. Give their file with \`labels\` (for a test set, \`testLabels\`).`,
  };
}

/** One label a row, or one-hot rows, whose classes count from 0. */
export function labelsFromArray({ source, shape, values, isBoolean, digits }: NdArray): Label[] {
  checkRows(shape[0] ?? 1, source);
  const width = product(shape.slice(1));
  if (width === 1) {
    if (Array.isArray(values)) return values;
    if (digits && values.some((value: number) => !Number.isSafeInteger(value))) return digits();
    const gap = values.findIndex((value: number) => !Number.isFinite(value));
    if (gap >= 0)
      throw dataError(`${source}, row ${gap + 1}: the label is ${values[gap]}. Correct it, or remove the row.`);
    return Array.from(values, (value) => (isBoolean ? value !== 0 : value + 0));
  }
  return Array.from({ length: shape[0] }, (_, row) => {
    const cells = Array.from<Label>(values.slice(row * width, (row + 1) * width));
    const hot = cells.indexOf(1);
    if (hot >= 0 && cells.every((cell, j) => cell === 0 || j === hot)) return hot;
    throw dataError(
      `${source}, row ${row + 1}: expected one label, or a one-hot row with a single 1, but found ${width} other values. ` +
        'Check that these are the labels.',
    );
  });
}

export function withLabels(data: Dataset, y: Label[], labelSource: string): Dataset {
  if (y.length === data.x.shape[0]) return { ...data, y, whyNoLabels: undefined };
  throw dataError(
    `${data.source} has ${data.x.shape[0]} rows but ${labelSource} has ${y.length} labels. Check that they belong together.`,
  );
}
