import { existsSync, readdirSync } from 'node:fs';
import { defineConfig } from 'vitest/config';

const FILES = readdirSync(new URL('test', import.meta.url), { recursive: true })
  .filter((path) => path.endsWith('.test.ts'))
  .map((path) => `test/${path.replaceAll('\\', '/')}`);
/** The files whose paths under `test` start in one of these ways. */
const under = (...starts) => FILES.filter((path) => starts.some((start) => path.startsWith(`test/${start}`)));
const without = (files, others) => files.filter((path) => !others.includes(path));

/** `npm run test:slow` runs these, and `npm test` all the others. */
const SLOW = [
  ...FILES.filter((path) => path.endsWith('.slow.test.ts')),
  // Other programs: browsers, Redis, compilers, Python and the stand-ins for a GPU.
  ...under('browser/', 'docs/', 'queue/queue', 'queue/privacy', 'bench.', 'package.', 'interchange/types'),
  ...under('deep/package', 'deep/engines'),
  // Simulations, studies and large fits.
  ...under('selection/honesty', 'robustness/fuzz', 'robustness/failures', 'kernel-machines/precision'),
  ...under('compute/threads', 'node/train-stream', 'deep/study', 'experiments/sweep-commands', 'experiments/verdicts'),
  ...under('experiments/generalisation-gap'),
  ...under('conformance/formulations', 'conformance/endings', 'auto/columns', 'data/five-rows/reader', 'data/rows.'),
  ...under('auto/small', 'deep/training', 'kernel-machines/optimality', 'data/real-tables', 'interchange/onnx.'),
  // Waits, and processes by the dozen.
  ...under('named-sets/fetch', 'robustness/places', 'robustness/limits', 'conformance/process'),
  ...under('cli/reproduce', 'cli/outputs', 'cli/figures', 'cli/public-files', 'cli/experiments'),
  ...under('named-sets/public-sets', 'named-sets/command'),
];
/** These mock a module, count threads, set TensorFlow.js's backend, or import helpers that set up a folder. */
const NEED_FRESH_MODULES = under('deep/', 'docs/', 'named-sets/', 'node/', 'compute/threads', 'data/files');
/** No engine takes part in reading input or starting a process. */
const NUMERICAL = without(
  under('compute/', 'kernel-machines/', 'trees/', 'auto/', 'conformance/', 'model/', 'deep/cpu'),
  under('conformance/inputs', 'conformance/process', 'model/damage'),
);

const project = (name, settings, env = {}) => ({
  define: { SOURCE_HASH: '"unbuilt"' },
  // No test may download: this mirror is refused before any connection. Reading certificates would slow every new process.
  test: {
    name,
    testTimeout: 180_000,
    hookTimeout: 180_000,
    env: { MARGINKIT_MIRROR: 'none', no_proxy: '*', NODE_EXTRA_CA_CERTS: '', ...env },
    ...settings,
  },
});

/** Most files share their process, which spares loading and warming up the source for each. */
const projects = (name, files, env) => [
  project(`${name}-shared`, { isolate: false, include: without(files, NEED_FRESH_MODULES) }, env),
  project(`${name}-fresh`, { include: files.filter((path) => NEED_FRESH_MODULES.includes(path)) }, env),
];

// Everything runs on the engine that the package picks. Where that is the native one, the slow tier also runs whatever
// reaches the routines on WebAssembly.
export default defineConfig({
  test: {
    maxWorkers: '100%',
    projects: [
      ...projects('quick', without(FILES, SLOW)),
      ...projects('slow', SLOW),
      ...(existsSync(new URL('build/routines.node', import.meta.url))
        ? projects('slow-wasm', NUMERICAL, { MARGINKIT_ENGINE: 'wasm' })
        : []),
      // It installs from the registry, so it keeps the machine's proxy and certificates.
      {
        test: {
          name: 'slow-at-install',
          include: ['test/install/*.check.ts'],
          testTimeout: 300_000,
          hookTimeout: 600_000,
        },
      },
    ],
  },
});
