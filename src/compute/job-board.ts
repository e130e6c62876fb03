import { MachineError } from '../base/errors.ts';
import { HEAP_START } from './binding.ts';
import type { Job } from './job.ts';
import type { HeapMemory } from './memory.ts';
import type { RunRoutine } from './platform.ts';

const FIELDS_START = HEAP_START + 512;
/** The first byte after the board. */
export const BOARD_END = FIELDS_START + 512;

// Counters that threads write lie a cache line apart.
const [ISSUED, FIRST, ROUTINE, THREADS, CRASHED, TAKEN, DONE] = [0, 1, 2, 3, 4, 32, 64];
/** Jobs of one fit follow each other closely, and falling asleep between them would cost more than this wait. */
const SPINS_BEFORE_SLEEP = 50_000;
const NAP_MILLISECONDS = 0.1;

/**
 * Hands the chunks of one job at a time to whichever threads are awake. Each chunk has a ticket, and ticket
 * numbers run on from job to job, so a slow thread can never take a chunk of a job that has ended. Nobody
 * waits for a worker that has taken no ticket: one that is still starting, or has died, delays nothing.
 */
export class JobBoard {
  readonly #counters: Int32Array;
  readonly #fields: Float64Array;
  readonly #run: RunRoutine;
  readonly #thread: number;

  constructor(memory: HeapMemory, run: RunRoutine, thread: number) {
    this.#counters = new Int32Array(memory.buffer, HEAP_START, 128);
    this.#fields = new Float64Array(memory.buffer, FIELDS_START, 64);
    this.#run = run;
    this.#thread = thread;
  }

  /** Runs a job on this thread alone. */
  runAlone({ routine, fields, chunks }: Job): void {
    this.#fields.set(fields);
    for (let chunk = 0; chunk < chunks; chunk++) this.#run(routine, FIELDS_START, chunk, this.#thread);
  }

  /** Offers a job to the threads numbered below `threads`. The job before it must have finished. */
  post({ routine, fields, chunks }: Job, threads: number): void {
    const counters = this.#counters;
    this.#fields.set(fields);
    counters[ROUTINE] = routine;
    counters[THREADS] = threads;
    counters[FIRST] = counters[ISSUED];
    Atomics.add(counters, ISSUED, chunks);
    if (threads > 1) Atomics.notify(counters, ISSUED);
  }

  /** Runs one chunk; false if none is left for this thread. */
  runChunk(): boolean {
    const counters = this.#counters;
    for (;;) {
      const ticket = Atomics.load(counters, TAKEN);
      if (ticket === Atomics.load(counters, ISSUED) || this.#thread >= counters[THREADS]) return false;
      if (Atomics.compareExchange(counters, TAKEN, ticket, ticket + 1) !== ticket) continue;
      this.#run(counters[ROUTINE], FIELDS_START, (ticket - counters[FIRST]) | 0, this.#thread);
      Atomics.add(counters, DONE, 1);
      return true;
    }
  }

  get finished(): boolean {
    return Atomics.load(this.#counters, DONE) === this.#counters[ISSUED];
  }

  /** Takes part in the posted job, and then waits for the chunks that other threads have taken. */
  finish(maySleep: boolean): void {
    const counters = this.#counters;
    while (this.runChunk());
    for (let spin = 0; !this.finished; spin++) {
      if (spin < SPINS_BEFORE_SLEEP) continue;
      // A worker's error event cannot arrive while this thread is busy.
      if (Atomics.load(counters, CRASHED)) throw new MachineError('A worker thread crashed.');
      if (maySleep) Atomics.wait(counters, CRASHED, 0, NAP_MILLISECONDS);
    }
  }

  /** A worker's whole life. */
  serve(): never {
    const counters = this.#counters;
    for (;;) {
      const seen = Atomics.load(counters, ISSUED);
      try {
        while (this.runChunk());
      } catch (error) {
        Atomics.store(counters, CRASHED, 1);
        throw error;
      }
      const spins = this.#thread < counters[THREADS] ? SPINS_BEFORE_SLEEP : 0;
      for (let spin = 0; spin < spins && Atomics.load(counters, ISSUED) === seen; spin++);
      // Even a wait that ends at once takes a lock, which the posting thread needs too.
      if (Atomics.load(counters, ISSUED) === seen) Atomics.wait(counters, ISSUED, seen);
    }
  }
}
