import { createHash } from 'node:crypto';

// JSON, but exact: a result must come back from a worker as it would from a thread.

const ARRAY_TYPES = {
  Float64Array,
  Float32Array,
  Int32Array,
  Uint32Array,
  Int16Array,
  Uint16Array,
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
};
/** Starts a list that stands for something else. No file reader lets a NUL into a label. */
const TAG = '\0';
const ALIGNMENT = 8;

const aligned = (bytes: number): number => ALIGNMENT * Math.ceil(bytes / ALIGNMENT);

export function toText(value: unknown, placeArray?: (array: ArrayBufferView) => number): string {
  return JSON.stringify(value, function (this: Record<string, unknown>, key: string, converted: unknown) {
    // A Buffer has been through its own toJSON by now.
    const member = this[key];
    if (Object.is(member, -0)) return [TAG, 'Number', '-0'];
    if (typeof member === 'number' && !Number.isFinite(member)) return [TAG, 'Number', String(member)];
    if (!ArrayBuffer.isView(member)) return converted;
    if (!placeArray) throw new TypeError(`The typed array "${key}" needs a parcel.`);
    const array = member as Uint8Array;
    return [TAG, array[Symbol.toStringTag], placeArray(array), array.length];
  });
}

export function fromText(text: string, arrays?: Uint8Array): unknown {
  return JSON.parse(text, (_, member) => {
    if (!Array.isArray(member) || member[0] !== TAG) return member;
    const [, type, place, length] = member;
    if (type === 'Number') return Number(place);
    if (!arrays || !Object.hasOwn(ARRAY_TYPES, type)) throw new SyntaxError(`Unexpected ${JSON.stringify(type)}.`);
    const Type = ARRAY_TYPES[type as keyof typeof ARRAY_TYPES];
    return new Type(arrays.buffer as ArrayBuffer, arrays.byteOffset + place, length);
  });
}

/** Plain data with typed arrays, as bytes: the text's length, the text, and the arrays, each aligned. */
export interface Parcel {
  /** The SHA-256 of the bytes. */
  hash: string;
  /** The bytes, in pieces that are mostly views of the arrays themselves. */
  pieces: Uint8Array[];
}

export function toParcel(value: unknown): Parcel {
  const body: Uint8Array[] = [];
  let size = 0;
  const text = Buffer.from(
    toText(value, ({ buffer, byteOffset, byteLength }) => {
      body.push(new Uint8Array(buffer, byteOffset, byteLength), new Uint8Array(aligned(byteLength) - byteLength));
      size += aligned(byteLength);
      return size - aligned(byteLength);
    }),
  );
  const head = Buffer.alloc(ALIGNMENT + aligned(text.length));
  head.writeUInt32LE(text.length);
  head.set(text, ALIGNMENT);
  const pieces = [head, ...body];
  return { hash: hashOf(pieces), pieces };
}

/** The arrays are views of `buffer`. */
export function fromParcel(buffer: ArrayBufferLike): unknown {
  const bytes = Buffer.from(buffer);
  const length = bytes.readUInt32LE();
  return fromText(bytes.toString('utf8', ALIGNMENT, ALIGNMENT + length), bytes.subarray(ALIGNMENT + aligned(length)));
}

/** The same bytes, in pieces of `size` but for the last. */
export function* rechunked(pieces: Uint8Array[], size: number): Generator<Buffer> {
  let [chunk, filled] = [Buffer.allocUnsafe(size), 0];
  for (const piece of pieces) {
    for (let at = 0; at < piece.length; ) {
      const part = piece.subarray(at, at + size - filled);
      chunk.set(part, filled);
      at += part.length;
      filled += part.length;
      if (filled < size) continue;
      yield chunk;
      [chunk, filled] = [Buffer.allocUnsafe(size), 0];
    }
  }
  if (filled > 0) yield chunk.subarray(0, filled);
}

function hashOf(pieces: Uint8Array[]): string {
  const hash = createHash('sha256');
  // Node hashes at most 2 GiB at a time.
  for (const chunk of rechunked(pieces, 2 ** 16)) hash.update(chunk);
  return hash.digest('hex');
}
