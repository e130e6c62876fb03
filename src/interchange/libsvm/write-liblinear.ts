import { InputError } from '../../base/errors.ts';
import { addScaled } from '../../base/vectors.ts';
import { isLinear } from '../../kernel-machines/decision.ts';
import { pairOf } from '../../model/pairs.ts';
import type { Machine } from '../machine.ts';
import { KERNELS } from './model-file.ts';
import { encodeLines } from './text.ts';

/** `labels` has one for each of the machine's classes. */
export function writeLiblinear({ spec, decision, decoding, present }: Machine, labels: number[]): Uint8Array {
  if (!isLinear(decision)) {
    const format = Object.values<string>(KERNELS).includes(spec.kernel) ? 'libsvm' : 'onnx';
    throw new InputError(
      `LIBLINEAR holds linear models, but this one has the ${spec.kernel} kernel. Use \`format: '${format}'\`.`,
    );
  }
  const { multiclass, sigmoids } = decoding;
  if (present.length > 2 && multiclass === 'one-vs-one') {
    throw new InputError(
      `LIBLINEAR holds one score a class, but this model's ${present.length} classes vote in pairs. ` +
        "Use `format: 'libsvm'`, or train with `multiclass: 'one-vs-rest'`.",
    );
  }
  const { weights, intercepts } = decision;
  const width = weights.length / intercepts.length;
  // Calibrated, an output is a logistic regression on slope · score + offset, and LIBLINEAR gives its probabilities.
  const lineOf = (output: number): Float64Array => {
    const [slope, offset] = sigmoids?.subarray(2 * output) ?? [1, 0];
    const line = addScaled(new Float64Array(width + 1), slope, weights.subarray(output * width, (output + 1) * width));
    return line.fill(slope * intercepts[output] + offset, width);
  };
  function* file(type: string, order: number[], lines: Float64Array[]): Iterable<string> {
    yield `solver_type ${type}\nnr_class ${Math.max(2, order.length)}`;
    if (order.length > 0) yield `label ${order.map((index) => labels[index]).join(' ')}`;
    // A one-class model has its intercept as rho, and no constant feature.
    const hasRho = spec.task === 'anomaly';
    yield `nr_feature ${width}\n${hasRho ? `bias -1\nrho ${0 - lines[0][width]}` : 'bias 1'}\nw`;
    for (let column = 0; column < width + Number(!hasRho); column++)
      yield `${lines.map((line) => line[column]).join(' ')} `;
  }
  if (spec.task === 'regression') return encodeLines(file('L2R_L1LOSS_SVR_DUAL', [], [lineOf(0)]));
  if (spec.task === 'anomaly') return encodeLines(file('ONECLASS_SVM', [], [lineOf(0)]));
  const type = sigmoids ? 'L2R_LR' : 'L2R_L1LOSS_SVC_DUAL';
  if (present.length > 2) return encodeLines(file(type, present, present.map(lineOf)));
  // Of two labels, a positive score gives the first.
  const output = multiclass === 'one-vs-rest' ? present[1] : pairOf(present[0], present[1], labels.length);
  return encodeLines(file(type, present.toReversed(), [lineOf(output)]));
}
