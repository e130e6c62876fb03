// An array is stored in the narrowest type that holds all of its values exactly, and widened again when it is read.
// So whatever is to be small in a file only has to be rounded.

export type WideArray = Float64Array | Float32Array | Int32Array | Uint8Array;
/** A `Uint16Array` holds bfloat16: the upper halves of single-precision numbers. */
export type NarrowArray = WideArray | Int16Array | Uint16Array | Int8Array;

/** By their names in the safetensors layout. */
export const WIDE_TYPES = { F64: Float64Array, F32: Float32Array, I32: Int32Array, U8: Uint8Array };
export const ARRAY_TYPES = { ...WIDE_TYPES, I16: Int16Array, BF16: Uint16Array, I8: Int8Array };
export type TypeName = keyof typeof ARRAY_TYPES;

export const typeOf = (array: NarrowArray): TypeName =>
  (Object.keys(ARRAY_TYPES) as TypeName[]).find((name) => array instanceof ARRAY_TYPES[name]) as TypeName;

/** A shorter array would save less than it takes to say so. */
const SHORTEST = 64;

function holdsAll(array: WideArray, convert: (value: number) => number): boolean {
  for (let at = 0; at < array.length; at++) if (!Object.is(convert(array[at]), array[at])) return false;
  return true;
}

export function narrowed(array: WideArray): NarrowArray {
  if (array.length < SHORTEST || array instanceof Uint8Array) return array;
  if (holdsAll(array, (value) => value & 0xff)) return new Uint8Array(array);
  if (holdsAll(array, (value) => (value << 24) >> 24)) return new Int8Array(array);
  if (holdsAll(array, (value) => (value << 16) >> 16)) return new Int16Array(array);
  if (array instanceof Int32Array || !holdsAll(array, Math.fround)) return array;
  const singles = new Float32Array(array);
  const words = new Int32Array(singles.buffer);
  return words.some((word) => word & 0xffff) ? singles : new Uint16Array(words.map((word) => word >>> 16));
}

export function widened(array: NarrowArray, type: keyof typeof WIDE_TYPES): WideArray {
  if (!(array instanceof Uint16Array)) return new WIDE_TYPES[type](array);
  const words = new Int32Array(array);
  for (let at = 0; at < words.length; at++) words[at] <<= 16;
  return new WIDE_TYPES[type](new Float32Array(words.buffer));
}
