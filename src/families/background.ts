import { platform } from '#platform';
import type { Refusal } from '../base/errors.ts';
import { InputError, MachineError, optionError } from '../base/errors.ts';
import { optionName } from '../base/messages.ts';
import type { Thread } from '../compute/platform.ts';
import type { Dataset } from '../data/dataset.ts';
import type { DataInput } from '../data/input.ts';
import { toDataset } from '../data/input.ts';
import { internalsOf, remembering } from '../model/internals.ts';
import { checkMetadata } from '../model/metadata.ts';
import type { Model } from '../model/model.ts';
import type { Progress, TrainOptions } from '../model/options.ts';
import { parseStored } from '../model/stored.ts';
import type { KeepOptions } from './final-fit.ts';
import { restoreModel } from './load.ts';

/** What the background thread starts with. */
export interface BackgroundCall {
  name: 'train' | 'tune';
  data: Dataset;
  spec: object;
  options: TrainOptions;
}

export type BackgroundMessage =
  { progress: Progress } | { notice: string } | { refusal: Refusal } | { model: Uint8Array; rest: object };

/** Runs `train` or `tune` on a thread of its own. The model comes back in its stored form, so it is the very same. */
export async function inBackground<Result extends { model: Model }>(
  name: BackgroundCall['name'],
  input: DataInput,
  spec: object,
  { signal, onProgress, onNotice, background, metadata, ...given }: TrainOptions & KeepOptions,
): Promise<Result> {
  const isCode = (value: unknown): boolean => [value].flat().some((each) => typeof each === 'function');
  const [held] =
    Object.entries({ ...spec, ...given }).find(([key, value]) => isCode(value) || (key === 'checkpoint' && value)) ??
    [];
  if (held) throw optionError(`${optionName(held)} cannot be sent to another thread. Leave out \`background\`.`);
  signal?.throwIfAborted();
  const data = toDataset(input);
  const options = { ...given, threads: given.threads ?? Math.max(1, platform.cores() - 1) };
  let onAbort = (): void => {};
  let thread: Thread | undefined;
  const done = new Promise<{ model: Uint8Array; rest: object }>((resolve, reject) => {
    const hear = (message: BackgroundMessage): void => {
      if ('progress' in message) onProgress?.(message.progress);
      else if ('notice' in message) onNotice?.(message.notice);
      else if ('refusal' in message) throw new InputError(message.refusal.message, message.refusal);
      else resolve(message);
    };
    thread = platform.startThread('background-worker', {
      data: { name, data, spec, options } satisfies BackgroundCall,
      keepAlive: true,
      onError: (cause) => reject(new MachineError(`Training in the background failed: ${cause.message}`, { cause })),
      onMessage(message) {
        try {
          if (!signal?.aborted) hear(message as BackgroundMessage);
        } catch (error) {
          reject(error);
        }
      },
    });
    if (!thread)
      throw optionError(
        '`background` needs Node, and marginkit outside any bundle. In a page, call it from a Web Worker.',
      );
    onAbort = () => reject(signal?.reason);
    signal?.addEventListener('abort', onAbort);
  });
  try {
    const { model: bytes, rest } = await done;
    const model = remembering(await restoreModel(parseStored(bytes), {}), { metadata: checkMetadata(metadata) });
    const { preparation } = internalsOf(model);
    // The stored form leaves out where the rows came from, which decides who may read a saved model.
    Object.assign(preparation, { files: data.files });
    return { ...rest, model } as Result;
  } finally {
    signal?.removeEventListener('abort', onAbort);
    // It ends itself, since a GPU may have work to finish.
    thread?.post('stop');
  }
}
