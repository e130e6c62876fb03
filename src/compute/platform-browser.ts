import type { Platform, Thread } from './platform.ts';

/** routine-worker-browser.ts as one script, set by the build, so that no bundler has a file to find. */
declare const ROUTINE_WORKER_SCRIPT: string;

let scriptUrl: string | undefined;

export const platform: Platform = {
  // Only a page that is isolated from other origins can share memory with a worker.
  cores: () => (globalThis.crossOriginIsolated ? navigator.hardwareConcurrency : 1),
  busyMilliseconds: () => undefined,
  totalMemory: () => Number.POSITIVE_INFINITY,
  forcedEngine: () => undefined,
  loadNative: () => 'a browser runs no native code',
  mayHaveGpu: () => false,
  // With `catch`, a package that is not installed does not stop a bundler.
  importPeer: (name) =>
    name === '@tensorflow/tfjs'
      ? import('@tensorflow/tfjs').catch((error) => Promise.reject(error))
      : import('@tensorflow/tfjs-backend-webgpu').catch((error) => Promise.reject(error)),
  loadTensorFlow() {
    throw new Error('a browser runs no native code');
  },
  loadDawn: () => Promise.reject(new Error('this browser has no WebGPU, or the page is not on HTTPS')),
  hasTaskWorkers: false,
  maySleep: typeof document === 'undefined',

  startThread(entry, { data, onError }): Thread | undefined {
    if (entry !== 'routine-worker' || !globalThis.crossOriginIsolated) return undefined;
    // In a worker of Firefox, `new Worker` now and then never returns.
    if (typeof document === 'undefined' && navigator.userAgent.includes('Firefox/')) return undefined;
    try {
      scriptUrl ??= URL.createObjectURL(new Blob([ROUTINE_WORKER_SCRIPT], { type: 'text/javascript' }));
      const worker = new Worker(scriptUrl);
      // One that the page's policy forbids has an error without a message. It took no work, so nothing is lost.
      worker.onerror = ({ message }) => message && onError(new Error(message));
      worker.postMessage(data);
      return { post: (message) => worker.postMessage(message), stop: () => worker.terminate() };
    } catch {
      return undefined;
    }
  },

  // A message is not held back for 4 ms, or for a second in a hidden tab, as a timer is. Edge platforms may have only timers.
  nextTurn: () =>
    new Promise((resolve) => {
      if (typeof MessageChannel === 'undefined') return void setTimeout(resolve);
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => resolve(port1.close());
      port2.postMessage(undefined);
    }),

  later(action, milliseconds): () => void {
    const timer = setTimeout(action, milliseconds);
    return () => clearTimeout(timer);
  },
};
