import { existsSync } from 'node:fs';
import { type Command, Option } from 'commander';
import { EXPORT_FORMATS, type ExportFormat, exportModel } from '../../interchange/export.ts';
import { saveModel } from '../../node/model-files.ts';
import { writeTogether } from '../../node/write-file.ts';
import { checkFiles, readModelWithRange } from '../files.ts';
import { addCommonFlags, addRangeFlag, type CommonFlags } from '../flags.ts';
import { type Session, withSession } from '../session.ts';

type Flags = CommonFlags & { format: ExportFormat | 'marginkit'; out: string; range?: string };

async function run(session: Session, path: string, { format, out, range }: Flags): Promise<void> {
  await checkFiles([path, range], out);
  const model = await readModelWithRange(session, path, range);
  const files: Record<string, string | null> = { model: out, range: null, labels: null };
  if (format === 'marginkit') await saveModel(model, out);
  else {
    const { bytes, beside, notices } = await exportModel(model, format);
    for (const kind of Object.keys(beside)) await checkFiles([path], `${out}.${kind}`);
    const contents = { [out]: bytes };
    for (const kind of ['range', 'labels'] as const) {
      const name = `${out}.${kind}`;
      if (beside[kind]) {
        contents[name] = beside[kind];
        files[kind] = name;
      } else if (existsSync(name)) session.warn([`${name} is not this model's. Do not use the two together.`]);
    }
    await writeTogether(contents);
    session.note(notices);
  }
  session.finish({ format, files }, () => [`Wrote ${Object.values(files).filter(Boolean).join(', ')}`]);
}

export function addExport(program: Command): void {
  const command = program
    .command('export')
    .description('write a model for LIBSVM, LIBLINEAR or an ONNX runtime')
    .argument('<model>', "a file from train --out or tune --out; for --format marginkit, LIBSVM's or LIBLINEAR's too")
    .addOption(
      new Option('--format <name>', 'what to write').choices([...EXPORT_FORMATS, 'marginkit']).makeOptionMandatory(),
    )
    .requiredOption('--out <file>', 'the model file; any scaling goes to FILE.range, and text labels to FILE.labels');
  addCommonFlags(addRangeFlag(command), [
    'export model.json --format onnx --out model.onnx',
    'export model.json --format libsvm --out model.libsvm',
    'export old.model --range old.range --format marginkit --out model.json',
  ]).action((path: string, flags: Flags) => withSession(flags, (session) => run(session, path, flags)));
}
