import { platform } from '#platform';
import { fromBase64 } from '../data/base64.ts';
import { InputError } from '../data/errors.ts';
import { bindModule, type KernelSetup } from './binding.ts';
import { WASM_BASE64 } from './generated/kernels.ts';
import { KERNEL_VARIANTS } from './job.ts';
import type { NativeAddon, RunKernel } from './platform.ts';

export interface EngineInfo {
  name: 'wasm' | 'native';
  /** `simd128`, `avx2`, `avx512` or `portable`. */
  instructionSet: string;
  /** Why this engine and not the other. */
  reason: string;
}

/** The kernels of one WebAssembly module. The native add-on holds every group. */
export interface KernelGroup extends Pick<KernelSetup, 'variants' | 'first'> {
  wasmBase64: string;
}

const GENERAL_KERNELS: KernelGroup = { wasmBase64: WASM_BASE64, variants: KERNEL_VARIANTS, first: 0 };

let chosen: EngineInfo | undefined;
const compiled = new Map<KernelGroup, WebAssembly.Module>();

function chooseEngine(): EngineInfo {
  const forced = platform.forcedEngine();
  if (forced === 'wasm') return { name: 'wasm', instructionSet: 'simd128', reason: 'MARGINKIT_ENGINE=wasm' };
  if (forced && forced !== 'native') {
    throw new InputError(`MARGINKIT_ENGINE: expected wasm or native but found "${forced}".`);
  }
  const addon = platform.loadNative();
  if (typeof addon !== 'string') {
    const reason = forced ? 'MARGINKIT_ENGINE=native' : 'the native add-on is built';
    return { name: 'native', instructionSet: addon.instructionSet, reason };
  }
  if (forced) {
    throw new InputError(`MARGINKIT_ENGINE=native, but ${addon}. With a C compiler, run "npm rebuild marginkit".`);
  }
  return { name: 'wasm', instructionSet: 'simd128', reason: addon };
}

/** The engine that runs the kernels in this process. */
export function engine(): EngineInfo {
  chosen ??= chooseEngine();
  return chosen;
}

export function kernelSetup(memory: WebAssembly.Memory, group: KernelGroup = GENERAL_KERNELS): KernelSetup {
  const { wasmBase64, variants, first } = group;
  if (engine().name === 'wasm' && !compiled.has(group)) {
    compiled.set(group, new WebAssembly.Module(fromBase64(wasmBase64)));
  }
  return { memory, module: compiled.get(group), variants, first, thread: 0 };
}

export function bindKernels(setup: KernelSetup): RunKernel {
  if (setup.module) return bindModule(setup);
  return (platform.loadNative() as NativeAddon).bind(new Uint8Array(setup.memory.buffer, 0, 1));
}
