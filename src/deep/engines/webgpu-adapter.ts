import { platform } from '#platform';
import { InputError } from '../../base/errors.ts';
import { briefly } from './tfjs.ts';

/** Kept for good: Dawn's devices die with the object that they came from. */
let dawn: Promise<GPU> | undefined;

async function loadDawn(): Promise<GPU> {
  try {
    const { create, globals } = await platform.loadDawn();
    // TensorFlow.js expects these as globals.
    for (const name of ['GPUBuffer', 'GPUBufferUsage', 'GPUMapMode', 'GPUTexture']) {
      (globalThis as Record<string, unknown>)[name] ??= globals[name];
    }
    return create([]) as GPU;
  } catch (cause) {
    throw new InputError(
      `The webgpu engine did not load (${briefly(cause)}). In Node it needs: npm install webgpu @tensorflow/tfjs-backend-webgpu`,
      { cause },
    );
  }
}

/** The runtime's own WebGPU, as in a browser or Deno. */
export const builtInGpu = (): GPU | undefined => globalThis.navigator?.gpu;

export async function findAdapter(): Promise<GPUAdapter> {
  let gpu = builtInGpu();
  if (!gpu) {
    dawn ??= loadDawn();
    gpu = await dawn;
  }
  const adapter = await gpu.requestAdapter({ powerPreference: 'high-performance' });
  if (adapter) return adapter;
  throw new InputError(
    'The webgpu engine found no GPU. On Linux it needs the Vulkan loader (libvulkan1) and a Vulkan driver for the card.',
  );
}

/** Whether the adapter is a CPU that imitates a GPU. Not every runtime sets the flag, so the names count too. */
export function isSoftware(adapter: GPUAdapter & { isFallbackAdapter?: boolean }): boolean {
  const { info } = adapter;
  const names = `${info.vendor} ${info.architecture} ${info.device} ${info.description}`;
  return Boolean(
    info.isFallbackAdapter ||
      adapter.isFallbackAdapter ||
      /software|swiftshader|llvmpipe|lavapipe|\bwarp\b|basic.render/i.test(names),
  );
}

export function describeAdapter(adapter: GPUAdapter): string {
  const { vendor, architecture, device, description } = adapter.info;
  const name = [vendor, device || architecture || description].filter(Boolean).join(' ');
  return `${name.replace(/-+/g, ' ').trim() || 'an unnamed adapter'}${isSoftware(adapter) ? ', in software' : ''}`;
}
