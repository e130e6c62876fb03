// Bundles the source into a few files: Node takes about a millisecond to load each module.
import { createHash } from 'node:crypto';
import { chmodSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../kernel-sources.js';
import { bundle, licences, packages } from './common.js';
import { bundleCommonJs } from './commonjs.js';
import { quickScript } from './quick-script.js';

const PUBLIC_ENTRIES = { index: 'index', node: 'node/index', deep: 'deep/index' };
const INNER_ENTRIES = {
  'all-commands': 'cli/all-commands',
  'platform-node': 'compute/platform-node',
  'platform-browser': 'compute/platform-browser',
  'kernel-worker': 'compute/kernel-worker',
  'task-worker': 'experiments/task-worker',
  'lane-thread': 'node/queue/lane-thread',
};

const [quick, kernelWorker] = await Promise.all([
  quickScript(),
  bundle({ entryPoints: ['src/compute/kernel-worker-browser.ts'], minify: true, write: false }),
]);
const define = {
  QUICK_SCRIPT_HASH: JSON.stringify(createHash('sha256').update(quick).digest('hex').slice(0, 16)),
  KERNEL_WORKER_SCRIPT: JSON.stringify(kernelWorker),
};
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
    external: ['#platform', 'node:*', ...packages],
  }),
  // These two are whole files each: the program must not wait for shared chunks.
  bundle({
    ...modules,
    entryPoints: { cli: 'src/cli/main.ts', 'quick-start': 'src/cli/quick-start.ts' },
    external: ['#all-commands', 'node:*'],
  }),
  bundleCommonJs(PUBLIC_ENTRIES),
  bundle({
    ...modules,
    entryPoints: ['index.html', 'style.css', 'main.ts', 'worker.ts'].map((name) => `src/playground/${name}`),
    outdir: 'dist/playground',
    loader: { '.html': 'copy' },
    minify: true,
    alias: { '#platform': './src/compute/platform-browser.ts' },
    external: ['@tensorflow/*'],
  }),
]);
writeFileSync(join(root, 'dist/quick-commands.cjs'), quick);
chmodSync(join(root, 'dist/cli.js'), 0o755);
for (const folder of ['dist', 'dist/playground']) writeFileSync(join(root, folder, 'LICENSES'), licences());
