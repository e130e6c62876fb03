import { checksumOf } from '../node/checksum.ts';
import { engineTitle, type TaskEngine } from '../node/task-engine.ts';
import { exactVersion } from '../node/version.ts';

/** JavaScript leaves the last bit of these open, and Node 24's powers differ from Node 22's. */
const LOOSE_FUNCTIONS = [(x: number) => x ** 1.5, (x: number) => 2 ** x, Math.exp, Math.log, Math.log1p, Math.atanh];
const ROUNDING_HASH = checksumOf(
  LOOSE_FUNCTIONS.map((loose) => Float64Array.from({ length: 999 }, (_, at) => loose((at + 1) / 1000))),
).slice(0, 6);

export const PREFIX = 'marginkit';

/** Each engine has a queue of its own, so only a worker that has it, and this very code, ever takes its tasks. */
export const queueName = (taskEngine: TaskEngine): string =>
  `${engineTitle(taskEngine)}@${exactVersion()}-${ROUNDING_HASH}`;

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

/** What a task gives. It is kept with the task's data, never in its job, so that both are deleted together. */
export type Outcome = { result: unknown; seconds: number } | { refusal: string };

/** The reason of a job that failed because Redis lacks its data. */
export const MISSING_DATA = 'missing data';
/** How the reason starts of a job that is not a task at all. */
export const INVALID_ORDER = 'refused: ';
