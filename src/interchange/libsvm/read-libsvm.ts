import { MAX_COLUMNS } from '../../base/limits.ts';
import { describeValue } from '../../base/messages.ts';
import { placeAmong, range } from '../../base/vectors.ts';
import { COLON } from '../../data/formats/byte-scanner.ts';
import { addRow } from '../../data/matrix.ts';
import type { Matrix } from '../../data/types.ts';
import type { Decision } from '../../kernel-machines/decision.ts';
import type { Terms } from '../../kernel-machines/gram/source.ts';
import { pairCount, pairOf } from '../../model/pairs.ts';
import type { SvmType } from './model-file.ts';
import { type ImportedSpec, KERNELS, type ModelFile, SVM_TYPES, taskField } from './model-file.ts';
import type { TextReader } from './text.ts';

type Fields = { svm_type: SvmType; kernel_type: ImportedSpec['kernel'] } & Record<
  'degree' | 'gamma' | 'coef0' | 'nr_class' | 'total_sv',
  number
> &
  Record<'rho' | 'label' | 'probA' | 'probB' | 'prob_density_marks' | 'nr_sv', number[]>;

function readType(text: TextReader): SvmType {
  const type = text.word();
  return Object.hasOwn(SVM_TYPES, type) ? (type as SvmType) : text.damaged(`${describeValue(type)} is no svm_type`);
}

/** A class of weight 0 leaves its pairs no support vector and no finite rho. Only its sign then decides the vote. */
function readRho(text: TextReader): number {
  const { position } = text;
  const special = /^(-?)(inf|nan)$/.exec(text.word());
  if (special) return special[2] === 'nan' ? 0 : Number(`${special[1]}1`);
  text.position = position;
  return text.finite('a number for each pair of classes');
}

function readKernel(text: TextReader): ImportedSpec['kernel'] {
  const name = text.word();
  if (Object.hasOwn(KERNELS, name)) return KERNELS[name as keyof typeof KERNELS];
  text.fail(`the kernel_type ${describeValue(name)} is not one of ${Object.keys(KERNELS).join(', ')}.`);
}

interface Vectors {
  terms: Terms;
  data: Float64Array;
  /** As the file gives them. */
  indices: Int32Array;
  indptr: Int32Array;
}

/** Appends a line's `index:value` entries. */
function readEntries(text: TextReader, indices: number[], data: number[]): void {
  const { bytes } = text;
  for (let previous = -1; text.nextToken(); ) {
    let [at, index] = [text.position, 0];
    for (; bytes[at] >= 48 && bytes[at] <= 57; at++) index = index * 10 + bytes[at] - 48;
    if (at === text.position || bytes[at] !== COLON || index <= previous || index >= MAX_COLUMNS) {
      const limit = `rising indices below ${MAX_COLUMNS}`;
      text.damaged(`expected index:value, with ${limit}, but found ${describeValue(text.word())}`);
    }
    text.position = at + 1;
    indices.push(index);
    data.push(text.finite("a feature's value"));
    previous = index;
  }
}

/** The vectors come class by class, each with one coefficient for every other class. */
function readVectors(text: TextReader, counts: number[], precomputed: boolean): Vectors {
  const [starts, indptr] = [[0], [0]];
  const [outputs, coefficients, indices, data]: number[][] = [[], [], [], []];
  for (const [owner, count] of counts.entries()) {
    for (let row = 0; row < count; row++) {
      text.startLine('another support vector');
      for (let other = 0; other < counts.length; other++) {
        const coefficient = other === owner ? 0 : text.finite('a coefficient');
        if (coefficient === 0) continue;
        outputs.push(pairOf(owner, other, counts.length));
        coefficients.push(coefficient);
      }
      if (precomputed) {
        const serial = Number(/^0:(\d+)$/.exec(text.word())?.[1]);
        if (!(serial >= 1 && serial < MAX_COLUMNS)) text.damaged("expected 0: and a training row's number");
        text.endLine();
        indices.push(serial);
      } else readEntries(text, indices, data);
      starts.push(outputs.length);
      indptr.push(indices.length);
    }
  }
  text.endFile();
  return {
    terms: {
      starts: new Int32Array(starts),
      outputs: new Int32Array(outputs),
      coefficients: new Float64Array(coefficients),
    },
    data: new Float64Array(data),
    indices: new Int32Array(indices),
    indptr: new Int32Array(indptr),
  };
}

function foldedWeights(basis: Matrix, { starts, outputs, coefficients }: Terms, outputCount: number): Float64Array {
  const [rows, width] = basis.shape;
  const weights = new Float64Array(outputCount * width);
  for (let row = 0; row < rows; row++) {
    for (let term = starts[row]; term < starts[row + 1]; term++)
      addRow(weights.subarray(outputs[term] * width), coefficients[term], basis, row);
  }
  return weights;
}

function decisionOf(spec: ImportedSpec, vectors: Vectors, features: Int32Array, intercepts: Float64Array): Decision {
  const { terms, data, indptr } = vectors;
  const indices = vectors.indices.map((feature) => placeAmong(features, feature));
  if (spec.kernel === 'precomputed') return { positions: indices, terms, intercepts, precision: 'f64' };
  // The last column, empty here, takes the length of a row's other features: see `project`.
  const shape = [indptr.length - 1, features.length + Number(spec.kernel === 'rbf')] as const;
  const basis = { data, indices, indptr, shape };
  // Weights are quicker than support vectors, but many classes of wide rows make far more of them.
  const foldable = spec.kernel === 'linear' && intercepts.length * shape[1] <= 2 ** 20 + 4 * data.length;
  if (foldable) return { weights: foldedWeights(basis, terms, intercepts.length), intercepts };
  return { basis, positions: range(shape[0]), terms, intercepts, precision: 'f64' };
}

export function readLibsvm(text: TextReader): ModelFile {
  const perPair = (classCount: number): number[] =>
    text.list(pairCount(classCount), () => text.finite('a number for each pair of classes'));
  const { found, need } = text.header<Fields>(
    {
      svm_type: () => readType(text),
      kernel_type: () => readKernel(text),
      degree: () => text.whole('the degree', 0, 1000),
      gamma: () => {
        const gamma = text.finite('gamma');
        return gamma >= 0 ? gamma : text.damaged('gamma is negative');
      },
      coef0: () => text.finite('coef0'),
      nr_class: () => text.classCount(),
      total_sv: () => text.whole('the number of support vectors', 0, 2 ** 31),
      rho: (above) => text.list(pairCount(above.need('nr_class')), () => readRho(text)),
      label: (above) => text.labels(above.need('nr_class')),
      probA: (above) => perPair(above.need('nr_class')),
      probB: (above) => perPair(above.need('nr_class')),
      prob_density_marks: () => text.list(10, () => text.finite('a density mark')),
      nr_sv: (above) => {
        const counts = text.list(above.need('nr_class'), () => text.whole('a count for each class', 0, 2 ** 31));
        const total = counts.reduce((a, b) => a + b);
        return total === above.need('total_sv') ? counts : text.damaged(`nr_sv adds up to ${total}, not to total_sv`);
      },
    },
    'SV',
  );
  const [kernel, task] = [need('kernel_type'), SVM_TYPES[need('svm_type')]];
  const isClassifier = task === 'classification';
  if (!isClassifier && need('nr_class') !== 2) text.damaged('nr_class is not 2');
  const spec: ImportedSpec = {
    model: 'libsvm',
    type: need('svm_type'),
    ...taskField(task),
    kernel,
    ...(kernel !== 'linear' && kernel !== 'precomputed' && { gamma: need('gamma') }),
    ...(kernel === 'poly' && { degree: need('degree') }),
    ...((kernel === 'poly' || kernel === 'sigmoid') && { coef0: need('coef0') }),
    probability: isClassifier && need('nr_class') > 1 && ('probA' in found || 'probB' in found),
  };
  const labels = isClassifier ? need('label') : [];
  // A model of one class has no pair, and is sure of every row.
  const intercepts = labels.length === 1 ? Float64Array.of(1) : Float64Array.from(need('rho'), (rho) => 0 - rho);
  const sigmoids = spec.probability
    ? new Float64Array(need('probA').flatMap((slope, pair) => [slope, need('probB')[pair]]))
    : undefined;
  // Without classes, the lines are those of the first class of two.
  const vectors = readVectors(text, isClassifier ? need('nr_sv') : [need('total_sv'), 0], kernel === 'precomputed');
  const features = new Int32Array(vectors.indices.length > 0 ? new Set(vectors.indices) : [1]).sort();
  const decision = decisionOf(spec, vectors, features, intercepts);
  return {
    spec,
    labels,
    supportVectors: need('total_sv'),
    features,
    decision,
    sigmoids,
    laplaceScale: task === 'regression' ? found.probA?.[0] : undefined,
  };
}
