import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { build } from 'esbuild';
import { beforeAll, expect, test } from 'vitest';
import { temporaryFolder } from './support/folder.ts';
import { root, startNode } from './support/processes.ts';

const folder = temporaryFolder();
const program = `import { train } from 'marginkit';
const model = await train({ x: [[-1, -1], [-2, -1], [1, 1], [2, 1]], y: [1, 1, 2, 2] });
console.log(model.predict([[-0.8, -1], [3, 1]]).join());`;
const runNode = async (...args: string[]) =>
  (await startNode(args, { cwd: folder.root, env: { MARGINKIT_ENGINE: '' } }).ended).stdout;

/** Lays out the packed files and their dependencies, as an install with scripts disabled does. */
beforeAll(() => {
  const listing = execFileSync('npm', ['pack', '--dry-run', '--ignore-scripts', '--json'], {
    cwd: root,
    encoding: 'utf8',
  });
  const place = (name: string) => {
    mkdirSync(dirname(folder.path(`node_modules/${name}`)), { recursive: true });
    return `node_modules/${name}`;
  };
  for (const { path } of JSON.parse(listing)[0].files)
    folder.write(place(`marginkit/${path}`), readFileSync(root + path));
  for (const name of Object.keys(JSON.parse(readFileSync(`${root}package.json`, 'utf8')).dependencies)) {
    symlinkSync(`${root}node_modules/${name}`, folder.path(place(name)));
  }
});

test('installed with scripts disabled, the package trains on WebAssembly and says why', async () => {
  expect(await runNode(folder.write('main.mjs', program))).toBe('1,2\n');
  const report = JSON.parse(await runNode('node_modules/marginkit/dist/cli.js', 'doctor', '--json'));
  expect(report).toMatchObject({ engine: 'wasm', reason: expect.stringContaining('install scripts') });
});

test('it bundles for a page with no configuration, and the bundle trains', async () => {
  const outfile = folder.path('page.mjs');
  await build({
    entryPoints: [folder.write('source.mjs', program)],
    bundle: true,
    format: 'esm',
    platform: 'browser',
    outfile,
  });
  expect(await runNode(outfile)).toBe('1,2\n');
});

test('without a compiler the install script succeeds, and doctor gives the reason', async () => {
  const script = 'node_modules/marginkit/scripts/build-native.js';
  expect((await startNode([script], { cwd: folder.root, env: { CC: 'no-such-compiler' } }).ended).status).toBe(0);
  expect(await runNode('node_modules/marginkit/dist/cli.js', 'doctor')).toContain('no C compiler');
});
