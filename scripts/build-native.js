// Builds the optional native add-on from the same C routines. It never fails a build: without a compiler
// it leaves the reason in build/native.json, for `marginkit doctor`, and WebAssembly runs instead.
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { computeFolder, fingerprint, firstRoutineOf, groups, root } from './routine-sources.js';

const folder = join(root, 'build');
const [addon, record, objects] = ['routines.node', 'native.json', 'objects'].map((name) => join(folder, name));
const compiler = process.env.CC ?? 'cc';
const script = 'scripts/build-native.js';
const platform = `${process.platform}-${process.arch}`;
const stamp = fingerprint([groups, platform], script, 'src/compute/native/addon.c');

const instructionSets = {
  portable: ['-DVECTOR_BYTES=16'],
  ...(process.arch === 'x64' && {
    avx2: ['-DVECTOR_BYTES=32', '-mavx2', '-mbmi', '-mfma'],
    avx512: ['-DVECTOR_BYTES=64', '-mavx512f', '-mavx512dq', '-mavx512bw', '-mfma'],
  }),
};

/** @param {string[]} flags */
const compile = (flags) => promisify(execFile)(compiler, ['-O2', '-fPIC', ...flags], { cwd: objects });

/** @returns {Promise<void>} */
async function build() {
  if (process.platform === 'win32') throw new Error('the add-on is not built on Windows');
  mkdirSync(objects, { recursive: true });
  for (const { name, unit } of groups) writeFileSync(join(objects, `${name}.c`), unit);
  const built = await Promise.all(
    Object.entries(instructionSets).flatMap(([set, flags]) =>
      groups.flatMap((group) =>
        group.precisions.map(async (bits) => {
          // Objects are kept, so that only a group that has changed is compiled again.
          const object = `${fingerprint([group, set, bits, compiler], script).slice(0, 16)}.o`;
          if (existsSync(join(objects, object))) return object;
          const defines = [`-DREAL_BITS=${bits}`, `-DVARIANT=${set}_f${bits}`, `-I${computeFolder}`];
          await compile([
            ...flags,
            ...(group.flags ?? []),
            ...defines,
            '-ffp-contract=fast',
            '-fno-math-errno',
            '-c',
            `${group.name}.c`,
            '-o',
            `${object}.part`,
          ]);
          renameSync(join(objects, `${object}.part`), join(objects, object));
          return object;
        }),
      ),
    ),
  );
  const variants = groups.flatMap(({ routines, precisions }) =>
    routines.flatMap(({ name }) => precisions.map((bits) => `apply(${name},set,f${bits})`)),
  );
  await compile([
    '-shared',
    ...(process.platform === 'darwin' ? ['-undefined', 'dynamic_lookup'] : []),
    `-I${createRequire(import.meta.url)('node-api-headers').include_dir}`,
    `-DFOR_EACH_ROUTINE(apply,set)=${variants.join(' ')}`,
    `-DFIRST_NET_ROUTINE=${firstRoutineOf(groups[1])}`,
    join(root, 'src/compute/native/addon.c'),
    ...built,
    '-o',
    'routines.node',
  ]);
  renameSync(join(objects, 'routines.node'), addon);
  for (const file of readdirSync(objects)) if (!built.includes(file)) rmSync(join(objects, file));
}

try {
  const isCurrent = existsSync(addon) && existsSync(record) && JSON.parse(readFileSync(record, 'utf8')).stamp === stamp;
  if (!isCurrent || process.argv.includes('--again')) {
    mkdirSync(folder, { recursive: true });
    const failure = await build().catch((error) =>
      error.code === 'ENOENT' ? `no C compiler (${compiler}) was found` : error.stderr || error.message,
    );
    // A package manager may have linked these files to its store, so they are replaced and not written to.
    if (failure && !isCurrent) rmSync(addon, { force: true });
    if (!failure || !isCurrent) {
      writeFileSync(`${record}.part`, JSON.stringify({ stamp, platform, failure }));
      renameSync(`${record}.part`, record);
    }
    if (failure && process.argv.includes('--again')) process.exitCode = 1;
    if (failure) console.warn(`The native add-on was not built: ${failure}`);
  }
} catch (error) {
  console.warn(`marginkit could not build its native add-on: ${error.message}`);
  if (process.argv.includes('--again')) process.exitCode = 1;
}
