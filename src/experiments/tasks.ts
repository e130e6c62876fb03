import type { TrainOptions } from '../model/options.ts';
import { type FoldScore, type FoldTask, runFoldTask, type TaskData } from './fold-task.ts';
import { runSplitTask, type SplitScore, type SplitTask } from './split-task.ts';

/** Plain JSON with its own seed, so its result does not depend on where or when it runs. */
export type Task = FoldTask | SplitTask;
export type ResultOf<Given extends Task> = Given extends FoldTask ? FoldScore[] : SplitScore;

export function runTask(task: Task, datasets: TaskData[], options: TrainOptions): Promise<ResultOf<Task>> {
  const data = datasets[task.dataset];
  return task.kind === 'fold' ? runFoldTask(task, data, options) : runSplitTask(task, data, options);
}

/** What a task worker starts with. */
export interface WorkerSetup {
  datasets: TaskData[];
  threads: number;
  memory?: number;
}

/** A worker asks for its next task by each of these. */
export type WorkerMessage = { ready: true } | { result: ResultOf<Task> } | { refusal: string };
