// The main entry for platforms that may not compile WebAssembly. Nothing trains there, and no net predicts. Their
// bundles are one file, which would carry the routines and the trainers in vain.
import { readFileSync } from 'node:fs';
import { bundle, packages } from './common.js';
import { LIBRARIES, LIBRARY_ALIASES } from './libraries.js';

const REFUSAL = `throw new Error(
  'This needs WebAssembly, which cannot be compiled here. Train elsewhere and load the model. Every model but a net predicts without it.',
);`;

/** @type {import('esbuild').Plugin} */
const onlyPredicting = {
  name: 'only-predicting',
  setup(build) {
    build.onLoad({ filter: /compute[\\/]generated[\\/]/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace(/(WASM_BASE64: string = ')[^']*/, '$1'),
      loader: 'ts',
    }));
    build.onResolve({ filter: /^@tensorflow\/|\/(train|trained-net)\.ts$/ }, ({ kind }) =>
      kind === 'dynamic-import' ? { path: 'refusal', namespace: 'absent' } : undefined,
    );
    build.onLoad({ filter: /./, namespace: 'absent' }, () => ({ contents: REFUSAL }));
  },
};

/** @returns {Promise<unknown>} */
export const bundleEdge = () =>
  bundle({
    entryPoints: { index: 'src/index.ts' },
    outdir: 'dist/edge',
    format: 'esm',
    splitting: true,
    minify: true,
    define: { ROUTINE_WORKER_SCRIPT: '""' },
    alias: { ...LIBRARY_ALIASES, '#platform': './src/compute/platform-browser.ts' },
    external: [...LIBRARIES, ...packages],
    plugins: [onlyPredicting],
  });
