import { engine } from '../../compute/engine.ts';
import type { NetEngineName } from '../../deep/engines/names.ts';
import { checksumOf } from '../checksum.ts';

/** A hash of `src`, set by the build. Other code may give other results, so it gets other queues. */
declare const SOURCE_HASH: string;

/** JavaScript leaves the last bit of these open, and Node 24's powers differ from Node 22's. */
const LOOSE_FUNCTIONS = [(x: number) => x ** 1.5, (x: number) => 2 ** x, Math.exp, Math.log, Math.log1p, Math.atanh];
const ROUNDING_HASH = checksumOf(
  LOOSE_FUNCTIONS.map((loose) => Float64Array.from({ length: 999 }, (_, at) => loose((at + 1) / 1000))),
).slice(0, 6);

export const PREFIX = 'marginkit';
/** How long Redis keeps data and results after their last use. */
export const KEEP_SECONDS = 24 * 60 * 60;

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

/** Such as "wasm", "native-avx2" or "native-avx2+webgpu". */
export const engineTitle = ({ kernels, instructionSet, nets }: TaskEngine): string =>
  `${kernels}${kernels === 'native' ? `-${instructionSet}` : ''}${nets === 'cpu' ? '' : `+${nets}`}`;

/** Each engine has a queue of its own, so only a worker that has it ever takes its tasks. */
export const queueName = (taskEngine: TaskEngine): string =>
  `${engineTitle(taskEngine)}@${SOURCE_HASH}-${ROUNDING_HASH}`;

/** A key that exists for as long as some worker serves the queue. */
export const servedKey = (queue: string): string => `${PREFIX}:served:${queue}`;

/** A job's name in Redis is the hash of this, so sending it again, from any process, finds its result. */
export interface Order {
  /** The queue that it belongs in. */
  engine: string;
  /** The hashes of the data sets, at the positions that the task names. */
  data: string[];
  task: unknown;
}

/** What a job returns. */
export interface Outcome {
  result: unknown;
  seconds: number;
}

/** How the reason of a failed job starts, unless it crashed. */
export const FAILURES = { refused: 'refused: ', missingData: 'missing data' };
