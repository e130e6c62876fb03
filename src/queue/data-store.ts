import { createHash } from 'node:crypto';
import type { Redis } from 'ioredis';
import { MEGABYTE } from '../compute/heap.ts';
import { PREFIX } from './protocol.ts';
import { type Parcel, rechunked } from './wire.ts';

// A parcel is a Redis hash: its chunks by number, and `size`, which is written last. A second hash holds the outcomes
// of the tasks on it. A run deletes both when it ends.

/** Small enough that the commands that renew a lock never wait long behind one. */
const CHUNK_BYTES = 4 * MEGABYTE;
/** A worker forgets the parcels that it used longest ago when it holds more than this. */
const CACHE_BYTES = 2048 * MEGABYTE;

/** How long both outlast a command that is killed outright. A running one renews them every few seconds. */
const KEEP_SECONDS = 10 * 60;

const keyOf = (hash: string): string => `${PREFIX}:data:${hash}`;
const outcomesKeyOf = (hash: string): string => `${PREFIX}:outcomes:${hash}`;

/** In one step, so that a task that ends after its run has cleared up leaves nothing behind. */
const STORE_OUTCOME = `
if redis.call('exists', KEYS[1]) == 0 then return end
redis.call('hset', KEYS[2], ARGV[1], ARGV[2])
redis.call('expire', KEYS[2], ARGV[3])`;

export async function storeOutcome(redis: Redis, hash: string, id: string, outcome: string): Promise<void> {
  await redis.eval(STORE_OUTCOME, 2, keyOf(hash), outcomesKeyOf(hash), id, outcome, KEEP_SECONDS);
}

export const fetchOutcome = (redis: Redis, hash: string, id: string): Promise<string | null> =>
  redis.hget(outcomesKeyOf(hash), id);

export async function deleteParcels(redis: Redis, hashes: readonly string[]): Promise<void> {
  if (hashes.length > 0) await redis.del(hashes.flatMap((hash) => [keyOf(hash), outcomesKeyOf(hash)]));
}

/** Sends a parcel unless Redis has it whole, and renews it. Nothing more is sent once `signal` aborts. */
export async function storeParcel(redis: Redis, { hash, pieces }: Parcel, signal: AbortSignal): Promise<void> {
  const key = keyOf(hash);
  const size = pieces.reduce((total, piece) => total + piece.length, 0);
  const put = (field: string | number, value: Buffer | number): Promise<unknown> => {
    signal.throwIfAborted();
    return Promise.all([redis.hset(key, field, value), redis.expire(key, KEEP_SECONDS)]);
  };
  const renewals = [key, outcomesKeyOf(hash)].map((each) => redis.expire(each, KEEP_SECONDS));
  const [fields] = await Promise.all([redis.hlen(key), ...renewals]);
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
