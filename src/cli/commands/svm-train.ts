import { basename } from 'node:path';
import type { Command } from 'commander';
import { baselineOf } from '../../experiments/baseline.ts';
import { train } from '../../families/train.ts';
import { hasGamma } from '../../kernel-machines/defaults.ts';
import type { SvmSpec } from '../../kernel-machines/spec.ts';
import { KINDS } from '../../node/output/kinds.ts';
import { writeOutputs } from '../../node/output/write.ts';
import { readData } from '../../node/read-data.ts';
import { checkFiles } from '../files.ts';
import { addCommonFlags, type CommonFlags } from '../flags.ts';
import { baselineText } from '../format.ts';
import { KERNEL_CODES, parseTrainFlags, sixDigits } from '../libsvm-flags.ts';
import { type Session, withSession } from '../session.ts';

const FLAGS = `
LIBSVM's flags, before the files:
  -s 0         C-SVC, the only type
  -t kernel    0 linear, 1 polynomial, 2 rbf (default), 3 sigmoid, 4 precomputed
  -d degree    (default: 3)
  -g gamma     (default: 1 / the number of features)
  -r coef0     (default: 0)
  -c cost      (default: 1)
  -m megabytes the kernel cache (default: 1024)
  -e epsilon   the relative duality gap at which to stop (default: 0.001)
  -h 0|1       accepted; the solver decides when to shrink
  -b 0|1       also fit probabilities (default: 0)
  -wi weight   multiplies the cost for the label i
  -v n         print the accuracy of n-fold cross-validation, and write no model
  -q           print nothing`;

async function run(session: Session, words: string[], flags: CommonFlags): Promise<void> {
  const { crossValidate, memoryFor, modelText, problemOf } = await import('../../interchange/formats.ts');
  const { values, weights, quiet, files } = parseTrainFlags(words);
  const [path, out = `${path === '-' ? 'stdin' : basename(path)}.model`] = files;
  const policy = await checkFiles([path], {}, { path: values.v ? undefined : out, kind: KINDS.any });
  const kernel = KERNEL_CODES[values.t ?? 2];
  const problem = problemOf(await readData(path, { format: 'libsvm' }), kernel === 'precomputed');

  const classWeight: Record<string, number> = {};
  for (const [label, weight] of weights) {
    if (problem.labels.includes(label)) classWeight[problem.labels.indexOf(label)] = weight;
    else session.warn([`No row has the label ${label}, so -w${label} does nothing.`]);
  }
  const { d: degree, r: coef0, c: C, e: tol, b, g, m, v } = values;
  const gamma = g || 1 / Math.max(1, problem.features);
  const spec: SvmSpec = {
    model: 'svm',
    kernel,
    // LIBSVM takes a flag that its kernel does not use.
    ...(hasGamma(kernel) && { gamma }),
    ...(kernel === 'poly' && { degree }),
    ...((kernel === 'poly' || kernel === 'sigmoid') && { coef0 }),
    C,
    tol,
    classWeight,
    probability: b === 1,
    scale: 'none',
  };
  const options = { ...session.options, memory: m && memoryFor(problem, m), ...(quiet && { onProgress: undefined }) };
  if (v) {
    const { accuracy, warnings } = await crossValidate(problem, spec, v, options);
    session.warn(warnings);
    const baseline = baselineOf(new Int32Array(problem.data.y), problem.labels);
    if (!quiet) session.note([`For comparison, ${baselineText(baseline)}.`]);
    await session.finish({ validation: { accuracy, baseline } }, () => [
      `Cross Validation Accuracy = ${sixDigits(100 * accuracy)}%`,
    ]);
    return;
  }

  const model = await train(problem.data, spec, options);
  const { objective, gap, converged, supportVectors, warnings } = model.fit;
  session.warn(warnings);
  await writeOutputs([{ path: out, kind: KINDS.any, content: modelText(model, problem) }], policy);
  if (quiet && !flags.json) return;
  const lone = model.intercepts.length === 1 && objective !== null;
  await session.finish({ file: out, classes: problem.labels, objective, gap, converged, supportVectors }, () => [
    `optimization ${converged ? 'finished' : 'stopped'}, gap = ${sixDigits(gap ?? 0)}`,
    ...(lone ? [`obj = ${(-objective).toFixed(6)}, rho = ${model.intercepts[0].toFixed(6)}`] : []),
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
  addCommonFlags(command, ['svm-train -c 10 -g 0.05 -w1 2 a9a a9a.model', 'svm-train -t 0 -v 5 a9a']).action(
    (words: string[], flags: CommonFlags) => withSession(flags, (session) => run(session, words, flags)),
  );
}
