import { Allocator } from '../../compute/allocator.ts';
import { NET_ROUTINES, type NetJobFields, type NetRoutineName, netJob } from '../../compute/net-job.ts';
import { Workspace } from '../../compute/workspace.ts';

export const roundUp = (length: number, multiple: number): number => Math.ceil(length / multiple) * multiple;

/** In multiply-adds, what it costs to move one number to or from memory. */
export const MOVE_COST = 8;

/** How many chunks a pass over `size` numbers is worth. */
export const chunksFor = (size: number): number => Math.ceil(size / 2 ** 14);

const SAMPLES = 256;
/** Steps of this share of an array fall evenly on its rows and columns, whatever its shape. */
const GOLDEN_SECTION = (Math.sqrt(5) - 1) / 2;

/** An estimate of the share of the values that are not zero. */
export function density(values: Float32Array): number {
  let count = 0;
  for (let sample = 0; sample < SAMPLES; sample++) {
    const place = sample * GOLDEN_SECTION;
    if (values[Math.floor((place - Math.floor(place)) * values.length)] !== 0) count++;
  }
  return count / SAMPLES;
}

export interface Effort {
  chunks: number;
  /** Roughly how many multiply-adds. */
  cost: number;
  /** How many numbers each thread needs for itself. */
  scratch?: number;
}

/** A kernel may write a vector past what it uses, and no two threads should share a cache line. */
const SCRATCH_MARGIN = 64;

/** The memory of the tensors, and the threads that work on them. */
export class Device {
  readonly workspace: Workspace = new Workspace(NET_ROUTINES);
  readonly memory: Allocator = new Allocator(this.workspace.heap);
  #temporaries: Float32Array[] = [];

  /** An array with arbitrary contents, which lasts until the end of the present `scoped`. */
  temporary(length: number): Float32Array {
    const array = this.memory.allocate(length);
    this.#temporaries.push(array);
    return array;
  }

  /** Runs `work`, and then frees its temporaries, but for those that it has retained. */
  scoped<Result>(work: () => Result): Result {
    const mark = this.#temporaries.length;
    try {
      return work();
    } finally {
      for (const array of this.#temporaries.splice(mark)) this.memory.free(array);
    }
  }

  run<Name extends NetRoutineName>(name: Name, fields: NetJobFields<Name>, { chunks, cost, scratch }: Effort): void {
    const each = scratch === undefined ? 0 : roundUp(scratch, SCRATCH_MARGIN) + SCRATCH_MARGIN;
    this.scoped(() => {
      const shared = { chunks, scratch: each && this.temporary(each * this.workspace.threads), scratchBytes: 4 * each };
      this.workspace.runBlocking(netJob(name, { ...fields, ...shared }, chunks, cost));
    });
  }
}
