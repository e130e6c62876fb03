import { InputError } from '../../base/errors.ts';
import { describeColumn, describeValue, listed } from '../../base/messages.ts';
import { pick } from '../../base/vectors.ts';
import { toSparse } from '../../data/matrix.ts';
import type { Preparation } from '../../data/preparation/shape.ts';
import { inputName, inputWidth, textEncodings } from '../../data/preparation/shape.ts';
import type { Label, Matrix } from '../../data/types.ts';
import { checkWeightCount, isLinear } from '../../kernel-machines/decision.ts';
import type { Model } from '../../model/model.ts';
import type { ExportedModel } from '../exported-model.ts';
import type { Machine } from '../machine.ts';
import { machineOf } from '../machine.ts';
import { stampLine, writeLabels } from './companions.ts';
import { writeRanges } from './range-file.ts';
import { encodeLines, isIntLabel } from './text.ts';
import { writeLiblinear } from './write-liblinear.ts';
import { libsvmLines } from './write-libsvm.ts';

/** The labels themselves where all are integers, or text that spells one; else undefined. */
function integersOf(classes: Label[]): number[] | undefined {
  const labels = classes.map((label) => (String(Number(label)) === label ? Number(label) : label));
  return labels.every(isIntLabel) ? labels : undefined;
}

function checkPreparation(preparation: Preparation, program: string): void {
  const refuse = (columns: readonly number[], problem: (names: string) => string): void => {
    if (columns.length > 0)
      throw new InputError(
        `${program} ${problem(listed(columns.map((column) => describeColumn(inputName(preparation, column)))))}`,
      );
  };
  refuse(
    textEncodings(preparation).map(({ column }) => column),
    (names) => `reads only numbers, but this model reads text in ${names}. Use \`format: 'onnx'\`.`,
  );
  refuse(
    Array.from(preparation.ranks?.columns ?? []),
    (names) =>
      `scales along straight lines, but this model ranks ${names}. Train it with \`scale: 'minmax'\`, or use \`format: 'onnx'\`.`,
  );
}

/** The machine with its features numbered as in its training file, of which it kept only those in use. */
function atFullWidth(machine: Machine, used: Int32Array): Machine {
  const { decision, preparation } = machine;
  const width = inputWidth(preparation);
  const whole = { ...machine, preparation: { ...preparation, width } };
  if (!isLinear(decision)) {
    const basis = toSparse(decision.basis as Matrix);
    return {
      ...whole,
      decision: {
        ...decision,
        basis: { ...basis, indices: pick(used, basis.indices), shape: [basis.shape[0], width] },
      },
    };
  }
  checkWeightCount(decision.intercepts.length, width);
  const weights = new Float64Array(decision.intercepts.length * width);
  for (const [at, weight] of decision.weights.entries())
    weights[Math.floor(at / used.length) * width + used[at % used.length]] = weight;
  return { ...whole, decision: { ...decision, weights } };
}

export function exportText(model: Model, format: 'libsvm' | 'liblinear'): ExportedModel {
  const program = format.toUpperCase();
  const machine = machineOf(model);
  if (!machine)
    throw new InputError(
      `${program} holds svm, ldm and odm, but this model is ${model.spec.model}. Use \`format: 'onnx'\`, or train with \`model: 'ldm'\`.`,
    );
  const { classes, preparation, spec } = machine;
  if (spec.transform === 'log')
    throw new InputError(`${program} cannot undo the logarithm that this model was fitted to. Use \`format: 'onnx'\`.`);
  const { shift, divisor, names, used } = preparation;
  checkPreparation(preparation, program);
  const integers = spec.task === 'anomaly' ? [-1, 1] : integersOf(classes);
  const labels = integers ?? [...classes.keys()];
  const firstIndex = format === 'libsvm' ? (preparation.firstIndex ?? 1) : 1;
  // Their programs label by the probabilities that a file holds, and these would undo the class weights.
  const { labelsByVote } = machine.decoding;
  if (labelsByVote) machine.decoding = { ...machine.decoding, sigmoids: undefined };
  const written = used ? atFullWidth(machine, used) : machine;
  const bytes =
    format === 'libsvm'
      ? encodeLines(libsvmLines(written, { labels, firstIndex, ties: 'first' }))
      : writeLiblinear(written, labels);

  const beside: ExportedModel['beside'] = {};
  const notices: string[] = [];
  if (divisor) {
    beside.range = writeRanges(firstIndex, stampLine(bytes), divisor, shift, used);
    notices.push(`For ${program}, pass the rows through svm-scale -r with the range file first.`);
  }
  if (!integers) {
    beside.labels = writeLabels(classes);
    const legend = listed(classes.map((label, at) => `${at} is ${describeValue(label)}`));
    notices.push(`${program}'s labels are integers, so ${legend}.`);
  }
  if (spec.task === 'anomaly') notices.push(`${program} answers -1 for an anomaly, and 1 for a normal row.`);
  if (names)
    notices.push(`The features are ${listed(names.map((name, at) => `${at + firstIndex} ${describeValue(name)}`))}.`);
  if (preparation.firstIndex === 0 && firstIndex === 1)
    notices.push('LIBLINEAR counts features from 1, and the training file from 0. Add 1 to every index in your data.');
  if (model.fit.notices.some((notice) => notice.startsWith('Imputed')))
    notices.push(
      `${program} imputes nothing: it reads a missing value as 0. Fill gaps first, or use \`format: 'onnx'\`.`,
    );
  if (labelsByVote)
    notices.push(`The probabilities are left out, since ${program} would label by them and undo the class weights.`);
  else if (spec.probability && format === 'libsvm')
    notices.push('The model predicts its likeliest class, so run svm-predict with -b 1.');
  return { bytes, beside, notices };
}
