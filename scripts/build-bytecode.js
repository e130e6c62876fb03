// Runs the quick commands on the samples, and keeps the bytecode that V8 made (see src/cli/quick-start.ts).
// It never fails an install: without the file, those commands only start later.

import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { root } from './kernel-sources.js';

const folder = join(root, 'build');

/** @param {string} scratch */
async function build(scratch) {
  const script = (await import('../dist/quick-start.js')).loadQuickScript();
  const [table, sparse, model] = [join(root, 'samples/iris.csv'), join(scratch, 'rows'), join(scratch, 'model')];
  writeFileSync(
    sparse,
    Array.from({ length: 60 }, (_, row) => `${row % 2} ${1 + (row % 7)}:1 ${9 + row}:0.5\n`).join(''),
  );
  process.setMaxListeners(0);
  for (const words of [
    ['train', table, '--out', model],
    ['predict', model, table, '--json'],
    ['train', sparse, '--model', 'svm', '--json'],
    ['train', table, '--kernel', 'linear'],
    ['tune', table, '--model', 'svm', '--C', '1,2', '--gamma', '1', '--folds', '2'],
  ]) {
    process.argv.splice(2, process.argv.length, ...words, '--threads', '1');
    await script.run();
    if (process.exitCode) throw new Error(`${words[0]} failed`);
  }
  for (const name of readdirSync(folder)) if (name.endsWith('.bytecode')) rmSync(join(folder, name));
  writeFileSync(join(scratch, 'bytecode'), script.bytecode());
  renameSync(join(scratch, 'bytecode'), script.bytecodeFile);
}

if (process.argv[2]) await build(process.argv[2]);
// In a checkout, the install script runs before the first build.
else if (existsSync(join(root, 'dist/quick-start.js'))) {
  try {
    mkdirSync(folder, { recursive: true });
    const scratch = mkdtempSync(join(folder, 'bytecode-'));
    // The commands print, so they run in a process whose output goes nowhere.
    const { status } = spawnSync(process.execPath, [fileURLToPath(import.meta.url), scratch], { stdio: 'ignore' });
    rmSync(scratch, { recursive: true, force: true });
    if (status !== 0) throw new Error('the sample commands failed');
  } catch (error) {
    console.warn(`marginkit could not keep its bytecode, and will start a little later: ${error.message}`);
  }
}
