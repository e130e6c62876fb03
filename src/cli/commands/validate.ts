import type { Command } from 'commander';
import { counted } from '../../base/messages.ts';
import { labelsOf } from '../../data/classes.ts';
import { withTags } from '../../data/schema/apply.ts';
import { notForTags } from '../../data/tags.ts';
import { checkSpec, isForTags } from '../../families/registry.ts';
import { KINDS } from '../../node/output/kinds.ts';
import { writeOutputs } from '../../node/output/write.ts';
import { checkFiles, readLabelled } from '../files.ts';
import type { CommonFlags, ReadFlags, SearchFlags } from '../flags.ts';
import { addCommonFlags, addForceFlag, addMemoryFlag, addReadFlags, countFlag } from '../flags.ts';
import { table } from '../format.ts';
import { describeConfusion, describeMetrics, describeTagMetrics, describeTags } from '../metric-lines.ts';
import type { QueueFlags } from '../queue.ts';
import { addQueueFlags, placeText, withRunner } from '../queue.ts';
import { type Session, withSession } from '../session.ts';
import { addSpecFlags, specFrom } from '../spec-flags.ts';

type Flags = CommonFlags & ReadFlags & QueueFlags & Pick<SearchFlags, 'folds' | 'positive'> & { out?: string };

async function run(session: Session, paths: string[], flags: Flags): Promise<void> {
  const { validateOn } = await import('../../selection/validate.ts');
  const { out, folds, positive } = flags;
  const spec = checkSpec(await specFrom(flags));
  const policy = await checkFiles([...paths, flags.labels], flags, { path: out, kind: KINDS.heldOut });
  const data = await readLabelled(session, paths, flags);
  const start = performance.now();
  const options = { ...session.options, folds, positive };
  if (isForTags(spec, data) && flags.queue) throw notForTags('--queue');
  const validation = isForTags(spec, data)
    ? await (await import('../../selection/validate-tags.ts')).validateTags(data, spec, options)
    : await withRunner(session, flags, (runner) => validateOn(runner, data, spec, options));
  const seconds = (performance.now() - start) / 1000;
  session.note(validation.notices);
  session.warn(validation.warnings);
  if (out !== undefined) {
    const { answerColumns, answersText, namesJsonLines } = await import('../../report/answers.ts');
    const columns = answerColumns({ scores: null, values: null, ...validation }, data);
    const actual = 'tags' in validation ? withTags(data).tags : labelsOf(data);
    const content = answersText([...columns, ['actual', actual], ['fold', validation.fold]], namesJsonLines(out));
    await writeOutputs([{ path: out, kind: KINDS.heldOut, content }], policy);
  }
  const rows = counted(validation.fold.filter(Boolean).length, 'row');
  await session.finish({ ...validation, label: data.labelName ?? null, seconds: { validate: seconds } }, () => [
    ...table([
      [
        'Held out',
        `${rows} in ${counted(validation.folds, 'fold')}, in ${seconds.toFixed(2)} s on ${placeText(flags)}`,
      ],
      ...('tags' in validation ? describeTagMetrics(validation.metrics) : describeMetrics(validation)),
      ...(out === undefined ? [] : [['Saved', out]]),
    ]),
    ...('tags' in validation ? describeTags(validation.tags) : describeConfusion(validation)),
  ]);
}

export function addValidate(program: Command): void {
  const command = program
    .command('validate')
    .description('cross-validate one model, with a held-out prediction for every row')
    .argument('<data...>', 'labelled rows, in any format that train reads')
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
  ]).action((paths: string[], flags: Flags) => withSession(flags, (session) => run(session, paths, flags)));
}
