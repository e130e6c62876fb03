import { bundle, packages } from './common.js';

const TAKEN_IN = ['commander', 'crc-32', 'papaparse', 'pure-rand'];

/** @returns {Promise<string>} A function expression, for src/cli/quick-start.ts. It is all ASCII. */
export async function quickScript() {
  const script = await bundle({
    entryPoints: ['src/cli/quick-commands.ts'],
    format: 'cjs',
    platform: 'node',
    write: false,
    minifyWhitespace: true,
    lineLimit: 200,
    alias: { '#platform': './src/compute/platform-node.ts' },
    define: { 'import.meta.url': 'scriptUrl' },
    external: packages.filter((name) => !TAKEN_IN.includes(name)),
  });
  // A script with kept bytecode cannot import for itself.
  const body = script.replace(/(?<![\w$.])import\(/g, 'importModule(');
  const ascii = body.replace(/[^\p{ASCII}]/gu, (text) =>
    text.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  );
  return `(function (require, importModule, scriptUrl) {'use strict'; const module = {};\n${ascii}\nreturn module.exports;})`;
}
