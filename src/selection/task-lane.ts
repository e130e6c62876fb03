import type { Refusal } from '../base/errors.ts';
import type { TrainOptions } from '../model/options.ts';
import type { Labelled } from '../model/targets.ts';
import type { Task, TaskData, TaskKinds } from './task.ts';
import { runTask } from './task.ts';

/** What a task worker starts with. */
export interface WorkerSetup {
  datasets: TaskData<Labelled>[];
  tasks: Task[];
  /** The position of the next task that nobody has taken. Sharing it spares a worker waiting for a busy caller. */
  next: Int32Array;
  threads: number;
  memory?: number;
  engine?: TrainOptions['engine'];
}

export type WorkerMessage = { index: number; result: unknown; seconds: number } | { refusal: Refusal };

/** Takes and runs tasks until none is left. */
export async function takeTasks(
  kinds: TaskKinds,
  { datasets, tasks, next }: Pick<WorkerSetup, 'datasets' | 'tasks' | 'next'>,
  options: TrainOptions,
  onDone: (message: WorkerMessage) => void,
): Promise<void> {
  for (let index = Atomics.add(next, 0, 1); index < tasks.length; index = Atomics.add(next, 0, 1)) {
    const start = performance.now();
    const result = await runTask(kinds, tasks[index], datasets, options);
    onDone({ index, result, seconds: (performance.now() - start) / 1000 });
  }
}
