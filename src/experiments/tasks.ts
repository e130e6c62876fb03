import type { TrainOptions } from '../model/options.ts';
import type { TaskData } from './fold-task.ts';

/** Each kind of task's function, loaded when it is first needed. */
const RUNNERS = {
  fold: async () => (await import('./fold-task.ts')).runFoldTask,
  halfway: async () => (await import('./studies/halfway/task.ts')).runHalfwayTask,
  split: async () => (await import('./split-task.ts')).runSplitTask,
  boosting: async () => (await import('./studies/boosting-margins/task.ts')).runBoostingTask,
  contest: async () => (await import('./studies/contest/task.ts')).runContestTask,
  sweep: async () => (await import('./sweep/task.ts')).runSweepTask,
  margins: async () => (await import('./studies/all/task.ts')).runMarginsTask,
};

type RunnerOf<Kind extends keyof typeof RUNNERS> = Awaited<ReturnType<(typeof RUNNERS)[Kind]>>;

/**
 * Plain JSON with its own seed, so its result does not depend on where or when it runs. `dataset`, and `testDataset`
 * where there is one, are positions in the run's list of data. The result of a study's task is plain JSON too.
 */
export type Task = Parameters<RunnerOf<keyof typeof RUNNERS>>[0];
export type ResultOf<Given extends Task> = Awaited<ReturnType<RunnerOf<Given['kind']>>>;

type Runner = (task: Task, data: TaskData, options: TrainOptions, test?: TaskData) => Promise<ResultOf<Task>>;

/** Those of its data set, and of its test set if it has one. */
export function dataPositions(task: Task): number[] {
  const { testDataset } = task as { testDataset?: number };
  return testDataset === undefined ? [task.dataset] : [task.dataset, testDataset];
}

export function trainsNet(task: Task): boolean {
  const specs = 'spec' in task ? [task.spec] : 'specs' in task ? task.specs : 'given' in task ? task.given : [];
  return specs.some(({ model }) => model === 'net');
}

export async function runTask(task: Task, datasets: TaskData[], options: TrainOptions): Promise<ResultOf<Task>> {
  const run = (await RUNNERS[task.kind]()) as Runner;
  const [data, test] = dataPositions(task).map((position) => datasets[position]);
  return run(task, data, options, test);
}

/** What a task worker starts with. */
export interface WorkerSetup {
  datasets: TaskData[];
  tasks: Task[];
  /** The position of the next task that nobody has taken. Sharing it spares a worker waiting for a busy caller. */
  next: Int32Array;
  threads: number;
  memory?: number;
  engine?: TrainOptions['engine'];
}

export type WorkerMessage = { index: number; result: ResultOf<Task>; seconds: number } | { refusal: string };

/** Takes and runs tasks until none is left. */
export async function takeTasks(
  { datasets, tasks, next }: Pick<WorkerSetup, 'datasets' | 'tasks' | 'next'>,
  options: TrainOptions,
  onDone: (message: WorkerMessage) => void,
): Promise<void> {
  for (let index = Atomics.add(next, 0, 1); index < tasks.length; index = Atomics.add(next, 0, 1)) {
    const start = performance.now();
    const result = await runTask(tasks[index], datasets, options);
    onDone({ index, result, seconds: (performance.now() - start) / 1000 });
  }
}
