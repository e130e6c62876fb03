import { platform } from '#platform';
import { InputError } from '../../base/errors.ts';
import type { Tf } from '../tensorflow.ts';
import { openCpu } from './cpu.ts';
import type { NetEngine, NetEngineOptions } from './engine.ts';
import { openLibtensorflow } from './libtensorflow.ts';
import { NET_ENGINES, type NetEngineName } from './names.ts';
import { loadTfjs } from './tfjs.ts';
import { openWebGpu } from './webgpu.ts';
import { builtInGpu, findAdapter, isSoftware } from './webgpu-adapter.ts';

async function openHardwareWebGpu(tf: Tf): Promise<NetEngine | undefined> {
  const adapter = await findAdapter();
  // A GPU in software is many times slower than the cpu engine.
  return isSoftware(adapter) ? undefined : openWebGpu(tf, adapter);
}

async function openAnyGpu(tf: Tf): Promise<NetEngine | undefined> {
  if (!platform.mayHaveGpu() && !builtInGpu()) return undefined;
  try {
    return openLibtensorflow(tf, 'cuda');
  } catch {
    // Whoever wants to know why an engine does not load asks for it by name.
    return openHardwareWebGpu(tf).catch(() => undefined);
  }
}

const unknownEngine = (name: string): InputError =>
  new InputError(`There is no engine ${JSON.stringify(name)}. Choose from ${NET_ENGINES.join(', ')}.`);

/** What `name` stands for. Only `auto` opens anything, since the engine may be another machine's. */
export async function resolveEngine(name: string = 'auto'): Promise<Exclude<NetEngineName, 'auto'>> {
  if (!NET_ENGINES.includes(name as NetEngineName)) throw unknownEngine(name);
  return (name === 'auto' ? (await openEngine()).name : name) as Exclude<NetEngineName, 'auto'>;
}

/** The engine of that name, or an InputError that says how to get it. */
export async function openEngine(name: NetEngineName = 'auto', options: NetEngineOptions = {}): Promise<NetEngine> {
  const tf = await loadTfjs();
  switch (name) {
    case 'auto':
      return (await openAnyGpu(tf)) ?? openCpu(tf, options);
    case 'cpu':
      return openCpu(tf, options);
    case 'cuda':
    case 'tensorflow':
      return openLibtensorflow(tf, name);
    case 'webgpu':
      return openWebGpu(tf, await findAdapter());
    default:
      throw unknownEngine(name);
  }
}
