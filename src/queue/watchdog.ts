import { MachineError } from '../base/errors.ts';
import type { Connection } from './connection.ts';
import { servedKey } from './protocol.ts';

/** A worker that is starting, or a Redis that is restarting, needs about this long. */
const NOTICE_SECONDS = 3;

export interface Patience {
  /** How many seconds to bear with an absent Redis, or with no worker. */
  wait: number;
  onNotice?: (message: string) => void;
}

async function whyUnserved({ redis, address }: Connection, queue: string): Promise<string> {
  const others: string[] = [];
  for await (const keys of redis.scanStream({ match: servedKey('*'), count: 10_000 })) others.push(...keys);
  const [engine, source] = queue.split('@');
  const served = others.map((key) => key.slice(servedKey('').length).split('@'));
  const alike = served.filter(([, hash]) => hash === source).map(([name]) => name);
  const start = `No worker at ${address} serves the engine ${engine}`;
  if (served.length === 0) return `${start}. Start one with: marginkit worker --queue ${address}`;
  if (alike.length === 0)
    return `${start}: those there run another version of marginkit or of Node. Install the same everywhere.`;
  return `${start}, only ${alike.sort().join(' and ')}. With MARGINKIT_ENGINE=wasm here, any worker can take part.`;
}

/**
 * Calls `giveUp` when Redis has been silent, or the queue unserved, for too long. It counts its own ticks, so a
 * laptop that slept does not give up on waking. Returns the function that ends the watch.
 */
export function watch(
  connection: Connection,
  queue: string,
  { wait, onNotice }: Patience,
  giveUp: (error: Error) => void,
): () => void {
  const { redis, address } = connection;
  const late = (problem: string): void => giveUp(new MachineError(`${problem}\nGave up after ${wait} s (\`wait\`).`));
  let [silent, unserved, asking, ended] = [0, 0, false, false];

  async function ask(): Promise<void> {
    unserved = (await redis.exists(servedKey(queue))) ? 0 : unserved + 1;
    silent = 0;
    if (unserved !== NOTICE_SECONDS && unserved < wait) return;
    const problem = await whyUnserved(connection, queue);
    if (!ended) (unserved >= wait ? late : onNotice)?.(problem);
  }

  const timer = setInterval(() => {
    if (silent >= wait) late(`Redis at ${address} does not answer.`);
    else if (silent === NOTICE_SECONDS) onNotice?.(`Redis at ${address} does not answer. Waiting up to ${wait} s.`);
    silent++;
    if (asking) return;
    asking = true;
    // A question that fails counts as silence.
    void Promise.allSettled([ask()]).then(() => {
      asking = false;
    });
  }, 1000);
  return () => {
    ended = true;
    clearInterval(timer);
  };
}
