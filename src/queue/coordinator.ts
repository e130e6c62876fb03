import { setTimeout as sleep } from 'node:timers/promises';
import { positionsByKey } from '../base/vectors.ts';
import { columnsInUse } from '../data/disclosure.ts';
import type { Labelled } from '../model/targets.ts';
import { checksumOf } from '../node/checksum.ts';
import { taskEngine } from '../node/task-engine.ts';
import type { RunOptions, TaskRunner } from '../selection/runner.ts';
import type { ResultOf, Task, TaskData } from '../selection/task.ts';
import { dataPositions } from '../selection/task.ts';
import { Batch, type Channel, type PendingJob } from './batch.ts';
import { type Connection, connect } from './connection.ts';
import { deleteParcels } from './data-store.ts';
import { type Order, PREFIX, queueName } from './protocol.ts';
import { type Patience, watch } from './watchdog.ts';
import { type Parcel, toParcel, toText } from './wire.ts';

/** A Redis that does not answer must not keep the command from ending. */
const CLEAR_UP_MILLISECONDS = 2000;

/** Hands tasks to the workers of a queue, and gives what they would give here. */
export class Coordinator {
  readonly #connection: Connection;
  readonly #patience: Patience;
  readonly #channels = new Map<string, Channel>();
  readonly #parcels = new WeakMap<TaskData<Labelled>, Parcel>();
  readonly #sent = new Set<string>();
  readonly #withdrawals: Promise<void>[] = [];

  private constructor(connection: Connection, patience: Patience) {
    this.#connection = connection;
    this.#patience = patience;
  }

  static async open(url: string, patience: Patience): Promise<Coordinator> {
    return new Coordinator(await connect(url), patience);
  }

  readonly run: TaskRunner = async (stage, datasets, tasks, options) => {
    if (tasks.length === 0) return [];
    const name = queueName(await taskEngine(tasks, options.engine));
    const jobs = tasks.map((task) => this.#jobOf(task, datasets, name));
    return (await this.#collect(stage, name, jobs, options)) as never;
  };

  /** Deletes the run's data and results from Redis, and disconnects. */
  async close(): Promise<void> {
    const { redis, address } = this.#connection;
    let isDeleted = false;
    const deletion = deleteParcels(redis, [...this.#sent]).then(() => {
      isDeleted = true;
    });
    const patience = sleep(CLEAR_UP_MILLISECONDS, undefined, { ref: false });
    if (redis.status === 'ready') await Promise.race([Promise.allSettled([deletion, ...this.#withdrawals]), patience]);
    else deletion.catch(() => {});
    if (!isDeleted && this.#sent.size > 0) {
      this.#patience.onNotice?.(
        `Could not delete this run's data from Redis at ${address}. It expires in ten minutes.`,
      );
    }
    for (const { queue, events } of this.#channels.values()) void Promise.allSettled([queue.close(), events.close()]);
    this.#connection.close();
  }

  #jobOf(task: Task, datasets: TaskData<Labelled>[], engine: string): PendingJob {
    const sets = dataPositions(task).map((position) => datasets[position]);
    const parcels = sets.map((set) => {
      const parcel = this.#parcels.get(set) ?? toParcel({ ...set, data: columnsInUse(set.data, sets[0].data) });
      this.#parcels.set(set, parcel);
      this.#sent.add(parcel.hash);
      return parcel;
    });
    const renumbered = { ...task, dataset: 0, testDataset: parcels.length > 1 ? 1 : undefined };
    const order = toText({ engine, data: parcels.map(({ hash }) => hash), task: renumbered } satisfies Order);
    return { id: checksumOf(order), order, parcels };
  }

  async #collect(
    stage: string,
    name: string,
    jobs: PendingJob[],
    { signal, onProgress, onResult }: RunOptions,
  ): Promise<ResultOf<Task>[]> {
    const positions = positionsByKey(jobs.map(({ id }) => id));
    const results: ResultOf<Task>[] = [];
    let done = 0;
    const distinct = Array.from(positions.values(), ([first]) => jobs[first]);
    const batch = new Batch(this.#connection, this.#channelOf(name), distinct, (id, result, seconds) => {
      for (const at of positions.get(id) ?? []) {
        results[at] = result as ResultOf<Task>;
        onResult?.(at, results[at], seconds);
        onProgress?.({ stage, fraction: ++done / jobs.length });
      }
    });
    const stop = new AbortController();
    const onAbort = (): void => stop.abort(signal?.reason);
    signal?.throwIfAborted();
    signal?.addEventListener('abort', onAbort);
    const endWatch = watch(this.#connection, name, this.#patience, (error) => stop.abort(error));
    try {
      await batch.run(stop.signal);
      return results;
    } catch (error) {
      stop.abort(error);
      this.#withdrawals.push(batch.withdraw());
      throw error;
    } finally {
      endWatch();
      signal?.removeEventListener('abort', onAbort);
    }
  }

  #channelOf(name: string): Channel {
    const { bullmq, redis } = this.#connection;
    const options = { connection: redis, prefix: PREFIX };
    const channel = this.#channels.get(name) ?? {
      // The watchdog reports a lost connection.
      queue: new bullmq.Queue(name, options).on('error', () => {}),
      events: new bullmq.QueueEvents(name, options).on('error', () => {}),
    };
    this.#channels.set(name, channel);
    return channel;
  }
}
