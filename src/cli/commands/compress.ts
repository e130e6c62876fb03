import type { Command } from 'commander';
import type { CompressResult } from '../../inspection/compress.ts';
import type { Model } from '../../model/model.ts';
import { namesJson, readModel } from '../../node/model-files.ts';
import { KINDS } from '../../node/output/kinds.ts';
import { figuresText, meanText } from '../figures.ts';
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
import { baselineText, figure, percent, table } from '../format.ts';
import { type Session, withSession } from '../session.ts';

type Flags = CommonFlags & ReadFlags & { basis?: number; maxBytes?: number; out?: string };

async function run(session: Session, modelPath: string, path: string, flags: Flags): Promise<void> {
  const { compress } = await import('../../inspection/compress.ts');
  const policy = await checkFiles([modelPath, path, flags.labels], flags, { path: flags.out, kind: KINDS.model });
  const original = await readModel(modelPath);
  const data = await readLabelled(session, path, flags, original);
  const { basis, maxBytes } = flags;
  const options = { ...session.options, basis, maxBytes, json: namesJson(flags.out ?? modelPath) };
  const { model, before, after, baseline, agreement } = (await compress(original, data, options)) as CompressResult<
    Model['task']
  >;
  if (flags.out) await writeModel(session, model, flags.out, policy);
  const measure = (figures: CompressResult<Model['task']>['before']): string[] =>
    'accuracy' in figures ? ['accuracy', percent(figures.accuracy)] : figuresText(figures);
  const agreeing =
    model.task === 'regression'
      ? `The new values have an R² of ${figure(agreement)} against the old`
      : `The two agree on ${percent(agreement)} of the rows`;
  const floor = baseline ? `, and ${'mean' in baseline ? meanText(baseline) : baselineText(baseline)}` : '';
  await session.finish({ before, after, baseline, agreement }, () => [
    ...table([
      ['', ...(basis ? ['support vectors'] : []), 'bytes', measure(before)[0]],
      ...Object.entries({ Before: before, After: after }).map(([when, own]) =>
        [when, ...(basis ? [own.supportVectors] : []), own.bytes, measure(own)[1]].map(String),
      ),
    ]),
    `${agreeing}${floor}.${flags.out ? ` Saved ${flags.out}` : ''}`,
  ]);
}

export function addCompress(program: Command): void {
  const command = program
    .command('compress')
    .description('make a model smaller, and measure what that costs')
    .argument('<model>', 'a file from train --out or tune --out')
    .argument('<data>', 'labelled rows to measure on, best held out')
    .option('--max-bytes <n>', 'for auto: the most that its file may take', countFlag)
    .option('--basis <n>', 'for a kernel machine: the most points to keep, each a blend of support vectors', countFlag)
    .option('--out <model>', 'save the smaller model');
  addCommonFlags(addMemoryFlag(addReadFlags(addForceFlag(command))), [
    'compress router.model held-out.csv --max-bytes 150000 --out small.model',
    'compress ldm.json held-out.csv --basis 500 --out small.json',
  ]).action((model: string, path: string, flags: Flags) =>
    withSession(flags, (session) => run(session, model, path, flags)),
  );
}
