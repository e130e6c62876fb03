import type { Command } from 'commander';
import { classIndices } from '../../data/classes.ts';
import { InputError } from '../../data/errors.ts';
import { accuracyOf } from '../../experiments/baseline.ts';
import { BaseModel } from '../../model/base-model.ts';
import { KINDS } from '../../node/output/kinds.ts';
import { writeOutputs } from '../../node/output/write.ts';
import { readBytes } from '../../node/read-bytes.ts';
import { readData } from '../../node/read-data.ts';
import { reported } from '../accuracy.ts';
import { checkFiles } from '../files.ts';
import { addCommonFlags, type CommonFlags } from '../flags.ts';
import { baselineText } from '../format.ts';
import { parsePredictFlags, sixDigits } from '../libsvm-flags.ts';
import { type Session, withSession } from '../session.ts';

const FLAGS = `
LIBSVM's flags, before the files:
  -b 0|1  write probabilities, and predict by them (default: 0)
  -q      print nothing`;

async function run(session: Session, words: string[], flags: CommonFlags): Promise<void> {
  const { encodeLines, ImportedModel, readModelFile } = await import('../../interchange/formats.ts');
  const { values, quiet, files } = parsePredictFlags(words);
  const [path, modelPath, out] = files;
  const policy = await checkFiles([path, modelPath], {}, { path: out, kind: KINDS.any });
  const { bytes } = await readBytes(modelPath);
  const file = await Promise.resolve(bytes)
    .then(readModelFile)
    .catch((cause) => {
      throw cause instanceof InputError ? new InputError(`${modelPath}: ${cause.message}`, { cause }) : cause;
    });
  const probability = values.b === 1;
  if (probability && !file.spec.probability)
    throw new InputError(`${modelPath} has no probabilities. Leave out -b 1, or train with it.`);

  const model = new ImportedModel({ ...file, spec: { ...file.spec, probability } });
  const data = await readData(path, { format: 'libsvm' });
  session.note(data.notices);
  const { predicted, probabilities } = await BaseModel.verdictOf(model, data, session.options);
  const { classes } = model;
  const places = file.labels.map((label) => classes.indexOf(label));
  function* lines(): Iterable<string> {
    if (probabilities) yield `labels ${file.labels.join(' ')}`;
    for (const [row, index] of predicted.entries()) {
      const shares = probabilities ? places.map((place) => sixDigits(probabilities[row * places.length + place])) : [];
      yield [classes[index], ...shares].join(' ');
    }
  }
  await writeOutputs([{ path: out, kind: KINDS.any, content: encodeLines(lines()) }], policy);
  if (quiet && !flags.json) return;
  const rows = predicted.length;
  const right = predicted.filter((index, row) => classes[index] === data.y?.[row]).length;
  const measured =
    data.y &&
    reported(
      session,
      accuracyOf({ classCount: classes.length, truth: classIndices(data, classes), predicted }, classes),
      'these rows',
    );
  // Scripts read stdout as LIBSVM's, so the baseline goes beside it.
  if (measured) session.note([`For comparison, ${baselineText(measured.baseline)}.`]);
  await session.finish({ file: out, rows, accuracy: null, baseline: null, ...measured }, () => [
    ...(file.sigmoids && !probability ? ['Model supports probability estimates, but disabled in prediction.'] : []),
    data.y ? `Accuracy = ${sixDigits((100 * right) / rows)}% (${right}/${rows}) (classification)` : `Wrote ${out}`,
  ]);
}

export function addSvmPredict(program: Command): void {
  const command = program
    .command('svm-predict')
    .description("label rows with a LIBSVM or LIBLINEAR model, with LIBSVM's flags and files")
    .usage('[flags] test_file model_file output_file')
    .argument('[words...]')
    .allowUnknownOption()
    .addHelpText('after', FLAGS);
  addCommonFlags(command, ['svm-predict a9a.t a9a.model labels.txt']).action((words: string[], flags: CommonFlags) =>
    withSession(flags, (session) => run(session, words, flags)),
  );
}
