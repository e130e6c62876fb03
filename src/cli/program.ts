import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { InputError, MachineError } from '../data/errors.ts';
import { interruption, printable } from './session.ts';

const EXIT = { failed: 1, badInput: 2, interrupted: 130 };

function listen(): void {
  process.on('SIGINT', () => {
    if (interruption.signal.aborted) return;
    interruption.abort();
    process.on('exit', () => console.error('Interrupted.'));
    // For whatever does not listen, such as a wait on standard input. A file being written gets time to finish.
    setTimeout(() => process.exit(EXIT.interrupted), 500).unref();
    process.exitCode = EXIT.interrupted;
  });
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    // A reader such as `head` has seen enough.
    if (error.code === 'EPIPE') process.exit();
    console.error(`Cannot write the output: ${error.message}`);
    process.exit(EXIT.failed);
  });
}

/** Runs the command that the process's arguments name, and sets the exit status. */
export async function runProgram(commands: ((program: Command) => void)[]): Promise<void> {
  const program = new Command('marginkit')
    .description('Train SVMs and Large margin Distribution Machines, and look at their margins.')
    .version(createRequire(import.meta.url)('marginkit/package.json').version)
    .exitOverride()
    .addHelpText(
      'after',
      `
Examples:
  marginkit compare patients.csv --out results      does LDM beat SVM on this table, and why?
  marginkit tune patients.csv --out model.json      choose the settings, and save the best model
  marginkit predict model.json new.csv              label new rows
  marginkit playground                              watch both models train in a browser
  marginkit train --help                            a command's flags and examples`,
    );
  for (const add of commands) add(program);
  listen();
  try {
    await program.parseAsync();
  } catch (error) {
    if (interruption.signal.aborted) {
      process.exitCode = EXIT.interrupted;
    } else if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : EXIT.badInput;
    } else if (error instanceof InputError || error instanceof MachineError) {
      console.error(`error: ${printable(error.message)}`);
      process.exitCode = error instanceof InputError ? EXIT.badInput : EXIT.failed;
    } else {
      console.error(error);
      process.exitCode = EXIT.failed;
    }
  }
}
