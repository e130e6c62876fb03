import type { Command } from 'commander';
import { listed } from '../../base/messages.ts';
import type { Dataset } from '../../data/dataset.ts';
import type { Drift } from '../../inspection/drift.ts';
import { checkFiles, readModelWithRange, readToPredict } from '../files.ts';
import type { CommonFlags, ReadFlags } from '../flags.ts';
import { addCommonFlags, addRangeFlag, addReadFlags } from '../flags.ts';
import { table } from '../format.ts';
import { type Session, withSession } from '../session.ts';

type Flags = CommonFlags & ReadFlags & { range?: string | false; against?: string; check?: boolean };

const MOST_COLUMNS = 10;

const share = (value: number | null): string => (value === null ? '' : `${Math.round(100 * value)}%`);

function describe({ drifted, rows, columns, scores }: Drift): string[] {
  const moved = [
    ...columns.filter((shift) => shift.drifted).map(({ column }) => column),
    ...(scores?.drifted ? ['the scores'] : []),
  ];
  return [
    drifted
      ? `These ${rows} rows have drifted: ${listed(moved)} moved.`
      : `These ${rows} rows look like the earlier ones.`,
    '',
    ...table([
      ['Column', 'Reliance', 'Shift', 'How it moved'],
      ...columns
        .slice(0, MOST_COLUMNS)
        .map(({ column, reliance, value, how }) => [column, share(reliance), share(value), how ?? '']),
      ...(scores ? [['(the scores)', '', share(scores.value), scores.drifted ? 'another distribution' : '']] : []),
    ]),
  ];
}

async function run(session: Session, modelPath: string, path: string, flags: Flags): Promise<void> {
  const { drift } = await import('../../inspection/drift.ts');
  await checkFiles([modelPath, path, flags.against, flags.labels, flags.range], flags);
  const model = await readModelWithRange(session, modelPath, flags.range);
  // A column far outside its range is what this command is there to find.
  const read = (file: string): Promise<Dataset> =>
    readToPredict(session, file, { ...flags, ignore: undefined, force: true }, model);
  const against = flags.against === undefined ? undefined : await read(flags.against);
  const result = await drift(model, await read(path), { ...session.options, against, ignore: flags.ignore });
  await session.finish(result, () => describe(result));
  if (flags.check && result.drifted) session.failCheck();
}

export function addDrift(program: Command): void {
  const command = program
    .command('drift')
    .description('say whether new rows still look like those that a model was fitted on, and which column moved')
    .argument('<model>', "a file from train --out or tune --out, or one of LIBSVM's or LIBLINEAR's")
    .argument('<data>', 'the new rows, which need no labels')
    .option('--against <data>', 'compare with these rows, not with what the model remembers')
    .option('--check', 'exit with status 3 if the rows have drifted');
  addCommonFlags(addReadFlags(addRangeFlag(command)), [
    'drift model.json this-week.csv',
    'drift model.json this-week.csv --ignore campaign --check',
  ]).action((model: string, path: string, flags: Flags) =>
    withSession(flags, (session) => run(session, model, path, flags)),
  );
}
