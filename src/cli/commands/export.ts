import { type Command, Option } from 'commander';
import { EXPORT_FORMATS, type ExportFormat, exportModel } from '../../interchange/export.ts';
import { KINDS } from '../../node/output/kinds.ts';
import { writeOutputs } from '../../node/output/write.ts';
import { readData } from '../../node/read-data.ts';
import { checkFiles, noteHeldRows, readModelWithRange, writeModel } from '../files.ts';
import { addCommonFlags, addForceFlag, addRangeFlag, type CommonFlags } from '../flags.ts';
import { type Session, withSession } from '../session.ts';

type Flags = CommonFlags & { format: ExportFormat | 'marginkit'; out: string; data?: string; range?: string | false };

async function run(session: Session, path: string, { format, out, data, range, force }: Flags): Promise<void> {
  const kind = format === 'marginkit' ? KINDS.model : KINDS.export;
  const policy = await checkFiles([path, range, data], { force }, { path: out, kind });
  const model = await readModelWithRange(session, path, range);
  const files: Record<string, string | null> = { model: out, range: null, labels: null };
  if (format === 'marginkit') await writeModel(session, model, out, policy);
  else {
    const rows = data === undefined ? undefined : await readData(data, { like: model });
    const { bytes, beside, notices } = await exportModel(model, format, { data: rows });
    const companions = (['range', 'labels'] as const).map((ending) => {
      files[ending] = beside[ending] ? `${out}.${ending}` : null;
      return { path: `${out}.${ending}`, kind: KINDS[ending], content: beside[ending] ?? null };
    });
    await writeOutputs([...companions, { path: out, kind, content: bytes }], policy);
    noteHeldRows(session, model);
    session.note(notices);
  }
  await session.finish({ format, files }, () => [`Wrote ${Object.values(files).filter(Boolean).join(', ')}`]);
}

export function addExport(program: Command): void {
  const command = program
    .command('export')
    .description('write a model for LIBSVM, LIBLINEAR or an ONNX runtime')
    .argument('<model>', "a file from train --out or tune --out; for --format marginkit, LIBSVM's or LIBLINEAR's too")
    .addOption(
      new Option('--format <name>', 'what to write').choices([...EXPORT_FORMATS, 'marginkit']).makeOptionMandatory(),
    )
    .requiredOption('--out <file>', 'the model file; any scaling goes to FILE.range, and text labels to FILE.labels')
    .option(
      '--data <file>',
      'for onnx: the training rows, with the names of categories that the model holds as hashes',
    );
  addCommonFlags(addRangeFlag(addForceFlag(command)), [
    'export model.json --format onnx --out model.onnx',
    'export model.json --format libsvm --out model.libsvm',
    'export old.model --range old.range --format marginkit --out model.json',
  ]).action((path: string, flags: Flags) => withSession(flags, (session) => run(session, path, flags)));
}
