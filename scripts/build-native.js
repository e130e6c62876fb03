// Builds the optional native add-on from the same C kernels. It never fails an install: without a compiler
// it leaves the reason in build/native.json, for `marginkit doctor`, and WebAssembly runs instead.
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { allKernels, fingerprint, kernelFolder, kernels, root } from './kernel-sources.js';

const folder = join(root, 'build');
const [addon, record, objects] = ['kernels.node', 'native.json', 'objects'].map((name) => join(folder, name));
const compiler = process.env.CC ?? 'cc';
const stamp = fingerprint('scripts/build-native.js', 'src/compute/native/addon.c');

const instructionSets = {
  portable: ['-DVECTOR_BYTES=16'],
  ...(process.arch === 'x64' && {
    avx2: ['-DVECTOR_BYTES=32', '-mavx2', '-mfma'],
    avx512: ['-DVECTOR_BYTES=64', '-mavx512f', '-mavx512dq', '-mfma'],
  }),
};

/** @param {string[]} flags */
const compile = (flags) => promisify(execFile)(compiler, ['-O2', '-fPIC', ...flags], { cwd: objects });

/** @returns {Promise<void>} */
async function build() {
  if (process.platform === 'win32') throw new Error('the add-on is not built on Windows');
  mkdirSync(objects, { recursive: true });
  writeFileSync(join(objects, 'kernels.c'), allKernels);
  const built = await Promise.all(
    Object.entries(instructionSets).flatMap(([set, flags]) =>
      [32, 64].map(async (bits) => {
        const variant = `${set}_f${bits}`;
        const defines = [`-DREAL_BITS=${bits}`, `-DVARIANT=${variant}`, `-I${kernelFolder}`];
        await compile([
          ...flags,
          ...defines,
          '-ffp-contract=fast',
          '-fno-math-errno',
          '-c',
          'kernels.c',
          '-o',
          variant,
        ]);
        return variant;
      }),
    ),
  );
  await compile([
    '-shared',
    ...(process.platform === 'darwin' ? ['-undefined', 'dynamic_lookup'] : []),
    `-I${createRequire(import.meta.url)('node-api-headers').include_dir}`,
    `-DFOR_EACH_KERNEL(apply,set)=${kernels.map(({ name }) => `apply(${name},set)`).join(' ')}`,
    join(root, 'src/compute/native/addon.c'),
    ...built,
    '-o',
    'kernels.node',
  ]);
  renameSync(join(objects, 'kernels.node'), addon);
}

try {
  if (!existsSync(addon) || !existsSync(record) || JSON.parse(readFileSync(record, 'utf8')).stamp !== stamp) {
    mkdirSync(folder, { recursive: true });
    rmSync(addon, { force: true });
    const failure = await build().catch((error) =>
      error.code === 'ENOENT' ? `no C compiler (${compiler}) was found` : error.stderr || error.message,
    );
    rmSync(objects, { recursive: true, force: true });
    writeFileSync(record, JSON.stringify({ stamp, failure }));
    if (failure) console.warn(`marginkit will run on WebAssembly, without its native add-on: ${failure}`);
  }
} catch (error) {
  console.warn(`marginkit could not build its native add-on: ${error.message}`);
}
