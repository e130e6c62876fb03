import type { Command } from 'commander';
import { readModel } from '../../node/model-files.ts';
import { KINDS } from '../../node/output/kinds.ts';
import { checkFiles, readLabelled, writeModel } from '../files.ts';
import {
  addCommonFlags,
  addForceFlag,
  addMemoryFlag,
  addReadFlags,
  type CommonFlags,
  countFlag,
  type ReadFlags,
} from '../flags.ts';
import { baselineText, percent, table } from '../format.ts';
import { type Session, withSession } from '../session.ts';

type Flags = CommonFlags & ReadFlags & { basis: number; out?: string };

async function run(session: Session, modelPath: string, path: string, flags: Flags): Promise<void> {
  const { compress } = await import('../../experiments/compress.ts');
  const policy = await checkFiles([modelPath, path, flags.labels], flags, { path: flags.out, kind: KINDS.model });
  const original = await readModel(modelPath);
  const data = await readLabelled(session, path, flags, original);
  const { model, before, after, baseline, agreement } = await compress(original, data, {
    ...session.options,
    basis: flags.basis,
  });
  if (flags.out) await writeModel(session, model, flags.out, policy);
  await session.finish({ before, after, baseline, agreement }, () => [
    ...table([
      ['', 'support vectors', 'accuracy'],
      ['Before', String(before.supportVectors), percent(before.accuracy)],
      ['After', String(after.supportVectors), percent(after.accuracy)],
    ]),
    `The two agree on ${percent(agreement)} of the rows, and ${baselineText(baseline)}.${flags.out ? ` Saved ${flags.out}` : ''}`,
  ]);
}

export function addCompress(program: Command): void {
  const command = program
    .command('compress')
    .description("keep few of a kernel model's support vectors, and measure what that costs")
    .argument('<model>', 'a file from train --out or tune --out')
    .argument('<data>', 'labelled rows to measure on, best held out')
    .requiredOption('--basis <n>', 'how many support vectors to keep', countFlag)
    .option('--out <model>', 'save the smaller model');
  addCommonFlags(addMemoryFlag(addReadFlags(addForceFlag(command))), [
    'compress ldm.json held-out.csv --basis 500 --out small.json',
  ]).action((model: string, path: string, flags: Flags) =>
    withSession(flags, (session) => run(session, model, path, flags)),
  );
}
