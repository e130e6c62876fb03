import { modelError, optionError } from '../../base/errors.ts';
import { MAX_COLUMNS } from '../../base/limits.ts';
import { describeValue } from '../../base/messages.ts';
import { scaled } from '../../base/vectors.ts';
import type { Label } from '../../data/types.ts';
import { isLinear } from '../../kernel-machines/decision.ts';
import { restoreParameters } from '../../kernel-machines/parameters.ts';
import type { FilledMachineSpec } from '../../kernel-machines/spec.ts';
import { ArrayReader } from '../../model/array-reader.ts';
import { restoreCore } from '../../model/base-model.ts';
import { checkMetadata } from '../../model/metadata.ts';
import { demand, isObject, type StoredModel } from '../../model/stored.ts';
import { foreignBytes } from '../foreign.ts';
import { type ImportedSpec, KERNELS, type ModelFile } from '../libsvm/model-file.ts';
import { type LabelRange, type Ranges, readRanges } from '../libsvm/range-file.ts';
import { readLiblinear } from '../libsvm/read-liblinear.ts';
import { readLibsvm } from '../libsvm/read-libsvm.ts';
import { isIntLabel, TextReader } from '../libsvm/text.ts';
import { ascending, ImportedModel } from './imported-model.ts';

export function readModelFile(bytes: Uint8Array): ModelFile {
  if (!foreignBytes(bytes))
    throw modelError("This is not a LIBSVM or LIBLINEAR model. For one of marginkit's, use marginkit predict.");
  const text = new TextReader(bytes.subarray(bytes[0] === 0xef ? 3 : 0));
  return new TextDecoder().decode(bytes.subarray(0, 64)).includes('svm_type') ? readLibsvm(text) : readLiblinear(text);
}

/** A regression that was trained on scaled labels, made to answer in their own units. */
function unscaled(file: ModelFile, { shift, factor }: LabelRange): ModelFile {
  if (file.spec.task !== 'regression')
    throw modelError(
      'The range file scales the labels (svm-scale -y), but the model is no regression. Make it without -y.',
    );
  const { decision } = file;
  const slopes = isLinear(decision)
    ? { weights: scaled(decision.weights, factor) }
    : { terms: { ...decision.terms, coefficients: scaled(decision.terms.coefficients, factor) } };
  const intercepts = decision.intercepts.map((intercept) => shift + factor * intercept);
  return { ...file, decision: { ...decision, ...slopes, intercepts } };
}

export function importModel(bytes: Uint8Array, range?: string, names?: Label[]): ImportedModel {
  if (range !== undefined && typeof range !== 'string')
    throw optionError(`\`range\`: expected the text of a range file but found ${describeValue(range)}.`);
  const file = readModelFile(bytes);
  if (range !== undefined && file.spec.kernel === 'precomputed')
    throw modelError('A precomputed kernel is never scaled. Leave out the range file (`range`).');
  const ranges = range === undefined ? undefined : readRanges(range);
  if (ranges && file.features[0] === 0 && ranges.features[0] !== 0) {
    throw modelError(
      'The model uses feature 0, which svm-scale scales but never writes to a range file. ' +
        'Scale the rows with svm-scale and leave the range file out, or number the features from 1 and train again.',
    );
  }
  if (ranges?.labels) return new ImportedModel(unscaled(file, ranges.labels), ranges);
  const isNamed = names !== undefined && file.labels.length > 0 && file.labels.every((label) => label in names);
  return new ImportedModel(file, ranges, isNamed ? ascending(file.labels).map((label) => names[label]) : undefined);
}

function restoreSpec(spec: Record<string, unknown>): ImportedSpec {
  const { model, type, task, kernel, gamma = 0, degree = 0, coef0 = 0, probability } = spec;
  demand(
    typeof type === 'string' &&
      (task === undefined || task === 'regression' || task === 'anomaly') &&
      typeof probability === 'boolean' &&
      (model === 'libsvm' ? Object.values<unknown>(KERNELS).includes(kernel) : kernel === 'linear') &&
      [gamma, coef0].every(Number.isFinite) &&
      (gamma as number) >= 0 &&
      isIntLabel(degree) &&
      degree >= 0 &&
      degree <= 1000,
    'its spec is not valid',
  );
  return spec as unknown as ImportedSpec;
}

function restoreFeatures(read: ArrayReader, name: string): Int32Array {
  const features = read.indices(name, MAX_COLUMNS);
  demand(
    features.length > 0 && features.every((feature, at) => at === 0 || feature > features[at - 1]),
    `the array "${name}" is out of order`,
  );
  return features;
}

function restoreRanges(read: ArrayReader): Ranges {
  const features = restoreFeatures(read, 'rangeFeatures');
  const [shift, divisor] = ['rangeShift', 'rangeDivisor'].map((name) => read.numbers(name, features.length));
  demand(
    divisor.every((value) => value > 0),
    'a range is empty',
  );
  return { features, shift, divisor };
}

/** Reads back an imported model that was saved in marginkit's own form. */
export function restoreImported(stored: StoredModel): ImportedModel {
  const { head, arrays } = stored;
  const spec = restoreSpec(head.spec as Record<string, unknown>);
  const core = restoreCore(stored, spec, 1);
  const labels = isObject(head.parameters) ? head.parameters.labels : undefined;
  demand(
    Array.isArray(labels) &&
      labels.every(isIntLabel) &&
      new Set(labels).size === labels.length &&
      labels.length === (spec.task ? 0 : core.classes.length),
    'its labels are not its classes',
  );
  const read = new ArrayReader(arrays);
  const reference = { metadata: checkMetadata(head.metadata) };
  const features = restoreFeatures(read, 'features');
  const ranges = Object.keys(arrays).some((name) => name.startsWith('range')) ? restoreRanges(read) : undefined;
  const file = { spec, labels, features, supportVectors: core.fit.supportVectors };
  if (spec.model === 'liblinear') {
    const outputs = labels.length > 2 ? labels.length : 1;
    const weights = read.numbers('weights', outputs * features.length);
    return new ImportedModel(
      { ...file, decision: { weights, intercepts: read.numbers('intercepts', outputs) } },
      ranges,
      core.classes,
      reference,
    );
  }
  // The outputs are stored as a kernel machine's are; a linear kernel that kept its support vectors, as any other kernel's.
  const kernel = spec.kernel === 'linear' && !arrays.weights ? 'poly' : spec.kernel;
  const { decision, decoding } = restoreParameters(stored, {
    ...core,
    spec: { kernel, task: spec.task, probability: spec.probability } as FilledMachineSpec,
    preparation: { layout: 'sparse', width: features.length + Number(kernel === 'rbf'), encodings: [] },
  });
  return new ImportedModel({ ...file, decision, sigmoids: decoding.sigmoids }, ranges, core.classes, reference);
}
