import { basename } from 'node:path';
import type { Command } from 'commander';
import { SVM_TYPES } from '../../interchange/libsvm/model-file.ts';
import type { TrainingFile } from '../../interchange/libsvm/training.ts';
import { KERNEL_OPTIONS } from '../../kernel-machines/common-options.ts';
import type { SvmSpec } from '../../kernel-machines/spec.ts';
import { baselineOf } from '../../model/baseline.ts';
import type { TaskName } from '../../model/targets.ts';
import { KINDS } from '../../node/output/kinds.ts';
import { writeOutputs } from '../../node/output/write.ts';
import { readData } from '../../node/read-data.ts';
import { checkFiles } from '../files.ts';
import { addCommonFlags, type CommonFlags } from '../flags.ts';
import { baselineText } from '../format.ts';
import type { LibsvmFlags } from '../libsvm-flags.ts';
import { KERNEL_CODES, parseTrainFlags, sixDigits } from '../libsvm-flags.ts';
import { type Session, withSession } from '../session.ts';

const FLAGS = `
LIBSVM's flags, before the files:
  -s type      0 C-SVC (default), 1 nu-SVC, 2 one-class SVM, 3 epsilon-SVR, 4 nu-SVR
  -t kernel    0 linear, 1 polynomial, 2 rbf (default), 3 sigmoid, 4 precomputed
  -d degree    (default: 3)
  -g gamma     (default: 1 / the number of features)
  -r coef0     (default: 0)
  -c cost      (default: 1)
  -n nu        for -s 1, 2 and 4 (default: 0.5)
  -p epsilon   the tube of -s 3 (default: 0.1)
  -m megabytes the kernel cache (default: 1024)
  -e epsilon   the relative duality gap at which to stop, up to 0.1 (default: 0.001)
  -h 0|1       accepted; the solver decides when to shrink
  -b 0|1       also fit probabilities, or the scale of a regression's residuals (default: 0)
  -wi weight   multiplies the cost for the label i
  -v n         print the result of n-fold cross-validation, and write no model
  -q           print nothing`;

/** LIBSVM's -e bounds a gradient, and still gives a fair model at 1. A duality gap of 1 would allow any model. */
const LOOSEST_GAP = 0.1;
const LAPLACE_FOLDS = 5;

const taskOf = ({ values }: LibsvmFlags): TaskName => Object.values(SVM_TYPES)[values.s ?? 0];

/** Only the flags that the type and the kernel use go into it, since LIBSVM takes the others too. */
function specOf(session: Session, flags: LibsvmFlags, { labels, features }: TrainingFile): SvmSpec {
  const { s = 0, t = 2, d: degree, r: coef0, c: C, n: nu = 0.5, p: epsilon, e, b, g } = flags.values;
  const [task, kernel] = [taskOf(flags), KERNEL_CODES[t]];
  const classWeight: Record<string, number> = {};
  for (const [label, weight] of s === 0 ? flags.weights : []) {
    if (labels.includes(label)) classWeight[labels.indexOf(label)] = weight;
    else session.warn([`No row has the label ${label}, so -w${label} does nothing.`]);
  }
  if (task === 'anomaly' && b === 1) session.warn(['A one-class model gets no probabilities, so -b 1 does nothing.']);
  const probability = b === 1;
  const byType = [
    { C, classWeight, probability },
    { nu, probability },
    { nu, contamination: null },
    { C, epsilon },
    { C, nu },
  ];
  const shape = Object.entries({ gamma: g || 1 / Math.max(1, features), degree, coef0 }).filter(
    ([key]) => key in KERNEL_OPTIONS[kernel],
  );
  return {
    model: 'svm',
    task,
    kernel,
    ...Object.fromEntries(shape),
    ...byType[s],
    tol: e && Math.min(e, LOOSEST_GAP),
    scale: 'none',
  };
}

async function printValidation(
  session: Session,
  { data: { y }, labels }: TrainingFile,
  answers: Float64Array,
  flags: LibsvmFlags,
): Promise<void> {
  if (taskOf(flags) === 'regression') {
    const validation = (await import('../../interchange/formats.ts')).training.regressionFigures(y, answers);
    return session.finish({ validation }, () => [
      `Cross Validation Mean squared error = ${sixDigits(validation.meanSquaredError)}`,
      `Cross Validation Squared correlation coefficient = ${sixDigits(validation.squaredCorrelation)}`,
    ]);
  }
  const accuracy = answers.filter((answer, row) => answer === y[row]).length / y.length;
  const baseline = labels.length > 0 ? baselineOf(new Int32Array(y), labels) : null;
  if (baseline && !flags.quiet) session.note([`For comparison, ${baselineText(baseline)}.`]);
  await session.finish({ validation: { accuracy, baseline } }, () => [
    `Cross Validation Accuracy = ${sixDigits(100 * accuracy)}%`,
  ]);
}

async function run(session: Session, words: string[], common: CommonFlags): Promise<void> {
  const { training } = await import('../../interchange/formats.ts');
  const flags = parseTrainFlags(words);
  const { values, quiet, files } = flags;
  const [path, out = `${path === '-' ? 'stdin' : basename(path)}.model`] = files;
  const policy = await checkFiles([path], {}, { path: values.v ? undefined : out, kind: KINDS.any });
  const data = await readData(path, { format: 'libsvm' });
  const file = training.trainingFileOf(data, taskOf(flags), KERNEL_CODES[values.t ?? 2] === 'precomputed');
  const spec = specOf(session, flags, file);
  const options = {
    ...session.options,
    memory: values.m && training.memoryFor(file, values.m),
    ...(quiet && { onProgress: undefined }),
  };
  const heldOut = async (folds: number): Promise<Float64Array> => {
    const { answers, warnings } = await training.heldOutAnswers(file, spec, folds, options);
    session.warn(warnings);
    return answers;
  };
  if (values.v) return printValidation(session, file, await heldOut(values.v), flags);

  const only = training.onlyClass(file.data, spec);
  const model = only === undefined ? await training.trainSvm(file.data, spec, options) : undefined;
  const label = file.labels[only ?? 0];
  const { objective, gap, converged, supportVectors, warnings } = model?.fit ?? {
    objective: null,
    gap: 0,
    converged: true,
    supportVectors: 0,
    warnings: [`The only class is ${label}, so the model gives that label to every row.`],
  };
  session.warn(warnings);
  const hasScale = spec.task === 'regression' && values.b === 1;
  const laplaceScale = hasScale ? training.laplaceScaleOf(file.data.y, await heldOut(LAPLACE_FOLDS)) : undefined;
  const content = model ? training.modelText(model, file, laplaceScale) : training.constantModelText(spec, label);
  await writeOutputs([{ path: out, kind: KINDS.any, content }], policy);
  if (quiet && !common.json) return;
  const [intercept, ...others] = model?.intercepts ?? [];
  const rho = spec.task === 'classification' ? intercept : -intercept;
  await session.finish({ file: out, classes: file.labels, objective, gap, converged, supportVectors }, () => [
    `optimization ${converged ? 'finished' : 'stopped'}, gap = ${sixDigits(gap ?? 0)}`,
    ...(others.length === 0 && objective !== null ? [`obj = ${(-objective).toFixed(6)}, rho = ${rho.toFixed(6)}`] : []),
    `Total nSV = ${supportVectors}`,
  ]);
}

export function addSvmTrain(program: Command): void {
  const command = program
    .command('svm-train')
    .description("train an SVM with LIBSVM's flags, defaults and files")
    .usage('[flags] training_file [model_file]')
    .argument('[words...]')
    .allowUnknownOption()
    .helpOption('--help')
    .addHelpText('after', FLAGS);
  addCommonFlags(command, ['svm-train -c 10 -g 0.05 -w1 2 a9a a9a.model', 'svm-train -s 3 -p 0.2 -v 5 housing']).action(
    (words: string[], flags: CommonFlags) => withSession(flags, (session) => run(session, words, flags)),
  );
}
