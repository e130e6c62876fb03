import { parentPort, workerData } from 'node:worker_threads';
import { InputError } from '../data/errors.ts';
import { runTask, type Task, type WorkerMessage, type WorkerSetup } from './tasks.ts';

const { datasets, ...resources }: WorkerSetup = workerData;
const send = (message: WorkerMessage): void => parentPort?.postMessage(message);

parentPort?.on('message', async (task: Task) => {
  try {
    send({ result: await runTask(task, datasets, resources) });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    send({ refusal: error.message });
  }
});
send({ ready: true });
