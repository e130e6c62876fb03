import { platform } from '#platform';
import { MachineError } from '../base/errors.ts';
import type { RoutineSetup } from './binding.ts';
import { bindRoutines, type RoutineGroup, requireRoutines, routineSetup } from './engine.ts';
import { Heap } from './heap.ts';
import type { Job, Work } from './job.ts';
import { JobBoard } from './job-board.ts';
import type { Thread } from './platform.ts';
import { Ramp } from './ramp.ts';

/** The longest that the event loop waits for its turn, but for one chunk. */
const TURN_MILLISECONDS = 25;
/** In multiply-adds: a job smaller than this is done before another thread could join in. */
const SHARED_JOB_COST = 4e5;
/** Workers start once about as much work has been seen as starting them costs. */
const WORKER_START_COST = 5e8;

/** A heap, the routines bound to it, and the workers that share it. It serves one computation at a time. */
export class Workspace {
  readonly heap: Heap;
  /** How many threads the present computation may use, the caller's included. */
  threads = 1;
  /** Undefined for those of predicting alone. */
  readonly routines: RoutineGroup | undefined;
  /** Made for the first job, so that work in plain JavaScript needs no WebAssembly. */
  #bound: { setup: RoutineSetup; board: JobBoard } | undefined;
  readonly #workers: (Thread | undefined)[] = [];
  readonly #ramp: Ramp = new Ramp();
  #crash: Error | undefined;
  #sharedCost = 0;
  #turnEnds = 0;

  constructor(routines: RoutineGroup | undefined, capacity?: number) {
    if (routines) requireRoutines(routines);
    this.routines = routines;
    this.heap = new Heap(capacity);
  }

  get #board(): JobBoard {
    if (!this.#bound) {
      const setup = routineSetup(this.heap.reserved, this.routines);
      this.#bound = { setup, board: new JobBoard(setup.memory, bindRoutines(setup), 0) };
    }
    return this.#bound.board;
  }

  get #isFinished(): boolean {
    return this.#bound?.board.finished ?? true;
  }

  /** False after a job was cut short or a worker died; such a workspace must be closed. */
  get reusable(): boolean {
    return this.#isFinished && !this.#crash;
  }

  /** Runs `work`, and then frees what it allocated. */
  *scoped<Result>(work: Work<Result>): Work<Result> {
    const mark = this.heap.mark();
    try {
      return yield* work;
    } finally {
      this.heap.release(mark);
    }
  }

  /** Runs `work` on the calling thread, without a pause. */
  runNow<Result>(work: Work<Result>): Result {
    for (;;) {
      const step = work.next();
      if (step.done) return step.value;
      if (step.value) this.#board.runAlone(step.value);
    }
  }

  /** Runs a short job on the calling thread. Workers do not hear of it, and so stay awake for the next. */
  runAlone(job: Job): void {
    this.#board.runAlone(job);
  }

  /** Runs one job on all its threads, without a pause. */
  runBlocking(job: Job): void {
    this.#board.post(job, this.#threadsFor(job));
    this.#board.finish(platform.maySleep);
  }

  /** Runs `work` on all its threads, giving the event loop regular turns. */
  async run<Result>(work: Work<Result>, signal?: AbortSignal): Promise<Result> {
    this.#sharedCost = 0;
    // It starts with a pause, since the caller may have been busy preparing the rows.
    for (let step: IteratorResult<Job | undefined, Result> = { value: undefined }; ; step = work.next()) {
      if (step.done) return step.value;
      if (step.value) this.#board.post(step.value, this.#threadsFor(step.value));
      do {
        this.#bound?.board.runChunk();
        if (performance.now() < this.#turnEnds) continue;
        await platform.nextTurn();
        signal?.throwIfAborted();
        if (this.#crash && !this.#isFinished) {
          throw new MachineError(`A worker thread crashed: ${this.#crash.message}`, { cause: this.#crash });
        }
        this.#turnEnds = performance.now() + TURN_MILLISECONDS;
      } while (!this.#isFinished);
    }
  }

  close(): void {
    for (const worker of this.#workers) worker?.stop();
  }

  #threadsFor({ chunks, cost }: Job): number {
    if (chunks < 2 || cost < SHARED_JOB_COST) return 1;
    this.#sharedCost += cost;
    const wanted = Math.min(this.threads, chunks, this.#ramp.threads);
    while (this.#sharedCost > WORKER_START_COST && this.#workers.length < wanted - 1) {
      const data = { ...this.#bound?.setup, thread: this.#workers.length + 1 };
      const onError = (error: Error): void => {
        this.#crash = error;
      };
      this.#workers.push(platform.startThread('routine-worker', { data, onError }));
    }
    return this.threads;
  }
}
