import { engine } from '../compute/engine.ts';
import { resolveEngine } from '../deep/engines/choose.ts';
import type { NetEngineName } from '../deep/engines/names.ts';
import { type Task, trainsNet } from '../experiments/tasks.ts';

/** What decides how a task rounds. */
export interface TaskEngine {
  kernels: 'wasm' | 'native';
  instructionSet: string;
  nets: Exclude<NetEngineName, 'auto'>;
}

export const WASM_KERNELS = { kernels: 'wasm', instructionSet: 'simd128' } as const;

export function ownKernels(): Omit<TaskEngine, 'nets'> {
  const { name, instructionSet } = engine();
  return { kernels: name, instructionSet };
}

/** Where this process would run some tasks. */
export async function taskEngine(tasks: readonly Task[], forNets?: NetEngineName): Promise<TaskEngine> {
  return { ...ownKernels(), nets: tasks.some(trainsNet) ? await resolveEngine(forNets) : 'cpu' };
}

/** Such as "wasm", "native-avx2" or "native-avx2+webgpu". */
export const engineTitle = ({ kernels, instructionSet, nets }: TaskEngine): string =>
  `${kernels}${kernels === 'native' ? `-${instructionSet}` : ''}${nets === 'cpu' ? '' : `+${nets}`}`;
