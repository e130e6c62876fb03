import { parentPort, workerData } from 'node:worker_threads';
import { InputError, refusalOf } from '../base/errors.ts';
import type { WorkerMessage, WorkerSetup } from '../selection/task-lane.ts';
import { takeTasks } from '../selection/task-lane.ts';
import { ALL_TASKS } from './tasks.ts';

const { datasets, tasks, next, ...resources }: WorkerSetup = workerData;
const send = (message: WorkerMessage): void => parentPort?.postMessage(message);

try {
  await takeTasks(ALL_TASKS, { datasets, tasks, next }, resources, send);
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  send({ refusal: refusalOf(error) });
}
