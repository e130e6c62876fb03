import { rmSync, writeFileSync } from 'node:fs';
import { writeError } from './errors.ts';

const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** One set for each piece of work that is under way. */
const pending = new Set<Set<string>>();

function remove(paths: Set<string>): void {
  for (const path of paths) rmSync(path, { recursive: true, force: true });
}

const removeAll = (): void => pending.forEach(remove);

/** A program that listens for the signal decides for itself whether to end. Any other ends as it would have. */
function onSignal(signal: NodeJS.Signals): void {
  if (process.listenerCount(signal) > 1) return;
  removeAll();
  watch('off');
  process.kill(process.pid, signal);
}

function watch(turn: 'prependListener' | 'off'): void {
  const events: NodeJS.EventEmitter = process;
  events[turn]('exit', removeAll);
  for (const signal of ENDING_SIGNALS) events[turn](signal, onSignal);
}

/** Runs `work`, and removes the files and folders that it adds to `paths` when it ends, or the process does. */
export async function withTemporaries<Result>(work: (paths: Set<string>) => Promise<Result>): Promise<Result> {
  const paths = new Set<string>();
  if (pending.add(paths).size === 1) watch('prependListener');
  try {
    return await work(paths);
  } finally {
    pending.delete(paths);
    remove(paths);
    if (pending.size === 0) watch('off');
  }
}

/** For a scratch file or an appended line, which need no rename. */
export function writeInPlace(path: string, content: string | Uint8Array, flag: 'w' | 'a' = 'w'): void {
  try {
    writeFileSync(path, content, { flag });
  } catch (cause) {
    throw writeError(path, cause);
  }
}
