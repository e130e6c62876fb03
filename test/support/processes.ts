import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';

export interface RunOptions {
  /** Null leaves standard input open. */
  input?: string | Uint8Array | null;
  env?: Record<string, string>;
  cwd?: string;
  /** In milliseconds; 0 for none. */
  timeout?: number;
}

export const root = fileURLToPath(new URL('../../', import.meta.url));
export const CLI = `${root}dist/cli.js`;

export function startNode(args: string[], { input = '', env, cwd = root, timeout = 100_000 }: RunOptions = {}) {
  const child = spawn(process.execPath, args, {
    cwd,
    env: { ...process.env, ...env },
    timeout,
    killSignal: 'SIGKILL',
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  // A command may end before it has read its input.
  child.stdin.on('error', () => {});
  if (input !== null) child.stdin.end(input);
  const ended = new Promise<typeof output & { status: number | null }>((resolve) =>
    child.on('close', (status) => resolve({ ...output, status })),
  );
  return { child, ended };
}

async function jsonFrom(args: string[], options?: RunOptions) {
  const { status, stdout, stderr } = await startNode(args, options).ended;
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

export const cli = (args: string[], options?: RunOptions) => startNode([CLI, ...args], options).ended;

/** What a command prints under --json. It must succeed. */
export const cliJson = (args: string[], options?: RunOptions) => jsonFrom([CLI, ...args, '--json'], options);

/** The JSON that a module prints in a new process, where `marginkit` is the built package. It must end by itself. */
export const scriptJson = (source: string, flags: string[] = []) =>
  jsonFrom([...flags, '--input-type=module'], { input: source });
