import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { until } from '../queue/fleet.ts';
import { blobs, noise, sample, toCsv } from '../support/data.ts';
import { temporaryFolder } from '../support/folder.ts';
import { CLI, cli, cliJson, scriptJson, startNode } from '../support/processes.ts';
import { crashingThreads } from '../support/threads.ts';

const folder = temporaryFolder();
const filesIn = (path: string) =>
  Object.fromEntries(readdirSync(path).map((name) => [name, readFileSync(`${path}/${name}`, 'utf8')]));

function folderWith(name: string, files: string[]) {
  mkdirSync(folder.path(name));
  for (const file of files) folder.write(`${name}/${file}`, 'earlier');
  return folder.path(name);
}

describe.skipIf(process.platform === 'win32')('a disk that fills', () => {
  /** Under `ulimit -f`, a write fails part of the way through, as on a full disk. */
  const withRoom = (blocks: number, cwd: string, words: string[]) =>
    spawnSync('sh', ['-c', `ulimit -f ${blocks}; exec "$@"`, 'sh', process.execPath, CLI, ...words], {
      cwd,
      encoding: 'utf8',
    });
  const oneError = { status: 1, stderr: expect.stringMatching(/^(note: .*\n)*error: Cannot write .*\n$/) };

  test.each([
    ['train', '--out', 'model.json'],
    ['train', '--stream', '--out', 'model.json'],
    ['compare', '--repeats', '1', '--C', '1', '--gamma', '1', '--out', '.'],
  ])('leaves the earlier output of %s %s whole, and nothing else', (command, ...flags) => {
    const home = folderWith(command + flags[0], ['model.json', 'comparison.json', 'report.html']);
    const before = filesIn(home);
    expect(withRoom(1, home, [command, sample('iris'), ...flags, '--force'])).toMatchObject(oneError);
    expect(filesIn(home)).toEqual(before);
  });

  test('never pairs a new LIBSVM model with the range file of an earlier one', async () => {
    const home = folderWith('export', ['model', 'model.range']);
    // Scaling is stored for every column, and the weights for those in use: here the range file is the larger.
    const wide = folder.write('wide.txt', '1 1:1\n-1 500:1\n');
    await cliJson(['train', wide, '--kernel', 'linear', '--scale', 'minmax', '--out', folder.path('wide.json')]);
    const outcome = withRoom(1, home, [
      'export',
      folder.path('wide.json'),
      '--format',
      'libsvm',
      '--out',
      'model',
      '--force',
    ]);
    expect(outcome.stderr).toContain('Cannot write model.range');
    expect(filesIn(home)).toEqual({ model: 'earlier', 'model.range': 'earlier' });
  });

  test("loses none of a study's finished tasks", async () => {
    const home = folderWith('study', []);
    const words = ['reproduce', 'robustness', folder.write('few.csv', toCsv(blobs(24))), '--quick', '--out', home];
    expect(withRoom(8, home, words)).toMatchObject(oneError);
    const finished = filesIn(home)['journal.jsonl'].split('\n').length - 2;
    expect([finished > 0, (await cliJson(words)).run.resumedTasks]).toEqual([true, finished]);
  });

  test.each(['', '--json'])('fails predict %s > FILE, and claims no rows', async (flag) => {
    await cliJson(['train', sample('iris'), '--model', 'ldm', '--out', folder.path('iris.json')]);
    const script = `ulimit -f 2; exec "$@" ${flag} > labels.csv`;
    const words = ['-c', script, 'sh', process.execPath, CLI, 'predict', 'iris.json', sample('iris')];
    expect(spawnSync('sh', words, { cwd: folder.root, encoding: 'utf8' })).toMatchObject(oneError);
  });

  test.runIf(existsSync('/dev/full'))('is called full', async () => {
    const { status, stderr } = await cli(['train', sample('iris'), '--out', '/dev/full']);
    expect([status, stderr]).toEqual([1, expect.stringContaining('error: Cannot write /dev/full: the disk is full.')]);
  });
});

test.each([
  ['process.exit()', 0],
  ["process.kill(process.pid, 'SIGTERM')", 'SIGTERM'],
  ["process.kill(process.pid, 'SIGHUP')", 'SIGHUP'],
])('%s during a write leaves the earlier file, and no other', async (ending, expected) => {
  const home = folderWith(`exit-${expected}`, ['model']);
  // The disk stalls once the partial file is written.
  const input = `
    import { open } from 'node:fs/promises';
    import { readdirSync } from 'node:fs';
    import { train } from 'marginkit';
    import { saveModel } from 'marginkit/node';
    const home = ${JSON.stringify(home)};
    const file = await open(home + '/model');
    Object.getPrototypeOf(file).sync = () => {
      console.log(readdirSync(home).length);
      ${ending};
      return new Promise((resolve) => setTimeout(resolve, 60_000));
    };
    await saveModel(await train(${JSON.stringify(blobs(8))}), home + '/model', { force: true });
    await file.close();`;
  const { child, ended } = startNode(['--input-type=module'], { input });
  expect([(await ended).stdout, child.signalCode ?? child.exitCode]).toEqual(['2\n', expected]);
  expect(filesIn(home)).toEqual({ model: 'earlier' });
});

test.each(['SIGTERM', 'SIGHUP'] as const)(
  '%s while streaming leaves no rows in the temporary folder',
  async (signal) => {
    const scratch = folderWith(`stream-${signal}`, []);
    const rows = folder.write('stream.csv', toCsv(noise(30_000)));
    const words = ['train', rows, '--stream', '--epochs', '100000', '--tol', '1e-15'];
    const { child, ended } = startNode([CLI, ...words], { env: { TMPDIR: scratch } });
    await until(() => readdirSync(scratch, { recursive: true }).length > 1);
    child.kill(signal);
    await ended;
    expect([child.signalCode, readdirSync(scratch)]).toEqual([signal, []]);
  },
);

test.each([
  ['a kernel', ['train']],
  ['a task', ['tune', '--gamma', '1']],
])('a thread that crashes in %s ends the command with a message, and the earlier model stays', async (name, words) => {
  const rows = folder.write('rows.csv', toCsv(blobs(9000, 2, { width: 40, spread: 4 })));
  const out = folder.write(name, 'earlier');
  const { status, stderr } = await cli([...words, rows, '--C', '100', '--threads', '2', '--out', out, '--force'], {
    env: crashingThreads(folder),
  });
  expect([status, stderr]).toEqual([1, expect.stringMatching(/error: A worker thread crashed: planted\n$/)]);
  expect(readFileSync(out, 'utf8')).toBe('earlier');
});

test('a thousand fits leave nothing behind', async () => {
  const [before, after] = await scriptJson(
    `import { loadModel, train } from 'marginkit';
    const data = ${JSON.stringify(blobs(40, 3))};
    const specs = [{ model: 'svm' }, {}, { model: 'odm' }, { kernel: 'linear' }, { model: 'adaboost', rounds: 5 }];
    const { signal } = new AbortController();
    async function heldAfter(fits) {
      for (let fit = 0; fit < fits; fit++) {
        (await loadModel((await train(data, specs[fit % 5], { signal })).toBytes())).predict(data.x);
      }
      gc();
      await new Promise(setImmediate);
      gc();
      return process.memoryUsage();
    }
    console.log(JSON.stringify([await heldAfter(300), await heldAfter(1000)]));`,
    ['--expose-gc'],
  );
  // Keeping even the 2 KB of each fit's rows would show.
  expect(after.heapUsed + after.external - before.heapUsed - before.external).toBeLessThan(1.5e6);
});
