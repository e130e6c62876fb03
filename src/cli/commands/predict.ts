import { type Command, Option } from 'commander';
import { counted } from '../../base/messages.ts';
import type { DecideOptions } from '../../inspection/predict.ts';
import { decider } from '../../inspection/predict.ts';
import { labelMismatch, measureModel } from '../../model/evaluation.ts';
import { internalsOf } from '../../model/internals.ts';
import { KINDS } from '../../node/output/kinds.ts';
import { writeStdout } from '../../node/output/stdout.ts';
import { writeOutputs } from '../../node/output/write.ts';
import { figuresText, reported } from '../figures.ts';
import { checkFiles, readModelWithRange, readToPredict } from '../files.ts';
import {
  addCommonFlags,
  addForceFlag,
  addRangeFlag,
  addReadFlags,
  type CommonFlags,
  countFlag,
  numberFlag,
  type ReadFlags,
} from '../flags.ts';
import { type Session, withSession } from '../session.ts';

type Flags = CommonFlags &
  ReadFlags & { range?: string | false; out?: string; jsonl?: boolean } & Pick<
    DecideOptions,
    'threshold' | 'positive' | 'top' | 'coverage' | 'abstain' | 'strict'
  >;

async function run(session: Session, modelPath: string, path: string, flags: Flags): Promise<void> {
  const policy = await checkFiles([modelPath, path, flags.labels, flags.range], flags, {
    path: flags.out,
    kind: KINDS.predictions,
  });
  const model = await readModelWithRange(session, modelPath, flags.range);
  const { threshold, positive, top, coverage, abstain } = flags;
  const { relabel, answers } = decider(model, { ...session.options, threshold, positive, top, coverage, abstain });
  const data = await readToPredict(session, path, flags, model);
  const options = { ...session.options, strict: flags.strict };
  const start = performance.now();
  const { task } = model;
  // Such a column may hold placeholders, and the answers do not depend on it.
  const mismatch = labelMismatch(model, data);
  if (mismatch) session.note([mismatch]);
  const { figures, predictions: found } =
    task === 'anomaly' || (data.y?.length && !mismatch)
      ? await measureModel(model, data, options, relabel)
      : { figures: undefined, predictions: relabel(await internalsOf(model).predictions(data, options)) };
  const seconds = { predict: (performance.now() - start) / 1000 };
  const measured = figures && reported(session, figures, 'these rows');
  const predictions = answers(found);
  const rows = counted(found.predicted.length, 'row');
  const without = predictions.labels?.filter((label) => label === null).length;
  const abstained =
    abstain === undefined
      ? ''
      : ` ${without} of them fit no class${measured ? ', and count here with their best one' : ''}.`;
  const summary = `${task === 'regression' ? 'Predicted' : 'Labelled'} ${rows}${measured ? `; ${figuresText(measured).join(' ')}` : ''}.${abstained}`;
  if (flags.out !== undefined || !flags.json) {
    const { answerColumns, answersText, namesJsonLines } = await import('../../report/answers.ts');
    const text = answersText(answerColumns(predictions, data), flags.jsonl ?? namesJsonLines(flags.out));
    if (flags.out === undefined) {
      await writeStdout(text);
      session.status(summary);
      return;
    }
    await writeOutputs([{ path: flags.out, kind: KINDS.predictions, content: text }], policy);
  }
  const unmeasured = {
    accuracy: null,
    ...(task === 'regression' ? { r2: null, rmse: null, mae: null } : { baseline: null }),
  };
  const lines = data.lines ? Array.from(data.lines) : null;
  await session.finish({ ...unmeasured, ...predictions, lines, ...measured, seconds }, () => [
    `${summary} Wrote ${flags.out}`,
  ]);
}

export function addPredict(program: Command): void {
  const command = program
    .command('predict')
    .description('label rows with a saved model, as a CSV of ids, labels, scores and probabilities, or of values')
    .argument('<model>', "a file from train --out or tune --out, or one of LIBSVM's or LIBLINEAR's")
    .argument('<data>', 'the rows; columns are matched by name, and the label may be absent')
    .option(
      '--threshold <p>',
      'answer the positive class from this probability on, or score; evaluate --cost finds the cheapest',
      numberFlag,
    )
    .option('--positive <class>', 'the class that the threshold is about (default: as in evaluate)')
    .option('--top <k>', "also give each row's k likeliest classes", countFlag)
    .option(
      '--coverage <share>',
      'also give a set of classes, or an interval, that holds the truth this often',
      numberFlag,
    )
    .option(
      '--abstain <share>',
      'give no class to a row that fits none, and to this share of ordinary rows',
      numberFlag,
    )
    .option('--strict', 'refuse a gap where training had none, an unknown category, or a number far out of range')
    .option('--out <file>', 'write to a file, not to stdout; as JSON lines if the name ends in .jsonl')
    .addOption(new Option('--jsonl', 'write JSON lines, not CSV').conflicts('json'));
  addCommonFlags(addReadFlags(addRangeFlag(addForceFlag(command))), [
    'predict model.json new.csv --out predictions.csv',
    'predict model.json held-out.csv --json',
    'predict model.json new.csv --coverage 0.9',
  ]).action((model: string, path: string, flags: Flags) =>
    withSession(flags, (session) => run(session, model, path, flags)),
  );
}
