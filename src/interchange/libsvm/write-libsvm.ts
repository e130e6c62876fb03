import { InputError } from '../../base/errors.ts';
import { range } from '../../base/vectors.ts';
import { isSparse } from '../../data/matrix.ts';
import type { Matrix } from '../../data/types.ts';
import { type Decision, type Expansion, isLinear } from '../../kernel-machines/decision.ts';
import type { FilledMachineSpec } from '../../kernel-machines/spec.ts';
import { pairCount } from '../../model/pairs.ts';
import type { Machine } from '../machine.ts';
import type { SvmType } from './model-file.ts';
import { KERNELS } from './model-file.ts';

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

/** Finite numbers, with spaces between them. For millions, this is several times as quick as `join`. */
const numbersText = (numbers: number[]): string => JSON.stringify(numbers).slice(1, -1).replaceAll(',', ' ');

/** Just below `rho`, so that LIBSVM's test sum − rho > 0 also passes at equality. */
const lowered = (rho: number): number => rho - Math.max(Math.abs(rho) * Number.EPSILON, 1e-300);

/** The two classes of each output, side by side. Both are −1 where one had no rows. */
function playersOf({ classes, decoding }: Machine): Int32Array {
  const players = new Int32Array(2 * pairCount(classes.length)).fill(-1);
  const isAbsent = classes.map((_, index) => decoding.absent.includes(index));
  for (let first = 0, at = 0; first < classes.length; first++) {
    for (let second = first + 1; second < classes.length; second++, at += 2) {
      if (isAbsent[first] || isAbsent[second]) continue;
      players[at] = first;
      players[at + 1] = second;
    }
  }
  return players;
}

/** The class that is in every pair that a support vector takes part in, or −1. */
function sharedClass({ terms }: Vectors, players: Int32Array, row: number): number {
  let [one, other, isFirst] = [-1, -1, true];
  for (let term = terms.starts[row]; term < terms.starts[row + 1]; term++) {
    const first = players[2 * terms.outputs[term]];
    const second = players[2 * terms.outputs[term] + 1];
    if (first < 0) continue;
    // An SVM's coefficient is positive where the vector is of the pair's second class.
    if (isFirst) [one, other, isFirst] = terms.coefficients[term] > 0 ? [second, first, false] : [first, second, false];
    if (one !== first && one !== second) one = -1;
    if (other !== first && other !== second) other = -1;
  }
  return one >= 0 ? one : other;
}

/**
 * In LIBSVM a support vector belongs to a class, and takes part in that class's pairs alone. One that takes part in
 * others too, as after compression, is written once for the first class of each pair.
 */
function rowsByClass(vectors: Vectors, machine: Machine, players: Int32Array, shared: Int32Array): number[][] {
  const { starts, outputs } = vectors.terms;
  const rows = machine.classes.map((): number[] => []);
  for (const [row, own] of shared.entries()) {
    if (own >= 0) rows[own].push(row);
    for (let term = starts[row]; own < 0 && term < starts[row + 1]; term++) {
      const owner = players[2 * outputs[term]];
      if (owner >= 0 && rows[owner].at(-1) !== row) rows[owner].push(row);
    }
  }
  // LIBSVM's readers differ on a model with no support vector.
  if (rows.every(({ length }) => length === 0)) rows[machine.present[0]].push(-1);
  return rows;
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
  const players = playersOf(machine);
  const shared = range(vectors.positions.length).map((row) => sharedClass(vectors, players, row));
  const owned = rowsByClass(vectors, machine, players, shared);
  const trained = Array.from(range(intercepts.length).filter((output) => players[2 * output] >= 0));
  const perPair = (value: (output: number) => number): string => numbersText(trained.map(value));
  yield `nr_class ${present.length}\ntotal_sv ${owned.reduce((total, { length }) => total + length, 0)}`;
  yield `rho ${perPair((output) => (ties === 'first' ? lowered(intercepts[output]) : intercepts[output]))}`;
  yield `label ${present.map((index) => labels[index]).join(' ')}`;
  const { sigmoids } = decoding;
  if (sigmoids)
    yield `probA ${perPair((output) => -sigmoids[2 * output])}\nprobB ${perPair((output) => sigmoids[2 * output + 1])}`;
  yield `nr_sv ${present.map((index) => owned[index].length).join(' ')}\nSV`;
  const places = new Int32Array(labels.length);
  for (const [place, index] of present.entries()) places[index] = place;
  const { starts, outputs, coefficients } = vectors.terms;
  const line = new Array<number>(present.length - 1);
  function coefficientsText(row: number, owner: number): string {
    line.fill(0);
    for (let term = starts[row]; term < starts[row + 1]; term++) {
      const first = players[2 * outputs[term]];
      if (first < 0 || (shared[row] < 0 && first !== owner)) continue;
      line[first === owner ? places[players[2 * outputs[term] + 1]] - 1 : places[first]] = -coefficients[term];
    }
    return numbersText(line);
  }
  for (const owner of present)
    for (const row of owned[owner]) yield `${coefficientsText(row, owner)}${vectorText(vectors, row, layout)} `;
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

export function libsvmLines(machine: Machine, layout: LibsvmLayout): Iterable<string> {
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
  return lines();
}
