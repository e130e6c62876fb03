import type { Command } from 'commander';
import { counted } from '../../data/messages.ts';
import { accuracyOf } from '../../experiments/baseline.ts';
import { evaluate } from '../../experiments/evaluation.ts';
import { BaseModel } from '../../model/base-model.ts';
import { nested, publicScores } from '../../model/verdict.ts';
import { KINDS } from '../../node/output/kinds.ts';
import { writeStdout } from '../../node/output/stdout.ts';
import { writeOutputs } from '../../node/output/write.ts';
import { reported } from '../accuracy.ts';
import { checkFiles, readModelWithRange, readToPredict } from '../files.ts';
import {
  addCommonFlags,
  addForceFlag,
  addRangeFlag,
  addReadFlags,
  type CommonFlags,
  type ReadFlags,
} from '../flags.ts';
import { accuracyText } from '../format.ts';
import { type Session, withSession } from '../session.ts';

type Flags = CommonFlags & ReadFlags & { range?: string | false; out?: string };

async function run(session: Session, modelPath: string, path: string, flags: Flags): Promise<void> {
  const policy = await checkFiles([modelPath, path, flags.labels, flags.range], flags, {
    path: flags.out,
    kind: KINDS.predictions,
  });
  const model = await readModelWithRange(session, modelPath, flags.range);
  const data = await readToPredict(session, path, flags, model);
  const start = performance.now();
  const outcome = data.y?.length ? await evaluate(model, data, session.options) : undefined;
  const verdict = outcome ?? (await BaseModel.verdictOf(model, data, session.options));
  const seconds = { predict: (performance.now() - start) / 1000 };
  const { classes } = model;
  const measured = outcome && reported(session, accuracyOf(outcome, classes), 'these rows');
  const predictions = {
    classes,
    labels: Array.from(verdict.predicted, (index) => classes[index]),
    scores: publicScores(verdict, classes.length),
    probabilities: verdict.probabilities ? nested(verdict.probabilities, classes.length) : null,
  };
  const summary = `Labelled ${counted(predictions.labels.length, 'row')}${measured ? `; accuracy ${accuracyText(measured)}` : ''}.`;

  if (flags.out !== undefined || !flags.json) {
    const { predictionsCsv } = await import('../../report/predictions-csv.ts');
    const csv = predictionsCsv({ ...predictions, ids: data.ids, lines: data.isOutOfStep ? data.lines : undefined });
    if (flags.out === undefined) {
      await writeStdout(csv);
      session.status(summary);
      return;
    }
    await writeOutputs([{ path: flags.out, kind: KINDS.predictions, content: csv }], policy);
  }
  const lines = data.lines ? Array.from(data.lines) : null;
  await session.finish({ ...predictions, lines, accuracy: null, baseline: null, ...measured, seconds }, () => [
    `${summary} Wrote ${flags.out}`,
  ]);
}

export function addPredict(program: Command): void {
  const command = program
    .command('predict')
    .description('label rows with a saved model, as a CSV of ids, labels, scores and probabilities')
    .argument('<model>', "a file from train --out or tune --out, or one of LIBSVM's or LIBLINEAR's")
    .argument('<data>', 'the rows; columns are matched by name, and the label may be absent')
    .option('--out <file>', 'write the CSV to a file, not to stdout');
  addCommonFlags(addReadFlags(addRangeFlag(addForceFlag(command))), [
    'predict model.json new.csv --out predictions.csv',
    'predict model.json held-out.csv --json',
  ]).action((model: string, path: string, flags: Flags) =>
    withSession(flags, (session) => run(session, model, path, flags)),
  );
}
