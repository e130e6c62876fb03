// `require` gets the ES modules wherever it can load them. This copy is for where it cannot: Node before 20.19 and 22.12, and Jest.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../kernel-sources.js';
import { bundle, packages } from './common.js';

const ONLY_ES_MODULES = ['pbf'];

/** @param {Record<string, string>} entries Each public entry's file under `src`, without its extension. */
export async function bundleCommonJs(entries) {
  // One file, so that the entries share their classes. Each is evaluated when it is first required.
  const loaders = Object.entries(entries).map(([name, path]) => `exports.${name} = () => require('./src/${path}.ts');`);
  await bundle({
    stdin: { contents: loaders.join('\n'), resolveDir: root },
    outfile: 'dist/chunks/library.cjs',
    format: 'cjs',
    platform: 'node',
    alias: { '#platform': './src/compute/platform-node.ts' },
    define: { 'import.meta.url': '__filename' },
    supported: { 'dynamic-import': false },
    external: packages.filter((name) => !ONLY_ES_MODULES.includes(name)),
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
