import type { RunKernel } from './platform.ts';

/** What a thread needs to run kernels in a heap. It can be posted to a worker. */
export interface KernelSetup {
  memory: WebAssembly.Memory;
  /** Absent for the native engine. */
  module?: WebAssembly.Module;
  /** The compiled functions, which are numbered in this order from `first` on. */
  variants: string[];
  first: number;
  thread: number;
}

export const MAX_THREADS = 128;
const STACK_BYTES = 1 << 15;
/** The module's own constants and first stack lie below this. */
const MODULE_BYTES = 1 << 17;
/** The first byte of a heap that is free for other uses. */
export const HEAP_START = MODULE_BYTES + MAX_THREADS * STACK_BYTES;

/** Instantiates the WebAssembly kernels for one thread, with a stack of its own. */
export function bindModule({ memory, module, variants, first, thread }: KernelSetup): RunKernel {
  const { exports } = new WebAssembly.Instance(module as WebAssembly.Module, { env: { memory } });
  if ((exports.__heap_base as WebAssembly.Global).value > MODULE_BYTES) throw new Error('MODULE_BYTES is too small.');
  (exports.__stack_pointer as WebAssembly.Global).value = MODULE_BYTES + (thread + 1) * STACK_BYTES;
  const kernels = variants.map((name) => exports[name] as (...values: number[]) => void);
  return (kernel, job, chunk) => kernels[kernel - first](0, job, chunk, thread);
}
