import type { temporaryFolder } from './folder.ts';

const PRELOAD = `
const threads = require('node:worker_threads');
const { Worker } = threads;
let left = Number(process.env.THREADS_TO_CRASH);
const plant = () => {
  const fail = () => { throw new Error('planted'); };
  const { Instance } = WebAssembly;
  WebAssembly.Instance = function (...given) {
    const members = Object.entries(new Instance(...given).exports);
    return { exports: Object.fromEntries(members.map(([name, member]) => [name, member.call ? fail : member])) };
  };
};
threads.Worker = function (script, options) {
  if (left-- <= 0) return new Worker(script, options);
  return new Worker(\`(\${plant})(); import(\${JSON.stringify(require('node:url').pathToFileURL(script))});\`, { ...options, eval: true });
};
require('node:module').syncBuiltinESMExports();`;

/** The environment of a process whose first `count` worker threads crash inside their first kernel. */
export const crashingThreads = (folder: ReturnType<typeof temporaryFolder>, count = 99) => ({
  NODE_OPTIONS: `--require ${JSON.stringify(folder.write(`crash-${count}.cjs`, PRELOAD))}`,
  MARGINKIT_ENGINE: 'wasm',
  THREADS_TO_CRASH: String(count),
});
