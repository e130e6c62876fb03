import { createHash } from 'node:crypto';
import type { Redis } from 'ioredis';
import { MEGABYTE } from '../../compute/heap.ts';
import { KEEP_SECONDS, PREFIX } from './protocol.ts';
import { type Parcel, rechunked } from './wire.ts';

// A parcel is a Redis hash: its chunks by number, and `size`, which is written last.

/** Small enough that the commands that renew a lock never wait long behind one. */
const CHUNK_BYTES = 4 * MEGABYTE;
/** A worker forgets the parcels that it used longest ago when it holds more than this. */
const CACHE_BYTES = 2048 * MEGABYTE;

const keyOf = (hash: string): string => `${PREFIX}:data:${hash}`;

/** Sends a parcel unless Redis has it whole, and keeps it there for another day. */
export async function storeParcel(redis: Redis, { hash, pieces }: Parcel): Promise<void> {
  const key = keyOf(hash);
  const size = pieces.reduce((total, piece) => total + piece.length, 0);
  const put = (field: string | number, value: Buffer | number): Promise<unknown> =>
    Promise.all([redis.hset(key, field, value), redis.expire(key, KEEP_SECONDS)]);
  const [fields] = await Promise.all([redis.hlen(key), redis.expire(key, KEEP_SECONDS)]);
  if (fields === Math.ceil(size / CHUNK_BYTES) + 1) return;
  let number = 0;
  for (const chunk of rechunked(pieces, CHUNK_BYTES)) await put(number++, chunk);
  await put('size', size);
}

/** Undefined if Redis lacks any of it. A damaged one is deleted, so that it is sent again. */
async function fetchParcel(redis: Redis, hash: string): Promise<SharedArrayBuffer | undefined> {
  const key = keyOf(hash);
  const [size, fields] = await Promise.all([redis.hget(key, 'size').then(Number), redis.hlen(key)]);
  if (!(size > 0 && fields === Math.ceil(size / CHUNK_BYTES) + 1)) return undefined;
  const bytes = new Uint8Array(new SharedArrayBuffer(size));
  const found = createHash('sha256');
  for (let at = 0; at < size; at += CHUNK_BYTES) {
    const chunk = (await redis.hgetBuffer(key, String(at / CHUNK_BYTES)))?.subarray(0, size - at);
    if (!chunk) return undefined;
    bytes.set(chunk, at);
    found.update(chunk);
  }
  if (found.digest('hex') === hash) return bytes.buffer;
  await redis.del(key);
  return undefined;
}

/** A worker's copies of the data, which all its threads share. */
export class ParcelCache {
  readonly #redis: Redis;
  /** The most recently used is last. */
  readonly #held = new Map<string, SharedArrayBuffer>();
  readonly #coming = new Map<string, Promise<SharedArrayBuffer | undefined>>();

  constructor(redis: Redis) {
    this.#redis = redis;
  }

  async get(hash: string): Promise<SharedArrayBuffer | undefined> {
    const parcel = this.#held.get(hash) ?? (await this.#fetchOnce(hash));
    if (!parcel) return undefined;
    this.#held.delete(hash);
    let bytes = [...this.#held.values()].reduce((total, other) => total + other.byteLength, 0);
    for (const [oldest, { byteLength }] of this.#held) {
      if (bytes <= CACHE_BYTES) break;
      this.#held.delete(oldest);
      bytes -= byteLength;
    }
    this.#held.set(hash, parcel);
    return parcel;
  }

  #fetchOnce(hash: string): Promise<SharedArrayBuffer | undefined> {
    const coming = this.#coming.get(hash) ?? fetchParcel(this.#redis, hash).finally(() => this.#coming.delete(hash));
    this.#coming.set(hash, coming);
    return coming;
  }
}
