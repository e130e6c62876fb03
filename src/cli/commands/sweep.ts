import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { counted } from '../../base/messages.ts';
import { engineText, threadCount } from '../../compute/pool.ts';
import { fitPreparation } from '../../data/preparation/fit.ts';
import { EQUAL_MARGINS, nameOf } from '../../experiments/sweep/choices.ts';
import type { Sweep } from '../../experiments/sweep/result.ts';
import { MACHINE_KEYS } from '../../experiments/sweep/result.ts';
import type { SweepOptions } from '../../experiments/sweep/sweep.ts';
import { dataChecksum } from '../../node/checksum.ts';
import { ResultFolder } from '../../node/output/result-folder.ts';
import { readDataFile } from '../../node/read-data.ts';
import { checkFiles, readLabelled, testOptions, trainingInputs } from '../files.ts';
import {
  addCommonFlags,
  addForceFlag,
  addMemoryFlag,
  addReadFlags,
  type CommonFlags,
  countFlag,
  numberFlag,
  onlyOnce,
  type ReadFlags,
  type TestFlags,
} from '../flags.ts';
import { claimLines, figure, percent, specFlags, table } from '../format.ts';
import { numbers } from '../number-list.ts';
import { type Session, withSession } from '../session.ts';
import { addSpecFlags, specFrom } from '../spec-flags.ts';
import { worded } from '../wording.ts';

type Flags = CommonFlags &
  ReadFlags &
  TestFlags &
  Pick<SweepOptions, 'C' | 'scale' | 'tol' | 'folds' | 'rows' | 'repeats'> & {
    test: string;
    deltas?: string;
    out?: string;
  };

const small = (value: number, nmv: number): string => (nmv < EQUAL_MARGINS ? '0' : figure(value));

function describe(result: Sweep): string[] {
  const { classes, rows, testRows, protocol, baseline, points, choices } = result;
  const heldOutHead = protocol.folds > 0 ? ['held-out error*', 'held-out NMV*'] : [];
  return [
    `${classes.join(' against ')}: ${counted(rows, 'training row')}, ${counted(testRows, 'test row')}, ${protocol.machine ? specFlags(protocol.machine) : `C = ${protocol.C}`}`,
    ...(result.curves.length > 1
      ? [`The tables are of the first of ${result.curves.length} repeats, and the findings below them of all.`]
      : []),
    `Always answering ${baseline.label} has a test error of ${percent(1 - baseline.accuracy)}`,
    '',
    ...table([
      ['δ', 'test error', 'geometric margin', 'mean', 'variance', 'NMV', ...heldOutHead],
      ...points.map(({ delta, testError, geometricMargin, mean, variance, nmv, heldOut }) => [
        figure(delta),
        percent(testError),
        ...[geometricMargin, mean].map(figure),
        ...[variance, nmv].map((value) => small(value, nmv)),
        ...(heldOut ? [percent(heldOut.errorRate), figure(heldOut.nmv)] : []),
      ]),
    ]),
    ...(protocol.folds > 0 ? [`* by ${protocol.folds}-fold cross-validation on the training rows`] : []),
    '',
    ...table([
      ['choosing by', 'δ', 'added test error', 'rank correlation with test error'],
      ...choices.map((choice) => [
        `${choice.prefers} ${nameOf(choice)}`,
        figure(choice.delta),
        percent(choice.cost),
        choice.correlation?.toFixed(2) ?? '-',
      ]),
    ]),
    '',
    result.advice,
    '',
    ...claimLines(result.claims),
  ];
}

async function run(session: Session, path: string, flags: Flags): Promise<void> {
  const { sweep } = await import('../../experiments/sweep/sweep.ts');
  const { C, scale, tol, folds, rows, repeats, out } = flags;
  const machine: SweepOptions = await specFrom(
    Object.fromEntries(MACHINE_KEYS.map((key) => [key, Reflect.get(flags, key)])),
  );
  const deltas = flags.deltas === undefined ? undefined : await numbers('--deltas', flags.deltas);
  const policy = await checkFiles(trainingInputs(path, flags), flags);
  const train = await readLabelled(session, path, flags);
  const test = await readDataFile(flags.test, {
    ...testOptions(flags),
    like: fitPreparation(train, 'none').preparation,
  });
  session.note(test.notices);
  const report = out === undefined ? null : resolve(out, 'report.html');
  const folder = out === undefined ? undefined : new ResultFolder(out, policy);
  await folder?.prepare({ name: 'sweep', data: [train, test].map(dataChecksum) });

  const start = performance.now();
  const { onNotice: _, kernel: __, ...running } = session.options;
  const result = await sweep(train, test, { ...running, ...machine, deltas, C, scale, tol, folds, rows, repeats });
  const seconds = (performance.now() - start) / 1000;
  session.note(result.notices);
  session.warn(result.warnings);
  if (folder) {
    const { sweepResult } = await import('../../node/sweep-result.ts');
    await folder.write(sweepResult(worded(result), [train, test], { threads: threadCount(flags.threads), seconds }));
  }
  await session.finish({ ...result, report }, () => [
    ...describe(result),
    `${seconds.toFixed(1)} s on ${engineText(flags.threads)}`,
    report ? `Report: ${report}` : 'For the report with its figures, add --out DIR.',
  ]);
}

export function addSweep(program: Command): void {
  const command = program
    .command('sweep')
    .description('follow the test error and the margins of an RBF network as its width δ changes')
    .argument('<data>', 'labelled rows of two classes')
    .requiredOption('--test <data>', 'the rows that measure the test error', onlyOnce)
    .option('--test-labels <file>', 'their labels, for an IDX or npy file')
    .option('--deltas <grid>', "a list or an expression (default: 11 powers of 2, to suit the rows' distances)")
    .option('--C <number>', 'the cost of a margin below 1 (default: 100)', numberFlag)
    .addOption(
      new Option('--scale <kind>', 'how to scale the columns (default: minmax)').choices([
        'minmax',
        'standard',
        'none',
      ]),
    )
    .option('--tol <number>', 'the relative duality gap at which to stop (default: 1e-7)', numberFlag)
    .option('--folds <n>', 'how many folds give the held-out margins; 0 for none (default: 5)', numberFlag)
    .option('--rows <n>', 'train on a random sample of this many rows; a sweep takes up to 2500', countFlag)
    .option('--repeats <n>', 'how many curves, each from its own sample of the rows (default: 1)', countFlag)
    .option('--model <name>', 'what is trained on the features: svm, ldm or odm (default: svm)')
    .option('--kernel <name>', "sweep the γ of rbf, laplacian or exponential, in place of the paper's network")
    .option('--out <folder>', 'write the report there, with its figures, tables and result.json');
  addSpecFlags(
    command,
    "The model's options:",
    (key) => !['model', 'kernel'].includes(key) && MACHINE_KEYS.includes(key as never),
  );
  addCommonFlags(addMemoryFlag(addReadFlags(addForceFlag(command))), [
    'sweep train.csv --test test.csv --out results',
    "sweep train.csv --test test.csv --deltas '2 .^ (-6:0.5:4)' --rows 1000",
  ]).action((path: string, flags: Flags) => withSession(flags, (session) => run(session, path, flags)));
}
