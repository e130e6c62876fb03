import { InputError } from '../../base/errors.ts';
import { openEngine } from './choose.ts';
import type { NetEngineOptions } from './engine.ts';
import { NET_ENGINES, type NetEngineName } from './names.ts';
import { briefly } from './tfjs.ts';

export interface EngineStatus {
  name: NetEngineName;
  works: boolean;
  /** What it runs on, or why it does not work. */
  detail: string;
}

async function statusOf(name: NetEngineName, options: NetEngineOptions): Promise<EngineStatus> {
  try {
    const engine = await openEngine(name, options);
    const { tf } = engine;
    const product = engine.run(() => tf.tidy(() => tf.matMul([[1, 2]], [[3], [4]])));
    const [value] = await product.data().finally(() => product.dispose());
    if (value !== 11) return { name, works: false, detail: `It gave ${value} for a product whose answer is 11.` };
    return { name, works: true, detail: name === 'auto' ? `takes ${engine.name}` : engine.description };
  } catch (error) {
    return { name, works: false, detail: error instanceof InputError ? error.message : briefly(error) };
  }
}

/** Opens every engine in turn, and has it multiply two small matrices. */
export async function surveyEngines(options: NetEngineOptions = {}): Promise<EngineStatus[]> {
  const statuses: EngineStatus[] = [];
  for (const name of NET_ENGINES) statuses.push(await statusOf(name, options));
  return statuses;
}
