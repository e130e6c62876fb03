import type { Queue, QueueEvents } from 'bullmq';
import { InputError, MachineError } from '../base/errors.ts';
import type { Connection } from './connection.ts';
import { fetchOutcome, storeParcel } from './data-store.ts';
import { INVALID_ORDER, MISSING_DATA, type Outcome } from './protocol.ts';
import { fromText, type Parcel } from './wire.ts';

/** The most jobs in Redis at a time, and so the most that a fleet can work on at once. */
const WINDOW = 2000;
/** Events are lost while a connection is down, and jobs when Redis restarts, so all are looked up this often. */
const REVIEW_MILLISECONDS = 3000;
/** How often data may vanish before that is taken for a Redis that cannot hold it. */
const MAX_DATA_LOSSES = 5;
const JOB_OPTIONS = { attempts: 3, removeOnComplete: true, removeOnFail: true };

type OnResult = (id: string, result: unknown, seconds: number) => void;

export interface Channel {
  queue: Queue;
  events: QueueEvents;
}

export interface PendingJob {
  id: string;
  order: string;
  parcels: Parcel[];
}

/** Sees a list of jobs through a queue. It keeps no state in Redis but the jobs and their outcomes, so any part may restart. */
export class Batch {
  readonly #connection: Connection;
  readonly #channel: Channel;
  readonly #unsent: PendingJob[];
  readonly #open = new Map<string, PendingJob>();
  readonly #onResult: OnResult;
  readonly #dataLosses = new Map<string, number>();
  #failure: { error: unknown } | undefined;
  #reviewDue = false;
  #wake = (): void => {};

  constructor(connection: Connection, channel: Channel, jobs: PendingJob[], onResult: OnResult) {
    this.#connection = connection;
    this.#channel = channel;
    this.#unsent = jobs.toReversed();
    this.#onResult = onResult;
  }

  /** Resolves when every job has its outcome. */
  async run(signal: AbortSignal): Promise<void> {
    const { events } = this.#channel;
    const stopped = new Promise<never>((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));
    const reviews = setInterval(this.#review, REVIEW_MILLISECONDS);
    events.on('completed', this.#onCompleted).on('failed', this.#onFailed);
    try {
      // A command waits for as long as Redis is away.
      await Promise.race([this.#feed(signal), stopped]);
    } finally {
      clearInterval(reviews);
      // Outcomes that are still on their way are no longer wanted.
      this.#failure ??= { error: signal.reason };
      events.off('completed', this.#onCompleted).off('failed', this.#onFailed);
    }
  }

  /** Takes back the jobs that no worker has begun. Another run that wants one sends it again. */
  async withdraw(): Promise<void> {
    await Promise.allSettled([...this.#open.keys()].map((id) => this.#channel.queue.remove(id)));
  }

  async #feed(signal: AbortSignal): Promise<void> {
    await this.#channel.events.waitUntilReady();
    for (;;) {
      signal.throwIfAborted();
      if (this.#failure) throw this.#failure.error;
      if (this.#open.size + this.#unsent.length === 0) return;
      if (this.#reviewDue) {
        this.#reviewDue = false;
        await this.#settle([...this.#open.values()], signal);
      } else if (this.#unsent.length > 0 && this.#open.size <= 0.9 * WINDOW) {
        const fresh = this.#unsent.splice(this.#open.size - WINDOW).reverse();
        for (const job of fresh) this.#open.set(job.id, job);
        await this.#settle(fresh, signal);
      } else {
        await new Promise<void>((resolve) => {
          this.#wake = resolve;
        });
      }
    }
  }

  /** Collects those of the jobs that have ended, and sends those that Redis does not know. */
  async #settle(jobs: PendingJob[], signal: AbortSignal): Promise<void> {
    const { redis, address } = this.#connection;
    const { queue } = this.#channel;
    try {
      const known = await Promise.all(jobs.map(({ id }) => queue.getJob(id)));
      // A job is removed after its outcome is stored, so one that has neither, in this order, is lost.
      await Promise.all(jobs.filter((_, at) => !known[at]).map((job) => this.#collect(job)));
      for (const parcel of new Set(jobs.flatMap(({ id, parcels }) => (this.#open.has(id) ? parcels : [])))) {
        await storeParcel(redis, parcel, signal);
      }
      const absent = jobs.filter(({ id }, at) => !known[at] && this.#open.has(id));
      if (absent.length === 0 || this.#failure || signal.aborted) return;
      await queue.addBulk(
        absent.map(({ id, order }) => ({ name: 'task', data: order, opts: { ...JOB_OPTIONS, jobId: id } })),
      );
    } catch (cause) {
      const { name, message } = cause as Error;
      if (name !== 'ReplyError') throw cause;
      // These come of a restart, and the next review makes up for them.
      if (/^(LOADING|BUSY|NOSCRIPT)/.test(message)) return;
      throw new MachineError(`Redis at ${address} refused a command: ${message}`, { cause });
    }
  }

  readonly #review = (): void => {
    this.#reviewDue = true;
    this.#wake();
  };

  async #collect({ id, parcels }: PendingJob): Promise<void> {
    const text = await fetchOutcome(this.#connection.redis, parcels[0].hash, id);
    if (text === null || this.#failure || !this.#open.delete(id)) return;
    try {
      const outcome = fromText(text) as Outcome;
      if ('refusal' in outcome) throw new InputError(outcome.refusal);
      this.#onResult(id, outcome.result, outcome.seconds);
    } catch (error) {
      this.#failure = { error };
    }
    this.#wake();
  }

  readonly #onCompleted = ({ jobId }: { jobId: string }): void => {
    const job = this.#open.get(jobId);
    // A review asks again, and says what is wrong.
    if (job) this.#collect(job).catch(this.#review);
  };

  readonly #onFailed = ({ jobId, failedReason }: { jobId: string; failedReason: string }): void => {
    if (!this.#open.has(jobId)) return;
    const error = this.#errorOf(jobId, failedReason);
    if (error) this.#failure ??= { error };
    this.#review();
  };

  /** Undefined if the job is only to be sent again. */
  #errorOf(id: string, reason: string): Error | undefined {
    if (reason.startsWith(INVALID_ORDER)) return new InputError(reason.slice(INVALID_ORDER.length));
    if (reason !== MISSING_DATA) return new MachineError(`A task crashed every time it was tried. ${reason}`);
    const losses = (this.#dataLosses.get(id) ?? 0) + 1;
    this.#dataLosses.set(id, losses);
    if (losses < MAX_DATA_LOSSES) return undefined;
    return new MachineError(`Redis at ${this.#connection.address} keeps dropping the data. Raise its maxmemory.`);
  }
}
