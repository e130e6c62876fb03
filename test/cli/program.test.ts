import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { noise, toCsv } from '../support/data.ts';
import { temporaryFolder } from '../support/folder.ts';
import { CLI, cli, cliJson, startNode } from '../support/processes.ts';

const folder = temporaryFolder();

test.each([
  '',
  'train',
  'predict',
  'margins',
  'tune',
  'compare',
  'compress',
  'doctor',
  'worker',
  'playground',
  'data fetch',
])('the help of "%s" shows examples, whose flags it lists', async (command) => {
  const { status, stdout } = await cli([...command.split(' '), '--help'].filter(Boolean));
  const [usage, examples] = stdout.split('Examples:');
  expect(status).toBe(0);
  expect(examples).toContain(`marginkit ${command}`);
  if (!command) return;
  for (const flag of [...(examples.match(/--[\w-]+/g) ?? []), '--json', '--threads', '--seed']) {
    expect(usage).toContain(`${flag} `);
  }
});

test('doctor says which engine runs and why', async () => {
  const json = await cliJson(['doctor', '--threads', '1'], { env: { MARGINKIT_ENGINE: 'wasm' } });
  expect(json).toMatchObject({ engine: 'wasm', reason: expect.stringContaining('MARGINKIT_ENGINE'), threads: 1 });
});

describe.skipIf(process.platform === 'win32')('Ctrl-C', () => {
  const path = folder.write('noise.csv', toCsv(noise(10_000)));

  async function expectInterrupted({ child, ended }: ReturnType<typeof startNode>) {
    child.kill('SIGINT');
    expect(await ended).toMatchObject({ status: 130, stdout: '', stderr: expect.stringMatching(/Interrupted\.\n$/) });
  }

  /** Starts a command, and waits for its first notice, which follows the reading of its data. */
  async function started(args: string[]) {
    const run = startNode([CLI, ...args]);
    await new Promise((resolve) => run.child.stderr.once('data', resolve));
    await setTimeout(200);
    return run;
  }

  test.each(['train', 'tune', 'compare'])('ends %s with 130, and saves nothing', async (command) => {
    const out = folder.path(command);
    await expectInterrupted(await started([command, path, '--C', '1e4', '--tol', '1e-12', '--out', out]));
    expect(existsSync(command === 'compare' ? `${out}/report.html` : out)).toBe(false);
  });

  test('ends a wait on standard input', async () => {
    const run = startNode([CLI, 'train', '-'], { input: null });
    // More than a pipe holds, so it is taken only once the command is reading.
    await new Promise((resolve) => run.child.stdin.write(Buffer.alloc(2 ** 22), resolve));
    await expectInterrupted(run);
  });

  test('removes the temporary files of a streamed fit', async () => {
    const scratch = folder.path('scratch');
    mkdirSync(scratch);
    const flags = ['--stream', '--epochs', '100000', '--tol', '1e-15'];
    const run = startNode([CLI, 'train', path, ...flags], { env: { TMPDIR: scratch } });
    await vi.waitFor(() => expect(readdirSync(scratch)).toHaveLength(1), 20_000);
    await expectInterrupted(run);
    expect(readdirSync(scratch)).toEqual([]);
  });
});
