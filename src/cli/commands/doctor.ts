import type { Command } from 'commander';
import { engine } from '../../compute/engine.ts';
import { threadCount } from '../../compute/pool.ts';
import { train } from '../../families/train.ts';
import { addCommonFlags, type CommonFlags } from '../flags.ts';
import { engineText, table } from '../format.ts';
import { type Session, withSession } from '../session.ts';

/** Two points a distance 1 apart have a hard-margin objective of 1 / (1 − exp(−γ)). */
async function checkKernels(): Promise<void> {
  const { fit } = await train({ x: [[0], [1]], y: [0, 1] }, { model: 'svm', C: 'inf', gamma: 1, tol: 1e-9 });
  const expected = 1 / (1 - Math.exp(-1));
  if (!(Math.abs((fit.objective ?? 0) - expected) < 1e-9)) {
    throw new Error(`The ${engine().name} engine gave ${fit.objective} for a problem whose answer is ${expected}.`);
  }
}

async function run(session: Session, flags: CommonFlags): Promise<void> {
  await checkKernels();
  const { name, instructionSet, reason } = engine();
  const json = { engine: name, instructionSet, reason, threads: threadCount(flags.threads), node: process.version };
  session.finish(json, () =>
    table([
      ['Engine', engineText(flags.threads)],
      ['Why', reason],
      ['Check', 'a small problem gave its known answer'],
      ['Node', `${process.version} on ${process.platform} ${process.arch}`],
    ]),
  );
}

export function addDoctor(program: Command): void {
  const command = program
    .command('doctor')
    .description('say which engine runs and why; MARGINKIT_ENGINE=wasm|native forces one');
  addCommonFlags(command, ['doctor', 'doctor --json']).action((flags: CommonFlags) =>
    withSession(flags, (session) => run(session, flags)),
  );
}
