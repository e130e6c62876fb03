import type { NamedSet } from '../../data/named/named-set.ts';
import { checkedName } from '../../data/named/names.ts';
import type { FetchOptions } from './fetch-set.ts';
import { openFolder } from './folder.ts';
import { readSet } from './read-set.ts';

export interface LoadOptions extends FetchOptions {
  /** A folder that holds a copy. With it, nothing is downloaded. */
  data?: string;
}

/**
 * A public data set by name, from `data` or else from the cache, into which it is downloaded if need be.
 * Rejects with an `UnavailableError` for a known set that cannot be had.
 */
export async function loadNamedSet(name: string, options: LoadOptions = {}): Promise<NamedSet> {
  const known = checkedName(name);
  const { signal } = options;
  signal?.throwIfAborted();
  if (options.data === undefined) await (await import('./fetch-set.ts')).fetchSet(known, options);
  const root = options.data ?? (await import('./cache.ts')).cacheFolder(options.cache);
  return unlessAborted(readSet(known, await openFolder(root, known, signal)), signal);
}

/** Unzipping the largest files takes seconds, and cannot be stopped. */
function unlessAborted<Result>(work: Promise<Result>, signal?: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason);
    signal?.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', abort));
  });
}
