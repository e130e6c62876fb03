import { optionError } from '../base/errors.ts';
import { describeValue } from '../base/messages.ts';
import type { Resources } from '../compute/pool.ts';

export interface Progress {
  /** What is being done, such as `training`, `calibrating` or `tuning`. */
  stage: string;
  /** An estimate, from 0 to 1, that never falls within a stage. */
  fraction: number;
  /** The present relative duality gap, where there is one. */
  gap?: number;
}

export interface LoadOptions {
  /** The function for `kernel: 'custom'`. It gets two encoded and scaled rows and the spec's `kernelParameters`, and must be symmetric. */
  kernel?: (a: Float64Array, b: Float64Array, parameters: Readonly<Record<string, number>>) => number;
}

/** Where a net's training keeps its state. `checkpointFile` in `marginkit/node` gives one. */
export interface CheckpointStore {
  /** What messages call it. */
  name: string;
  /** The bytes last written, or undefined if there are none. */
  read(): Promise<Uint8Array | undefined>;
  /** Replaces them, wholly or not at all. */
  write(bytes: Uint8Array): Promise<void>;
}

export interface TrainOptions extends Resources, LoadOptions {
  /** Fixes every random choice; 0 by default. */
  seed?: number;
  onProgress?: (progress: Progress) => void;
  /** Hears of what is no part of the model, such as a resumed run. */
  onNotice?: (message: string) => void;
  /** Where a net trains. `auto`, the default, takes a GPU where there is one. */
  engine?: 'auto' | 'cpu' | 'cuda' | 'webgpu' | 'tensorflow';
  /** For `train` of a net: saves its state as epochs end, and resumes from it to the same result. */
  checkpoint?: CheckpointStore;
}

/** Every function takes these, so that one object can serve a program's calls. */
export const RUN_OPTIONS = [
  'threads',
  'seed',
  'memory',
  'signal',
  'onProgress',
  'onNotice',
  'kernel',
  'engine',
] as const satisfies (keyof TrainOptions)[];

export const PREDICT_OPTIONS: readonly string[] = ['strict', ...RUN_OPTIONS];

/** Refuses an option that `caller` would pass over, as it would a misspelt one. */
export function checkOptionNames(caller: string, options: object | undefined, known: readonly string[]): void {
  const [unknown] =
    Object.entries(options ?? {}).find(([key, value]) => value !== undefined && !known.includes(key)) ?? [];
  if (unknown === undefined) return;
  throw optionError(`${caller} has no option ${describeValue(unknown)}. Its options are ${known.join(', ')}.`);
}
