import { fromBase64, toBase64 } from '@exodus/bytes/base64.js';
import { crc32 } from '../base/crc32.ts';
import { modelError } from '../base/errors.ts';
import { migrated } from './migration.ts';
import type { NarrowArray, TypeName, WideArray } from './narrow-arrays.ts';
import { ARRAY_TYPES, narrowed, typeOf, WIDE_TYPES, widened } from './narrow-arrays.ts';

export type StoredArrays = Record<string, WideArray>;

/** What any model is stored as: a JSON head and named arrays. */
export interface StoredModel {
  head: Record<string, unknown>;
  arrays: StoredArrays;
  /** Whether its arrays may be written in narrower types. Those that the manual describes may not. */
  isNarrow?: boolean;
}

/** The same as it lies in a file. */
interface Written {
  head: Record<string, unknown>;
  arrays: Record<string, NarrowArray>;
}

const FORMAT = 'marginkit-model';
/** Raise this for any change that an earlier release would misread, and keep a fixture of each version. */
const FORMAT_VERSION = 3;
/** Node's longest string. */
const MAX_JSON_BYTES = 2 ** 29 - 2 ** 20;

const bytesOf = (array: ArrayBufferView): Uint8Array =>
  new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
const textChecksum = (text: string): string => String(crc32(new TextEncoder().encode(text)));
export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null;

/** Throws unless `holds`; `fault` completes "The model is damaged: …". */
export function demand(holds: boolean, fault: string): asserts holds {
  if (!holds) throw modelError(`The model is damaged: ${fault}. Copy or train it again.`);
}

/** The head gains the format's name and version, a checksum of each array, and the types of those that were narrowed. */
function written({ head: { formatVersion, ...own }, arrays: given, isNarrow }: StoredModel): Written {
  const arrays = Object.entries(given).map(([name, array]) => [name, isNarrow ? narrowed(array) : array] as const);
  const checksums = Object.fromEntries(arrays.map(([name, array]) => [name, crc32(bytesOf(array))]));
  const wideTypes = Object.fromEntries(
    arrays.flatMap(([name, array]) => (typeOf(array) === typeOf(given[name]) ? [] : [[name, typeOf(given[name])]])),
  );
  return {
    head: { format: FORMAT, formatVersion: FORMAT_VERSION, ...own, checksums, ...(isNarrow && { wideTypes }) },
    arrays: Object.fromEntries(arrays),
  };
}

/** Checks what was read against its checksums, which version 1 does not have, and brings it to today's form. */
function opened({ head: { checksums, wideTypes, ...head }, arrays }: Written): StoredModel {
  if (head.formatVersion !== 1 || checksums !== undefined) {
    demand(isObject(checksums), 'it has no checksums');
    for (const name of new Set([...Object.keys(arrays), ...Object.keys(checksums)])) {
      demand(Object.hasOwn(arrays, name), `the array "${name}" is missing`);
      demand(checksums[name] === crc32(bytesOf(arrays[name])), `the array "${name}" does not match its checksum`);
    }
  }
  const wide = Object.entries(arrays).map(([name, array]) => {
    const type = Object.hasOwn(Object(wideTypes), name) ? Object(wideTypes)[name] : typeOf(array);
    demand(Object.hasOwn(WIDE_TYPES, type), `the array "${name}" has an unknown type`);
    return [name, type === typeOf(array) ? array : widened(array, type)];
  });
  return { ...migrated({ head, arrays: Object.fromEntries(wide) as StoredArrays }), isNarrow: wideTypes !== undefined };
}

export function toJson(stored: StoredModel): object {
  const { head, arrays } = written(stored);
  const bytes = Object.values(arrays).reduce((total, array) => total + array.byteLength, 0);
  if ((bytes * 4) / 3 > MAX_JSON_BYTES) {
    throw modelError('This model is too large for JSON. Use toBytes(), or a file name that does not end in .json.');
  }
  const encoded = Object.entries(arrays).map(([name, array]) => [
    name,
    { dtype: typeOf(array), base64: toBase64(bytesOf(array) as Uint8Array<ArrayBuffer>) },
  ]);
  return { ...structuredClone(head), arrays: Object.fromEntries(encoded) };
}

/** The safetensors layout: the header's length in 8 bytes, the JSON header, and the arrays. */
export function toSafetensors(stored: StoredModel): Uint8Array {
  const { head, arrays } = written(stored);
  const marginkit = JSON.stringify(head);
  const header: Record<string, unknown> = { __metadata__: { marginkit, checksum: textChecksum(marginkit) } };
  // The wider type goes first, so that every array is aligned without gaps.
  const ordered = Object.entries(arrays).sort(([, a], [, b]) => b.BYTES_PER_ELEMENT - a.BYTES_PER_ELEMENT);
  let end = 0;
  for (const [name, array] of ordered) {
    header[name] = { dtype: typeOf(array), shape: [array.length], data_offsets: [end, end + array.byteLength] };
    end += array.byteLength;
  }
  const text = new TextEncoder().encode(JSON.stringify(header));
  let at = 8 + 8 * Math.ceil(text.length / 8);
  const bytes = new Uint8Array(at + end);
  new DataView(bytes.buffer).setBigUint64(0, BigInt(at - 8), true);
  bytes.fill(0x20, 8, at).set(text, 8);
  for (const [, array] of ordered) {
    bytes.set(bytesOf(array), at);
    at += array.byteLength;
  }
  return bytes;
}

function notAModel(): never {
  throw modelError('This is not a marginkit model. Make one with "marginkit train DATA --out MODEL".');
}

function parseJson(text: string): unknown {
  if (!/^\s*\{/.test(text)) notAModel();
  try {
    return JSON.parse(text.trimStart());
  } catch (error) {
    demand(false, `its JSON is cut off or broken (${(error as Error).message})`);
  }
}

/** Copying and freezing a head recurse into it. */
export function isShallow(value: unknown, levels = 32): boolean {
  return !isObject(value) || (levels > 0 && Object.values(value).every((member) => isShallow(member, levels - 1)));
}

function checkedHead(value: unknown): Record<string, unknown> {
  if (!isObject(value) || value.format !== FORMAT) notAModel();
  const { formatVersion } = value;
  demand(Number.isInteger(formatVersion) && (formatVersion as number) >= 1, 'it has no format version');
  if ((formatVersion as number) > FORMAT_VERSION) {
    throw modelError(
      `The model has format version ${formatVersion}, and this marginkit reads up to ${FORMAT_VERSION}. Upgrade marginkit.`,
    );
  }
  demand(isShallow(value), 'it is nested too deeply');
  return value;
}

/** Nobody else may hold `bytes`. */
function toArray(name: string, dtype: unknown, bytes: Uint8Array<ArrayBuffer>): NarrowArray {
  demand(typeof dtype === 'string' && Object.hasOwn(ARRAY_TYPES, dtype), `the array "${name}" has an unknown type`);
  const Values = ARRAY_TYPES[dtype as TypeName];
  demand(bytes.length % Values.BYTES_PER_ELEMENT === 0, `the array "${name}" is cut off`);
  return new Values((bytes.length === bytes.buffer.byteLength ? bytes : bytes.slice()).buffer);
}

function fromJson(value: unknown): StoredModel {
  const { arrays, ...head } = checkedHead(value);
  demand(isObject(arrays), 'it has no arrays');
  const decoded = Object.entries(arrays).map(([name, entry]) => {
    demand(isObject(entry) && typeof entry.base64 === 'string', `the array "${name}" has no contents`);
    let bytes: Uint8Array<ArrayBuffer>;
    try {
      bytes = fromBase64(entry.base64, { padding: true });
    } catch {
      demand(false, `the array "${name}" is not base64`);
    }
    return [name, toArray(name, entry.dtype, bytes)];
  });
  return opened({ head: structuredClone(head), arrays: Object.fromEntries(decoded) });
}

function fromSafetensors(bytes: Uint8Array): StoredModel {
  const cutOff = (needed: number): string => `it is cut off after ${bytes.length} of at least ${needed} bytes`;
  const start = 8 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  demand(start <= bytes.length, cutOff(start));
  const { __metadata__: metadata, ...entries } = parseJson(
    new TextDecoder().decode(bytes.subarray(8, start)),
  ) as StoredModel['head'];
  if (!isObject(metadata) || typeof metadata.marginkit !== 'string') notAModel();
  const head = checkedHead(parseJson(metadata.marginkit));
  const isUnchecked = head.formatVersion === 1 && metadata.checksum === undefined;
  demand(isUnchecked || metadata.checksum === textChecksum(metadata.marginkit), 'its head does not match its checksum');
  let claimed = start;
  const arrays = Object.entries(entries).map(([name, entry]) => {
    demand(isObject(entry) && Array.isArray(entry.data_offsets), `the array "${name}" has no place`);
    const [first, end] = entry.data_offsets;
    demand(
      Number.isInteger(first) && Number.isInteger(end) && first >= 0 && end >= first,
      `the array "${name}" has no place`,
    );
    claimed += end - first;
    demand(Math.max(claimed, start + end) <= bytes.length, cutOff(Math.max(claimed, start + end)));
    return [name, toArray(name, entry.dtype, new Uint8Array(bytes.subarray(start + first, start + end)))];
  });
  return opened({ head, arrays: Object.fromEntries(arrays) });
}

/** Reads JSON text, its parsed object, or the bytes of either form. */
export function parseStored(source: unknown): StoredModel {
  if (typeof source === 'string') return fromJson(parseJson(source));
  if (!(source instanceof ArrayBuffer || ArrayBuffer.isView(source))) return fromJson(source);
  const bytes = source instanceof ArrayBuffer ? new Uint8Array(source) : bytesOf(source);
  demand(bytes.length > 8, `it is cut off after ${bytes.length} bytes`);
  // The high half of a safetensors header's length is zeros, which JSON text never holds.
  if (bytes.subarray(4, 8).every((byte) => byte === 0)) return fromSafetensors(bytes);
  if (bytes.length > MAX_JSON_BYTES) notAModel();
  return fromJson(parseJson(new TextDecoder().decode(bytes)));
}
