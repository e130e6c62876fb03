import { InputError } from '../../base/errors.ts';
import { range } from '../../base/vectors.ts';
import { isSparse } from '../../data/matrix.ts';
import type { Matrix } from '../../data/types.ts';
import { type Decision, type Expansion, isLinear } from '../../kernel-machines/decision.ts';
import type { FilledMachineSpec } from '../../kernel-machines/spec.ts';
import { isTrained } from '../../model/decoders/decoder.ts';
import { classPairs } from '../../model/pairs.ts';
import type { Machine } from '../machine.ts';
import type { SvmType } from './model-file.ts';
import { KERNELS } from './model-file.ts';
import { encodeLines } from './text.ts';

export interface LibsvmLayout {
  /** One for each of the machine's classes. */
  labels: number[];
  /** The index of column 0. */
  firstIndex: number;
  /** Where a pair's score of exactly 0 goes: to its first class in marginkit, and to its second in LIBSVM. */
  ties: 'first' | 'second';
  /** For a precomputed kernel: each training row's number in the data files. By default its place, from 1. */
  serials?: ArrayLike<number>;
  /** For a regression: the scale of a Laplace distribution of its residuals. */
  laplaceScale?: number;
}

type Vectors = Omit<Expansion, 'precision'>;

/** A linear output is one support vector, its weights. */
function expansionOf(decision: Decision): Vectors {
  if (!isLinear(decision)) return decision;
  const { weights, intercepts } = decision;
  const { length } = intercepts;
  const terms = { starts: range(length + 1), outputs: range(length), coefficients: new Float64Array(length).fill(1) };
  return {
    basis: { data: weights, shape: [length, weights.length / length] },
    positions: range(length),
    terms,
    intercepts,
  };
}

function entriesOf(matrix: Matrix, row: number, firstIndex: number): string {
  const [, width] = matrix.shape;
  const [start, end] = isSparse(matrix)
    ? [matrix.indptr[row], matrix.indptr[row + 1]]
    : [row * width, (row + 1) * width];
  let text = '';
  for (let at = start; at < end; at++) {
    if (matrix.data[at] !== 0)
      text += ` ${(isSparse(matrix) ? matrix.indices[at] : at - start) + firstIndex}:${matrix.data[at]}`;
  }
  return text;
}

/** Just below `rho`, so that LIBSVM's test sum − rho > 0 also passes at equality. */
const lowered = (rho: number): number => rho - Math.max(Math.abs(rho) * Number.EPSILON, 1e-300);

interface Line {
  row: number;
  /** By rival class. */
  coefficients: Map<number, number>;
}

/**
 * In LIBSVM a support vector belongs to a class, and takes part in that class's pairs alone. One that takes part in
 * others too, as after compression, is written once for each class that it needs.
 */
function linesByClass({ terms, positions }: Vectors, machine: Machine): Line[][] {
  const pairs = classPairs(machine.classes.length);
  const lines = machine.classes.map((): Line[] => []);
  const playing = pairs.map((pair) => pair.every((index) => !machine.decoding.absent.includes(index)));
  for (let row = 0; row < positions.length; row++) {
    const own = Array.from(terms.outputs.subarray(terms.starts[row], terms.starts[row + 1]), (output, at) => ({
      output,
      value: terms.coefficients[terms.starts[row] + at],
    })).filter(({ output }) => playing[output]);
    if (own.length === 0) continue;
    // An SVM's coefficient is positive where the vector is of the pair's second class.
    const candidates = own[0].value > 0 ? pairs[own[0].output].toReversed() : pairs[own[0].output];
    const shared = candidates.find((index) => own.every(({ output }) => pairs[output].includes(index)));
    for (const { output, value } of own) {
      const [first, second] = pairs[output];
      const owner = shared ?? first;
      if (lines[owner].at(-1)?.row !== row) lines[owner].push({ row, coefficients: new Map() });
      lines[owner].at(-1)?.coefficients.set(owner === first ? second : first, 0 - value);
    }
  }
  // LIBSVM's readers differ on a model with no support vector.
  if (lines.every(({ length }) => length === 0)) lines[machine.present[0]].push({ row: -1, coefficients: new Map() });
  return lines;
}

function typeOf({ task, nu }: FilledMachineSpec & { nu?: number }): SvmType {
  if (task === 'anomaly') return 'one_class';
  if (task === 'regression') return nu === undefined ? 'epsilon_svr' : 'nu_svr';
  return nu === undefined ? 'c_svc' : 'nu_svc';
}

/** The lines that every model starts with. */
export function* headLines(spec: FilledMachineSpec): Iterable<string> {
  const kernel = Object.entries(KERNELS).find(([, ours]) => ours === spec.kernel)?.[0];
  if (!kernel)
    throw new InputError(`LIBSVM has no ${spec.kernel} kernel. Use \`format: 'onnx'\`, or train with another.`);
  yield `svm_type ${typeOf(spec)}\nkernel_type ${kernel}`;
  for (const name of ['degree', 'gamma', 'coef0'] as const) if (spec[name] !== undefined) yield `${name} ${spec[name]}`;
}

function vectorText({ basis, positions }: Vectors, row: number, { firstIndex, serials }: LibsvmLayout): string {
  if (row < 0) return basis ? '' : ' 0:1';
  return basis ? entriesOf(basis, row, firstIndex) : ` 0:${serials?.[positions[row]] ?? positions[row] + 1}`;
}

/** LIBSVM's output is positive for a pair's first class, so every sign turns: sum − rho = −score. */
function* classifierLines(machine: Machine, vectors: Vectors, layout: LibsvmLayout): Iterable<string> {
  const { present, decoding } = machine;
  const { labels, ties } = layout;
  const { intercepts } = vectors;
  const owned = linesByClass(vectors, machine);
  const trained = classPairs(labels.length).flatMap((pair, output) => (isTrained(pair, decoding) ? output : []));
  const perPair = (value: (output: number) => number): string => trained.map(value).join(' ');
  yield `nr_class ${present.length}\ntotal_sv ${owned.reduce((total, { length }) => total + length, 0)}`;
  yield `rho ${perPair((output) => (ties === 'first' ? lowered(intercepts[output]) : intercepts[output]))}`;
  yield `label ${present.map((index) => labels[index]).join(' ')}`;
  const { sigmoids } = decoding;
  if (sigmoids)
    yield `probA ${perPair((output) => -sigmoids[2 * output])}\nprobB ${perPair((output) => sigmoids[2 * output + 1])}`;
  yield `nr_sv ${present.map((index) => owned[index].length).join(' ')}\nSV`;
  for (const owner of present) {
    const rivals = present.filter((index) => index !== owner);
    for (const { row, coefficients } of owned[owner])
      yield `${rivals.map((rival) => coefficients.get(rival) ?? 0).join(' ')}${vectorText(vectors, row, layout)} `;
  }
}

/** A regression or a detector: sum − rho is its score. */
function* scoreLines(vectors: Vectors, layout: LibsvmLayout): Iterable<string> {
  const { coefficients } = vectors.terms;
  yield `nr_class 2\ntotal_sv ${Math.max(1, coefficients.length)}\nrho ${0 - vectors.intercepts[0]}`;
  if (layout.laplaceScale !== undefined) yield `probA ${layout.laplaceScale}`;
  yield 'SV';
  if (coefficients.length === 0) yield `0${vectorText(vectors, -1, layout)} `;
  for (const [row, coefficient] of coefficients.entries()) yield `${coefficient}${vectorText(vectors, row, layout)} `;
}

export function writeLibsvm(machine: Machine, layout: LibsvmLayout): Uint8Array {
  const { spec, decision, decoding } = machine;
  if (decoding.multiclass === 'one-vs-rest') {
    const format = isLinear(decision) ? 'liblinear' : 'onnx';
    throw new InputError(`LIBSVM's classes vote in pairs, but this model is one-vs-rest. Use \`format: '${format}'\`.`);
  }
  const vectors = expansionOf(decision);
  function* lines(): Iterable<string> {
    yield* headLines(spec);
    yield* spec.task === 'classification' ? classifierLines(machine, vectors, layout) : scoreLines(vectors, layout);
  }
  return encodeLines(lines());
}
