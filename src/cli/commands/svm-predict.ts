import type { Command } from 'commander';
import { InputError } from '../../base/errors.ts';
import { classIndices } from '../../data/classes.ts';
import type { Dataset } from '../../data/dataset.ts';
import type { ModelFile } from '../../interchange/libsvm/model-file.ts';
import { accuracyOf } from '../../model/baseline.ts';
import { internalsOf } from '../../model/internals.ts';
import type { Model } from '../../model/model.ts';
import type { Predictions } from '../../model/predictions.ts';
import { KINDS } from '../../node/output/kinds.ts';
import { writeOutputs } from '../../node/output/write.ts';
import { readBytes } from '../../node/read-bytes.ts';
import { readData } from '../../node/read-data.ts';
import { reported } from '../figures.ts';
import { checkFiles } from '../files.ts';
import { addCommonFlags, type CommonFlags } from '../flags.ts';
import { baselineText } from '../format.ts';
import { parsePredictFlags, sixDigits } from '../libsvm-flags.ts';
import { type Session, withSession } from '../session.ts';

const FLAGS = `
LIBSVM's flags, before the files:
  -b 0|1  write probabilities, and predict by them (default: 0)
  -q      print nothing`;

/** What goes in the output file, and what is printed. */
interface Answered {
  lines: Iterable<string>;
  json: object;
  text: string[];
}

const accuracyLine = (right: number, rows: number): string =>
  `Accuracy = ${sixDigits((100 * right) / rows)}% (${right}/${rows}) (classification)`;

function answerClasses(
  session: Session,
  file: ModelFile,
  { classes }: Model,
  data: Dataset,
  { predicted, probabilities }: Predictions,
): Answered {
  const places = file.labels.map((label) => classes.indexOf(label));
  function* lines(): Iterable<string> {
    if (probabilities) yield `labels ${file.labels.join(' ')}`;
    for (const [row, index] of predicted.entries()) {
      const shares = probabilities ? places.map((place) => sixDigits(probabilities[row * places.length + place])) : [];
      yield [classes[index], ...shares].join(' ');
    }
  }
  const right = predicted.filter((index, row) => classes[index] === data.y?.[row]).length;
  const outcome = data.y && { classCount: classes.length, truth: classIndices(data, classes), predicted };
  const measured = outcome && reported(session, accuracyOf(outcome, classes), 'these rows');
  // Scripts read stdout as LIBSVM's, so the baseline goes beside it.
  if (measured) session.note([`For comparison, ${baselineText(measured.baseline)}.`]);
  return { lines: lines(), json: { ...measured }, text: data.y ? [accuracyLine(right, predicted.length)] : [] };
}

function answerAnomalies({ y }: Dataset, { scores }: Predictions): Answered {
  const signs = Array.from(scores, (score) => (score > 0 ? 1 : -1));
  const right = signs.filter((sign, row) => sign === y?.[row]).length;
  return {
    lines: signs.map(String),
    json: y ? { accuracy: right / signs.length } : {},
    text: y ? [accuracyLine(right, signs.length)] : [],
  };
}

async function answerValues({ y }: Dataset, { scores }: Predictions): Promise<Answered> {
  const lines = Array.from(scores, String);
  if (!y) return { lines, json: {}, text: [] };
  const json = (await import('../../interchange/formats.ts')).training.regressionFigures(y as number[], scores);
  const text = [
    `Mean squared error = ${sixDigits(json.meanSquaredError)} (regression)`,
    `Squared correlation coefficient = ${sixDigits(json.squaredCorrelation)} (regression)`,
  ];
  return { lines, json, text };
}

function probabilityLines({ sigmoids, laplaceScale }: ModelFile, isAsked: boolean): string[] {
  if (!isAsked)
    return (sigmoids ?? laplaceScale) === undefined
      ? []
      : ['Model supports probability estimates, but disabled in prediction.'];
  return laplaceScale === undefined
    ? []
    : [`The residuals follow a Laplace distribution with sigma=${sixDigits(laplaceScale)}`];
}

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
  const isAsked = values.b === 1;
  if (isAsked && !file.spec.probability && file.laplaceScale === undefined)
    throw new InputError(`${modelPath} has no probabilities. Leave out -b 1, or train with it.`);
  const model = new ImportedModel({ ...file, spec: { ...file.spec, probability: isAsked && file.spec.probability } });
  const data = await readData(path, { format: 'libsvm' });
  session.note(data.notices);
  const predictions = await internalsOf(model).predictions(data, session.options);
  // With -q nothing is printed, so nothing is measured.
  const isSilent = quiet && !flags.json;
  const rows = isSilent ? { ...data, y: undefined } : data;
  const { lines, json, text } =
    model.task === 'classification'
      ? answerClasses(session, file, model, rows, predictions)
      : await (model.task === 'anomaly' ? answerAnomalies : answerValues)(rows, predictions);
  await writeOutputs([{ path: out, kind: KINDS.any, content: encodeLines(lines) }], policy);
  if (isSilent) return;
  await session.finish(
    { file: out, rows: predictions.predicted.length, accuracy: null, baseline: null, ...json },
    () => [...probabilityLines(file, isAsked), ...(data.y ? text : [`Wrote ${out}`])],
  );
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
