import type { Command } from 'commander';
import { counted } from '../../base/messages.ts';
import { labelsOf } from '../../data/classes.ts';
import { checkSpec } from '../../families/registry.ts';
import type { Baseline } from '../../model/baseline.ts';
import type { MeanBaseline } from '../../model/regression-errors.ts';
import { KINDS } from '../../node/output/kinds.ts';
import { writeOutputs } from '../../node/output/write.ts';
import type { Answers } from '../../report/answers.ts';
import type { LabelledTask } from '../../selection/by-task.ts';
import type { Validation } from '../../selection/validate.ts';
import { errorsText, meanText } from '../figures.ts';
import { checkFiles, readLabelled } from '../files.ts';
import type { CommonFlags, ReadFlags, SearchFlags } from '../flags.ts';
import { addCommonFlags, addForceFlag, addMemoryFlag, addReadFlags, countFlag } from '../flags.ts';
import { accuracyText, figure, percent, table } from '../format.ts';
import type { QueueFlags } from '../queue.ts';
import { addQueueFlags, placeText, withRunner } from '../queue.ts';
import { type Session, withSession } from '../session.ts';
import { addSpecFlags, specFrom } from '../spec-flags.ts';

type Flags = CommonFlags & ReadFlags & QueueFlags & Pick<SearchFlags, 'folds' | 'positive'> & { out?: string };

function describeMetrics({ metrics, baseline, positive }: Validation<LabelledTask>): string[][] {
  if ('r2' in metrics) return [['Errors', `${errorsText(metrics)}; ${meanText(baseline as MeanBaseline)}`]];
  const of = positive === null ? '' : ` of ${positive}`;
  return [
    ['Accuracy', accuracyText({ accuracy: metrics.accuracy, baseline: baseline as Baseline })],
    ['Balanced accuracy', percent(metrics.balancedAccuracy)],
    [`F1${of}`, percent(metrics.f1)],
    ['AUC', percent(metrics.auc)],
    [`Average precision${of}`, percent(metrics.averagePrecision)],
    ...(metrics.logLoss === null
      ? []
      : [
          ['Log loss', figure(metrics.logLoss)],
          ['Brier score', figure(metrics.brier)],
        ]),
  ];
}

/** A larger table would not fit a terminal. */
const MOST_CLASSES = 12;

function describeConfusion({ classes, confusion }: Validation<LabelledTask>): string[] {
  if (!classes || !confusion || classes.length > MOST_CLASSES) return [];
  const rows = confusion.map((counts, index) => [classes[index], ...counts].map(String));
  return ['', ...table([['True \\ predicted', ...classes.map(String)], ...rows])];
}

async function run(session: Session, path: string, flags: Flags): Promise<void> {
  const { validateOn } = await import('../../selection/validate.ts');
  const { out, folds, positive } = flags;
  const spec = checkSpec(await specFrom(flags));
  const policy = await checkFiles([path, flags.labels], flags, { path: out, kind: KINDS.heldOut });
  const data = await readLabelled(session, path, flags);
  const start = performance.now();
  const validation = await withRunner(session, flags, (runner) =>
    validateOn(runner, data, spec, { ...session.options, folds, positive }),
  );
  const seconds = (performance.now() - start) / 1000;
  session.note(validation.notices);
  session.warn(validation.warnings);
  if (out !== undefined) {
    const { answerColumns, answersText, namesJsonLines } = await import('../../report/answers.ts');
    const { values, fold, ...ofClasses } = validation;
    const columns = answerColumns(values ? { values } : (ofClasses as Answers), data);
    const content = answersText([...columns, ['actual', labelsOf(data)], ['fold', fold]], namesJsonLines(out));
    await writeOutputs([{ path: out, kind: KINDS.heldOut, content }], policy);
  }
  const rows = counted(validation.fold.filter(Boolean).length, 'row');
  await session.finish({ ...validation, label: data.labelName ?? null, seconds: { validate: seconds } }, () => [
    ...table([
      [
        'Held out',
        `${rows} in ${counted(validation.folds, 'fold')}, in ${seconds.toFixed(2)} s on ${placeText(flags)}`,
      ],
      ...describeMetrics(validation),
      ...(out === undefined ? [] : [['Saved', out]]),
    ]),
    ...describeConfusion(validation),
  ]);
}

export function addValidate(program: Command): void {
  const command = program
    .command('validate')
    .description('cross-validate one model, with a held-out prediction for every row')
    .argument('<data>', 'labelled rows, in any format that train reads')
    .option('--folds <n>', 'how many folds (default: 5)', countFlag)
    .option(
      '--positive <class>',
      'the class that F1 and precision are about (default: 1, true or yes, else the rarer of two)',
    )
    .option('--out <file>', 'write the held-out predictions as CSV; as JSON lines if the name ends in .jsonl');
  addSpecFlags(addForceFlag(command), 'The model:');
  addCommonFlags(addQueueFlags(addMemoryFlag(addReadFlags(command))), [
    'validate patients.csv --probability --out held-out.csv',
    'validate visits.csv --group patient --model svm --C 4',
    'validate sales.csv --time date --folds 3',
  ]).action((path: string, flags: Flags) => withSession(flags, (session) => run(session, path, flags)));
}
