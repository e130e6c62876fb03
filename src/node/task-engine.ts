import { engine } from '../compute/engine.ts';
import { resolveEngine } from '../deep/engines/choose.ts';
import type { NetEngineName } from '../deep/engines/names.ts';
import type { Task } from '../selection/task.ts';
import { trainsNet } from '../selection/task.ts';

/** What decides how a task rounds. */
export interface TaskEngine {
  routines: 'wasm' | 'native';
  instructionSet: string;
  nets: Exclude<NetEngineName, 'auto'>;
}

export const WASM_ROUTINES = { routines: 'wasm', instructionSet: 'simd128' } as const;

export function ownRoutines(): Omit<TaskEngine, 'nets'> {
  const { name, instructionSet } = engine();
  return { routines: name, instructionSet };
}

/** Where this process would run some tasks. */
export async function taskEngine(tasks: readonly Task[], forNets?: NetEngineName): Promise<TaskEngine> {
  return { ...ownRoutines(), nets: tasks.some(trainsNet) ? await resolveEngine(forNets) : 'cpu' };
}

/** Such as "wasm", "native-avx2" or "native-avx2+webgpu". */
export const engineTitle = ({ routines, instructionSet, nets }: TaskEngine): string =>
  `${routines}${routines === 'native' ? `-${instructionSet}` : ''}${nets === 'cpu' ? '' : `+${nets}`}`;
