import type { Command } from 'commander';
import { counted } from '../../base/messages.ts';
import { cellText, isTable } from '../../data/table.ts';
import { checkFiles, readModelWithRange, readToPredict } from '../files.ts';
import type { CommonFlags, ReadFlags } from '../flags.ts';
import { addCommonFlags, addForceFlag, addRangeFlag, addReadFlags, countFlag } from '../flags.ts';
import { figure, table } from '../format.ts';
import { type Session, withSession } from '../session.ts';

type Flags = CommonFlags & ReadFlags & { range?: string | false; count: number };

const LONGEST_TEXT = 80;

async function run(session: Session, modelPath: string, path: string, flags: Flags): Promise<void> {
  const { uncertain } = await import('../../inspection/uncertain.ts');
  await checkFiles([modelPath, path, flags.labels, flags.range], flags);
  const model = await readModelWithRange(session, modelPath, flags.range);
  const data = await readToPredict(session, path, flags, model);
  const { rows } = await uncertain(model, data, { ...session.options, count: flags.count });
  const words = isTable(data.x) ? data.x.columns.find((column) => Object(column).holds === 'words') : undefined;
  const aboutRow = (row: number): string => data.ids?.values[row] ?? (words && cellText(words, row)) ?? '';
  const lines = rows.map(({ row, margin }) => [
    ...[row, data.lines?.[row - 1] ?? ''].map(String),
    figure(margin),
    aboutRow(row - 1).slice(0, LONGEST_TEXT),
  ]);
  await session.finish({ rows }, () => [
    `${counted(rows.length, 'row')} to label, the most useful first:`,
    '',
    ...table([['Row', 'Line', 'Margin', data.ids?.name ?? words?.name ?? ''], ...lines]),
  ]);
}

export function addUncertain(program: Command): void {
  const command = program
    .command('uncertain')
    .description('list the unlabelled rows that are most worth labelling')
    .argument('<model>', "a classifier from train --out or tune --out, or one of LIBSVM's or LIBLINEAR's")
    .argument('<data>', 'the rows; if only some have a label, those are passed over')
    .requiredOption('--count <n>', 'how many rows to list', countFlag);
  addCommonFlags(addReadFlags(addRangeFlag(addForceFlag(command))), [
    'uncertain model.json inbox.csv --count 50',
  ]).action((model: string, path: string, flags: Flags) =>
    withSession(flags, (session) => run(session, model, path, flags)),
  );
}
