// Bundles the source into a few files: Node takes about a millisecond to load each module.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../routine-sources.js';
import { bundle, licences, packages } from './common.js';
import { bundleCommonJs, bundleProgram } from './commonjs.js';
import { bundleEdge } from './edge.js';
import { bundleLibraries, LIBRARIES, LIBRARY_ALIASES } from './libraries.js';

const PUBLIC_ENTRIES = { index: 'index', node: 'node/index', deep: 'deep/index', report: 'report/public' };
const INNER_ENTRIES = {
  'platform-node': 'compute/platform-node',
  'platform-browser': 'compute/platform-browser',
  'routine-worker': 'compute/routine-worker',
  'task-worker': 'experiments/task-worker',
  'background-worker': 'selection/background-worker',
  'lane-thread': 'queue/lane-thread',
};

const routineWorker = await bundle({
  entryPoints: ['src/compute/routine-worker-browser.ts'],
  minify: true,
  write: false,
});
const define = { ROUTINE_WORKER_SCRIPT: JSON.stringify(routineWorker) };
const modules = { outdir: 'dist', format: 'esm', define };
rmSync(join(root, 'dist'), { recursive: true, force: true });
await Promise.all([
  bundle({
    ...modules,
    entryPoints: Object.entries({ ...PUBLIC_ENTRIES, ...INNER_ENTRIES }).map(([out, path]) => ({
      in: `src/${path}.ts`,
      out,
    })),
    chunkNames: 'chunks/[name]-[hash]',
    splitting: true,
    alias: LIBRARY_ALIASES,
    external: ['#platform', 'node:*', ...LIBRARIES, ...packages],
  }),
  bundleProgram(),
  bundleLibraries(),
  bundleEdge(),
  bundleCommonJs(PUBLIC_ENTRIES),
  bundle({
    ...modules,
    entryPoints: [
      ...['index.html', 'style.css', 'main.ts', 'worker.ts'].map((name) => `src/playground/${name}`),
      ...['index.html', 'main.ts'].map((name) => ({ in: `src/playground/messages/${name}`, out: 'messages' })),
    ],
    outdir: 'dist/playground',
    loader: { '.html': 'copy' },
    minify: true,
    alias: { '#platform': './src/compute/platform-browser.ts' },
    external: ['@tensorflow/*'],
  }),
]);
for (const folder of ['dist', 'dist/playground']) writeFileSync(join(root, folder, 'LICENSES'), licences());
