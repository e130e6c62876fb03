import { fstatSync, writeFileSync } from 'node:fs';
import { fileError } from '../../base/errors.ts';
import { writeError } from './errors.ts';
import { inputAt } from './write.ts';

const STDOUT = 1;

/** Refuses a command such as `predict MODEL rows.csv >> rows.csv`. */
export function checkStdout(inputs: readonly string[]): void {
  const input = inputAt(fstatSync(STDOUT), inputs);
  if (input) throw fileError(`Standard output leads into the input ${input}. Send it to another file.`);
}

/** Resolves once all of `text` is written, or a reader such as `head` has seen enough. */
export async function writeStdout(text: string): Promise<void> {
  try {
    // On a file, process.stdout makes one write and overlooks that it fell short, as on a disk that fills up.
    if (fstatSync(STDOUT).isFile()) return writeFileSync(STDOUT, text);
    await new Promise<void>((resolve, reject) => {
      process.stdout.once('error', reject).write(text, (error) => (error ? reject(error) : resolve()));
    });
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== 'EPIPE') throw writeError('the output', cause);
  }
}
