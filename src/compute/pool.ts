import { platform } from '#platform';
import { optionError } from '../base/errors.ts';
import { counted } from '../base/messages.ts';
import { MAX_THREADS } from './binding.ts';
import type { RoutineGroup } from './engine.ts';
import { engine } from './engine.ts';
import { capacityFor, HeapOutgrown, LEANEST_MACHINE, MAX_HEAP_BYTES, MEGABYTE } from './heap.ts';
import type { Work } from './job.ts';
import { ADDRESS_SPACE } from './memory.ts';
import { Workspace } from './workspace.ts';

export interface Resources {
  /** How many threads to use; all cores by default. The result does not depend on it. */
  threads?: number;
  /**
   * The most megabytes that a fit may use for its copy of the data and its cache of kernel rows. By default
   * the data may take up to 4,080 and the cache 1,024. The cache's size changes no result. A limit that leaves no
   * room to factor a small problem's matrix changes the method, and so the result within `tol`.
   */
  memory?: number;
  /** Ends the work within a second, rejecting with the signal's reason. */
  signal?: AbortSignal;
}

/** Further computations wait for their turn: V8 reserves gigabytes of address space around each workspace. */
const MAX_AT_ONCE = 8;
/** A heap cannot shrink, so one that has stood idle this long is left to the garbage collector. */
const IDLE_MILLISECONDS = 5000;

const idle: Workspace[] = [];
const waiting: (() => void)[] = [];
let running = 0;
let cancelTrim: (() => void) | undefined;

export function threadCount(threads: number = platform.cores()): number {
  if (!Number.isInteger(threads) || threads < 1) {
    throw optionError(`\`threads\`: expected a whole number of at least 1 but found ${threads}.`);
  }
  return Math.min(threads, MAX_THREADS);
}

/** Such as "native SIMD (avx2), 2 threads". */
export function engineText(threads?: number): string {
  const { name, instructionSet } = engine();
  return `${name === 'wasm' ? 'WebAssembly' : 'native'} SIMD (${instructionSet}), ${counted(threadCount(threads), 'thread')}`;
}

function heapLimit(memory: number | undefined): number {
  if (memory === undefined) return MAX_HEAP_BYTES;
  if (typeof memory !== 'number' || !(memory > 0)) {
    throw optionError(`\`memory\`: expected a positive number of megabytes but found ${memory}.`);
  }
  return Math.min(MAX_HEAP_BYTES, memory * MEGABYTE);
}

function takeTurn(signal: AbortSignal | undefined): Promise<void> {
  signal?.throwIfAborted();
  return new Promise((resolve, reject) => {
    const giveUp = (): void => {
      waiting.splice(waiting.indexOf(start), 1);
      reject(signal?.reason);
    };
    const start = (): void => {
      signal?.removeEventListener('abort', giveUp);
      running++;
      resolve();
    };
    if (running < MAX_AT_ONCE) return start();
    waiting.push(start);
    signal?.addEventListener('abort', giveUp, { once: true });
  });
}

function putBack(workspace: Workspace): void {
  if (!workspace.reusable) {
    workspace.close();
    return;
  }
  workspace.heap.release();
  idle.push(workspace);
  cancelTrim?.();
  cancelTrim = platform.later(() => {
    for (const unused of idle.splice(0)) unused.close();
  }, IDLE_MILLISECONDS);
}

/** Rows are predicted in batches, so only a large model needs more. */
export const PREDICTING_BYTES = 2 ** 27;

/** Runs a computation in a workspace of its own, on threads. If it needs more than `bytes`, it may be run twice. */
export async function compute<Result>(
  resources: Resources,
  work: (workspace: Workspace) => Work<Result>,
  routines?: RoutineGroup,
  bytes: number = PREDICTING_BYTES,
): Promise<Result> {
  const { threads, memory, signal } = resources;
  const [count, limit] = [threadCount(threads), heapLimit(memory)];
  const capacity = capacityFor(Math.min(bytes, limit));
  await takeTurn(signal);
  let workspace: Workspace | undefined;
  try {
    // The solvers' module has the routines of predicting too, which that of the trees does not.
    const at = idle.findLastIndex(
      (each) => (routines ? each.routines === routines : !each.routines?.first) && each.heap.capacity >= capacity,
    );
    workspace = at < 0 ? new Workspace(routines, capacity) : idle.splice(at, 1)[0];
    workspace.threads = count;
    workspace.heap.limit = limit;
    workspace.heap.advice = LEANEST_MACHINE;
    return await workspace.run(work(workspace), signal);
  } catch (error) {
    if (!(error instanceof HeapOutgrown)) throw error;
  } finally {
    if (workspace) putBack(workspace);
    running--;
    waiting.shift()?.();
  }
  return compute(resources, work, routines, ADDRESS_SPACE);
}
