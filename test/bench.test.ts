import { execFile } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { blobs, toLibsvm } from './support/data.ts';
import { temporaryFolder } from './support/folder.ts';
import { root } from './support/processes.ts';
import { lacks } from './support/programs.ts';

const folder = temporaryFolder();

test.skipIf(lacks('svm-train'))("the benchmark reads each peer's model, and finds it near the optimum", async () => {
  mkdirSync(folder.path('libsvm'));
  folder.write('libsvm/letter.gz', gzipSync(toLibsvm(blobs(90, 3))));
  folder.write('libsvm/letter.t.gz', gzipSync(toLibsvm(blobs(30, 3, { seed: 2 }))));
  // Without its scripts npm does not rebuild dist, which other tests are running.
  const { stdout } = await promisify(execFile)('npm', ['run', '--ignore-scripts', 'bench', '--', 'letter'], {
    cwd: root,
    env: { ...process.env, BENCH_DATA: folder.root },
  });
  const rows = stdout.split('\n').map((line) => line.split('|').map((cell) => cell.trim()));
  const gapColumn = rows.find((row) => row[1] === 'Program').indexOf('Gap');
  for (const program of ['LIBSVM', 'marginkit wasm', ...(process.env.BENCH_PYTHON ? ['scikit-learn'] : [])]) {
    const gap = rows.find((row) => row[1] === program)?.[gapColumn];
    expect(Math.abs(Number.parseFloat(gap)), program).toBeLessThan(0.01);
  }
});
