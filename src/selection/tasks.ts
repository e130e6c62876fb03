import type { TaskKinds } from './task.ts';

/** The kinds of task that `tune` and `compare` are made of. */
export const SELECTION_TASKS: TaskKinds = {
  'held-out': async () => (await import('./held-out-task.ts')).heldOutKind,
  fold: async () => (await import('./fold-task.ts')).foldKind,
  split: async () => (await import('./split-task.ts')).splitKind,
};
