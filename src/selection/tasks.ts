import type { TaskKinds } from './task.ts';

/** The kinds of task that `tune` and `compare` are made of. */
export const SELECTION_TASKS: TaskKinds = {
  fold: async () => (await import('./fold-task.ts')).foldKind,
  split: async () => (await import('./split-task.ts')).splitKind,
};
