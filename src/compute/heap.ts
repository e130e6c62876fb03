import { limitError } from '../base/errors.ts';
import { BOARD_END } from './job-board.ts';

export const MEGABYTE = 2 ** 20;
const PAGE_BYTES = 2 ** 16;
const ALIGNMENT = 64;
/** WebAssembly addresses 4 GiB. */
export const MAX_HEAP_BYTES = 2 ** 32 - 16 * MEGABYTE;

type HeapArray = Float64Array | Float32Array | Int32Array | Uint8Array;
interface HeapArrayType<Array extends HeapArray> {
  new (buffer: ArrayBuffer, byteOffset: number, length: number): Array;
  BYTES_PER_ELEMENT: number;
}

/** The memory that routines can reach. Arrays are allocated like a stack: `release` frees all since a `mark`. */
export class Heap {
  // A shared memory can be made even where it cannot be posted, and growing it leaves earlier arrays valid.
  readonly memory: WebAssembly.Memory = new WebAssembly.Memory({
    initial: Math.ceil(BOARD_END / PAGE_BYTES),
    maximum: 2 ** 32 / PAGE_BYTES,
    shared: true,
  });
  /** The most bytes that may be allocated at once. */
  limit: number = MAX_HEAP_BYTES;
  #buffer: ArrayBuffer = this.memory.buffer;
  #top: number = BOARD_END;
  /** Nothing above this has been handed out, so it is still zeros. */
  #untouched: number = BOARD_END;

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
    const remedy = needed * MEGABYTE <= MAX_HEAP_BYTES ? 'Raise `memory`, or use' : 'Use';
    throw limitError(
      `This problem needs at least ${needed} MB of working memory, and the limit is ${Math.floor(this.limit / MEGABYTE)} MB. ` +
        `${remedy} fewer rows or columns; \`kernel: 'linear'\` \`solver: 'asgd'\` needs the least.`,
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
    const wanted = Math.min(2 ** 32, bytes + 16 * MEGABYTE);
    try {
      this.memory.grow(Math.ceil((wanted - this.#buffer.byteLength) / PAGE_BYTES));
    } catch (cause) {
      const message = `The system refused ${Math.ceil(wanted / MEGABYTE)} MB of working memory. Lower \`memory\`, or use fewer rows.`;
      throw limitError(message, { cause });
    }
    this.#buffer = this.memory.buffer;
  }
}
