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
  /** The function for `kernel: 'custom'`. It gets two encoded and scaled rows, and must be symmetric. */
  kernel?: (a: Float64Array, b: Float64Array) => number;
}

export interface TrainOptions extends Resources, LoadOptions {
  /** Fixes every random choice; 0 by default. */
  seed?: number;
  onProgress?: (progress: Progress) => void;
}
