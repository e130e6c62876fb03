import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../routine-sources.js';
import { bundle, packages } from './common.js';
import { LIBRARIES, LIBRARY_ALIASES } from './libraries.js';

const ONLY_ES_MODULES = ['pbf'];

/** @param {string[]} takenIn The dependencies to bundle. */
const forNode = (takenIn) => ({
  format: 'cjs',
  platform: 'node',
  alias: { ...LIBRARY_ALIASES, '#platform': './src/compute/platform-node.ts' },
  define: { 'import.meta.url': '__filename' },
  external: [...LIBRARIES, ...packages.filter((name) => !takenIn.includes(name))],
});

/** A command runs from one file, with the packages that nearly every command needs, so that it starts at once. */
export async function bundleProgram() {
  await bundle({
    ...forNode([...ONLY_ES_MODULES, 'commander', 'crc-32', 'papaparse', 'pure-rand']),
    entryPoints: ['src/cli/quick-commands.ts', 'src/cli/all-commands.ts'],
    outdir: 'dist/chunks',
    outExtension: { '.js': '.cjs' },
    minify: true,
    lineLimit: 200,
  });
  const start = `#!/usr/bin/env node
import { createRequire } from 'node:module';

const commands = ['train', 'predict', 'tune'].includes(process.argv[2]) ? 'quick' : 'all';
createRequire(import.meta.url)(\`./chunks/\${commands}-commands.cjs\`);
`;
  writeFileSync(join(root, 'dist/cli.js'), start, { mode: 0o755 });
}

/**
 * `require` gets the ES modules wherever it can load them. This copy is for where it cannot: Node before 20.19 and 22.12, and Jest.
 * @param {Record<string, string>} entries Each public entry's file under `src`, without its extension.
 */
export async function bundleCommonJs(entries) {
  // One file, so that the entries share their classes. Each is evaluated when it is first required.
  const loaders = Object.entries(entries).map(([name, path]) => `exports.${name} = () => require('./src/${path}.ts');`);
  await bundle({
    stdin: { contents: loaders.join('\n'), resolveDir: root },
    outfile: 'dist/chunks/library.cjs',
    ...forNode(ONLY_ES_MODULES),
    supported: { 'dynamic-import': false },
  });
  const write = (name, text) => writeFileSync(join(root, 'dist', name), `${text}\n`);
  // An ES module may import CommonJS types but not the other way round, so one tree of those serves both.
  mkdirSync(join(root, 'dist/types'), { recursive: true });
  write('types/package.json', '{ "type": "commonjs" }');
  for (const [name, path] of Object.entries(entries)) {
    write(`${name}.cjs`, `module.exports = require('./chunks/library.cjs').${name}();`);
    for (const extension of ['ts', 'cts']) write(`${name}.d.${extension}`, `export * from './types/${path}.js';`);
  }
}
