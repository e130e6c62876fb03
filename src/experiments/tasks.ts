import type { TaskKinds } from '../selection/task.ts';
import { SELECTION_TASKS } from '../selection/tasks.ts';

/** Every kind of task, for the threads and machines that may be handed any. */
export const ALL_TASKS: TaskKinds = {
  ...SELECTION_TASKS,
  margins: async () => (await import('./all/task.ts')).marginsKind,
  boosting: async () => (await import('./boosting-margins/task.ts')).boostingKind,
  contest: async () => (await import('./contest/task.ts')).contestKind,
  gap: async () => (await import('./generalisation-gap/task.ts')).gapKind,
  halfway: async () => (await import('./halfway/task.ts')).halfwayKind,
  sweep: async () => (await import('./sweep/task.ts')).sweepKind,
};
