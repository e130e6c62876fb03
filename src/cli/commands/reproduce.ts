import { basename, join, resolve } from 'node:path';
import { Argument, type Command } from 'commander';
import { optionError } from '../../base/errors.ts';
import { counted } from '../../base/messages.ts';
import type { NamedSet } from '../../data/named/named-set.ts';
import { STUDIES } from '../../experiments/studies.ts';
import type { StudySettings } from '../../experiments/study.ts';
import { checkFiles, readLabelled, trainingInputs } from '../files.ts';
import {
  addCommonFlags,
  addForceFlag,
  addMemoryFlag,
  addReadFlags,
  type CommonFlags,
  countFlag,
  onlyOnce,
  type ReadFlags,
  type TestFlags,
} from '../flags.ts';
import { claimLines, table } from '../format.ts';
import { addQueueFlags, type QueueFlags, withRunner } from '../queue.ts';
import { type Session, withSession } from '../session.ts';
import { asFlags } from '../wording.ts';

type Flags = CommonFlags &
  ReadFlags &
  TestFlags &
  StudySettings &
  QueueFlags & { data?: string; out?: string; quick?: boolean };

const names = (text: string): string[] => text.split(',').map((name) => name.trim());

async function readOwnSets(session: Session, paths: string[], flags: Flags): Promise<NamedSet[] | undefined> {
  if (flags.test !== undefined && paths.length !== 1) throw optionError('--test goes with exactly one data file.');
  if (paths.length === 0) return undefined;
  if (flags.data !== undefined || flags.sets !== undefined) {
    throw optionError("--data and --sets are for the paper's data sets, which your own files replace. Leave them out.");
  }
  const isClear = new Set(paths.map((path) => basename(path))).size === paths.length;
  const sets: NamedSet[] = [];
  for (const path of paths) {
    sets.push({ name: isClear ? basename(path) : path, train: await readLabelled(session, path, flags) });
  }
  if (flags.test !== undefined) {
    sets[0].test = await readLabelled(session, flags.test, { ...flags, labels: flags.testLabels });
  }
  return sets;
}

async function run(session: Session, name: string, paths: string[], flags: Flags): Promise<void> {
  const { reproduce } = await import('../../node/reproduce.ts');
  const { data, quick, out = join('marginkit-results', name) } = flags;
  const { repeats, epochs, patience, rows, sets, nets, losses, full, engine } = flags;
  if (quick && full) throw optionError('--quick and --full ask for different sizes. Give only one.');
  const policy = await checkFiles([...paths.slice(1), ...trainingInputs(paths[0], flags)], flags);
  const own = await readOwnSets(session, paths, flags);
  const settings = { repeats, epochs, patience, rows, sets, nets, losses, full, engine };
  const options = { ...session.options, out, policy, data, own, quick, settings, word: asFlags };
  const result = await withRunner(session, flags, (runner) => reproduce(runner, name, options));
  session.warn(result.warnings);
  const report = resolve(out, 'report.html');
  const { tasks, resumedTasks, seconds } = result.run;
  await session.finish({ ...result, report }, () => [
    ...claimLines(result.claims),
    `${counted(tasks, 'task')}${resumedTasks > 0 ? ` (${resumedTasks} from an earlier run)` : ''}, ${seconds.toFixed(1)} s`,
    `Report: ${report}`,
  ]);
}

export function addReproduce(program: Command): void {
  const studies = table(Object.entries(STUDIES).map(([name, { description }]) => [`  ${name}`, description]));
  const command = program
    .command('reproduce')
    .description("run one of the papers' experiments, on their data or on yours")
    .addArgument(new Argument('<name>', 'the experiment').choices(Object.keys(STUDIES)))
    .argument('[data...]', "your own labelled files, in place of the paper's data sets")
    .option('--data <folder>', "a local copy of the paper's data sets (default: download them)")
    .option('--out <folder>', 'where to write, and to resume from (default: marginkit-results/NAME)')
    .option('--quick', 'a run of seconds, to try the command')
    .option('--full', "the paper's whole protocol, where the default is smaller")
    .option('--sets <names>', "only these of the paper's data sets", names)
    .option('--nets <names>', 'only these of the networks: small, large, cnn', names)
    .option('--losses <names>', 'only these losses beside softmax and halfway, such as mse,odm', names)
    .option('--repeats <n>', 'how many random splits or trials', countFlag)
    .option('--epochs <n>', 'how long each network trains', countFlag)
    .option('--patience <n>', 'train each network until this many epochs bring no lower validation error', countFlag)
    .option('--rows <n>', 'the most training rows to take from each set', countFlag)
    .option('--engine <name>', 'where networks train (default: auto)')
    .option('--test <data>', 'held-out rows for your own file', onlyOnce)
    .option('--test-labels <file>', 'their labels, for an IDX or npy file')
    .addHelpText('after', `\nExperiments:\n${studies.join('\n')}`);
  addCommonFlags(addQueueFlags(addMemoryFlag(addReadFlags(addForceFlag(command)))), [
    'reproduce ldm-vs-svm',
    'reproduce delta-sweep --data datasets --out results/sweep',
    'reproduce boosting-margins patients.csv --label diagnosis',
  ]).action((name: string, paths: string[], flags: Flags) =>
    withSession(flags, (session) => run(session, name, paths, flags)),
  );
}
