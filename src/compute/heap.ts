import { limitError } from '../base/errors.ts';
import { engine } from './engine.ts';
import { BOARD_END } from './job-board.ts';
import type { HeapMemory } from './memory.ts';
import { ADDRESS_SPACE, PAGE_BYTES, reserveMemory } from './memory.ts';

export const MEGABYTE = 2 ** 20;
const ALIGNMENT = 64;
export const MAX_HEAP_BYTES = ADDRESS_SPACE - 16 * MEGABYTE;

/** The capacity for work that needs about so many bytes. There are few sizes, so that heaps can be used again. */
export const capacityFor = (bytes: number): number =>
  [2 ** 26, 2 ** 28, 2 ** 30].find((capacity) => bytes + 2 * BOARD_END <= capacity) ?? ADDRESS_SPACE;

/** Work needed more than was foreseen. It starts again, in a heap of the greatest capacity. */
export class HeapOutgrown extends Error {}

export const LEANEST_MACHINE = "`kernel: 'linear'` `solver: 'asgd'` needs the least";

type HeapArray = Float64Array | Float32Array | Int32Array | Uint8Array;
interface HeapArrayType<Array extends HeapArray> {
  new (buffer: ArrayBuffer, byteOffset: number, length: number): Array;
  BYTES_PER_ELEMENT: number;
}

/** The memory that routines can reach. Arrays are allocated like a stack: `release` frees all since a `mark`. */
export class Heap {
  /** The address space that it asks for, once it is first used. */
  readonly capacity: number;
  #reserved: { memory: HeapMemory; capacity: number } | undefined;
  /** What a refusal suggests, beside fewer rows or columns. */
  advice: string = LEANEST_MACHINE;
  #limit: number = MAX_HEAP_BYTES;
  #buffer: ArrayBuffer = new ArrayBuffer(0);
  #top: number = BOARD_END;
  /** Nothing above this has been handed out, so it is still zeros. */
  #untouched: number = BOARD_END;

  constructor(capacity: number = ADDRESS_SPACE) {
    this.capacity = capacity;
  }

  /** The memory, and the capacity that the system granted. */
  get reserved(): { memory: HeapMemory; capacity: number } {
    this.#reserved ??= reserveMemory(BOARD_END, this.capacity, engine().name === 'native');
    return this.#reserved;
  }

  /** The most bytes that may be allocated at once. The capacity has no part in it, unless the system cut that down. */
  get limit(): number {
    const granted = this.reserved.capacity;
    return granted < this.capacity ? Math.min(this.#limit, granted - BOARD_END) : this.#limit;
  }

  set limit(bytes: number) {
    this.#limit = bytes;
  }

  get available(): number {
    return this.limit - (this.#top - BOARD_END);
  }

  mark(): number {
    return this.#top;
  }

  release(mark: number = BOARD_END): void {
    this.#top = mark;
  }

  /** Refuses now what would be refused part of the way through. */
  require(bytes: number): void {
    if (bytes <= this.available) return;
    const needed = Math.ceil((this.limit - this.available + bytes) / MEGABYTE);
    const isUsers = this.limit === this.#limit && needed * MEGABYTE <= MAX_HEAP_BYTES;
    const remedy = isUsers ? 'Raise `memory`, or use' : 'Use';
    throw limitError(
      `This problem needs at least ${needed} MB of working memory, and the limit is ${Math.floor(this.limit / MEGABYTE)} MB. ` +
        `${remedy} fewer rows or columns; ${this.advice}.`,
    );
  }

  /** An array with arbitrary contents. */
  reserve<Array extends HeapArray>(Type: HeapArrayType<Array>, length: number): Array {
    const bytes = Math.ceil((length * Type.BYTES_PER_ELEMENT) / ALIGNMENT) * ALIGNMENT;
    this.require(bytes);
    const start = this.#top;
    if (start + bytes > this.#buffer.byteLength) this.#grow(start + bytes);
    this.#top += bytes;
    this.#untouched = Math.max(this.#untouched, this.#top);
    return new Type(this.#buffer, start, length);
  }

  zeros<Array extends HeapArray>(Type: HeapArrayType<Array>, length: number): Array {
    const used = (this.#untouched - this.#top) / Type.BYTES_PER_ELEMENT;
    const array = this.reserve(Type, length);
    array.fill(0, 0, used);
    return array;
  }

  copy<Array extends HeapArray>(Type: HeapArrayType<Array>, values: ArrayLike<number>): Array {
    const array = this.reserve(Type, values.length);
    array.set(values);
    return array;
  }

  #grow(bytes: number): void {
    // Growing interrupts every thread, so it is done seldom; pages cost nothing until they are touched.
    const { memory, capacity } = this.reserved;
    if (bytes > capacity) throw new HeapOutgrown();
    const wanted = Math.min(capacity, bytes + 16 * MEGABYTE);
    try {
      if ('grow' in memory) memory.grow(Math.max(0, Math.ceil((wanted - memory.buffer.byteLength) / PAGE_BYTES)));
    } catch (cause) {
      const message = `The system refused ${Math.ceil(wanted / MEGABYTE)} MB of working memory. Lower \`memory\`, or use fewer rows.`;
      throw limitError(message, { cause });
    }
    this.#buffer = memory.buffer;
  }
}
