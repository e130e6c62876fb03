import { InputError } from '../base/errors.ts';
import { batchesOf, range } from '../base/vectors.ts';
import { canRunRoutines } from '../compute/engine.ts';
import type { Reals } from '../compute/job.ts';
import { job, padded, realsOf, STRIP, type Work } from '../compute/job.ts';
import type { Workspace } from '../compute/workspace.ts';
import { addRow, dotRow, selectMatrixRows, toDense } from '../data/matrix.ts';
import type { Matrix } from '../data/types.ts';
import type { Decoder } from '../model/decoders/decoder.ts';
import type { KernelColumns } from './combination.ts';
import { combine, decodePairs, loadCombination } from './combination.ts';
import { type Decision, type Expansion, isLinear, type LinearDecision } from './decision.ts';
import type { BuiltInKernel } from './gram/built-in.ts';
import { BuiltInSource, layoutFor } from './gram/built-in.ts';
import { customSource, isBuiltIn, type Kernel, precomputedSource } from './gram/of-spec.ts';
import { plainKernelRow } from './gram/plain.ts';
import { loadRows } from './gram/row-store.ts';
import type { KernelSource } from './gram/source.ts';

/** Gets every output of one row. The array is used again for later rows. */
export type Visitor = (row: number, outputs: Float64Array) => void;

/** Works out a decision's outputs, for a visitor or a decoder. A row's result depends on neither the other rows nor the threads. */
export type Evaluator = (matrix: Matrix, receiver: Visitor | Decoder) => Work;

export const visitorOf = (receiver: Visitor | Decoder): Visitor =>
  typeof receiver === 'function' ? receiver : (row, outputs) => receiver.add(row, outputs);

const BATCH_VALUES = 2 ** 21;
/** Threads share a batch only while it takes no more bytes than this. */
const SHARED_BATCH_BYTES = 2 ** 26;
/** A linear model with this many outputs, and no more columns than that, is a matrix product. */
const [PRODUCT_FROM_OUTPUTS, PRODUCT_UP_TO_WIDTH] = [16, 1024];

const overflow = (row: number): InputError =>
  new InputError(`Row ${row + 1} lies so far from the training rows that its score overflows. Check its values.`);

function* evaluateLinear({ weights, intercepts }: LinearDecision, matrix: Matrix, visit: Visitor): Work {
  const outputs = new Float64Array(intercepts.length);
  const [rows, width] = matrix.shape;
  const batch = Math.ceil(BATCH_VALUES / (outputs.length * (1 + matrix.data.length / rows)));
  const visitBatch = (first: number): void => {
    for (let row = first; row < Math.min(rows, first + batch); row++) {
      for (let output = 0; output < outputs.length; output++) {
        outputs[output] = dotRow(matrix, row, weights, output * width) + intercepts[output];
        if (!Number.isFinite(outputs[output])) throw overflow(row);
      }
      visit(row, outputs);
    }
  };
  for (let first = 0; first < rows; first += batch) {
    visitBatch(first);
    yield;
  }
}

/** For where the routines cannot run. It is always in double precision. */
function* evaluatePlainly(expansion: Expansion, kernel: Kernel, matrix: Matrix, visit: Visitor): Work {
  const { terms, intercepts, positions } = expansion;
  const [dense, values, outputs] = [matrix.shape[1], positions.length, intercepts.length].map(
    (length) => new Float64Array(length),
  );
  for (let row = 0; row < matrix.shape[0]; row++) {
    addRow(dense.fill(0), 1, matrix, row);
    plainKernelRow(expansion, kernel, dense, values);
    outputs.set(intercepts);
    for (let i = 0; i < values.length; i++) {
      for (let term = terms.starts[i]; term < terms.starts[i + 1]; term++)
        outputs[terms.outputs[term]] += terms.coefficients[term] * values[i];
    }
    if (!outputs.every(Number.isFinite)) throw overflow(row);
    visit(row, outputs);
    yield;
  }
}

/** Each output's weights as a support vector of its own. */
function asExpansion({ weights, intercepts }: LinearDecision): Expansion {
  const count = intercepts.length;
  const terms = { starts: range(count + 1), outputs: range(count), coefficients: new Float64Array(count).fill(1) };
  const basis = { data: weights, shape: [count, weights.length / count] as const };
  return { basis, positions: range(count), terms, intercepts, precision: 'f64' };
}

/** Its rows are the support vectors, and its columns the given rows of the matrix. */
type SourceFor = (matrix: Matrix, rows: Int32Array) => KernelSource;

export function loadBasis(
  workspace: Workspace,
  { basis, positions, precision }: Pick<Expansion, 'basis' | 'positions' | 'precision'>,
  kernel: Kernel,
): SourceFor {
  if (!basis || kernel.kind === 'precomputed') {
    return (matrix, rows) =>
      precomputedSource(0, positions, toDense(selectMatrixRows(matrix, rows)).data, matrix.shape[1]);
  }
  if (!isBuiltIn(kernel)) return (matrix, rows) => customSource(kernel.value, 0, basis, selectMatrixRows(matrix, rows));
  const layout = layoutFor(basis, kernel);
  const store = loadRows(workspace.heap, basis, range(positions.length), layout, precision);
  return (matrix, rows) =>
    new BuiltInSource(workspace, kernel, store, loadRows(workspace.heap, matrix, rows, layout, precision));
}

/** One output, whose kernel values are summed without being stored. */
function sumEvaluator(workspace: Workspace, { terms, intercepts }: Expansion, sourceFor: SourceFor): Evaluator {
  const { coefficients } = terms;
  const [support, outputs] = [range(coefficients.length), new Float64Array(1)];
  function* evaluateBatch(matrix: Matrix, rows: Int32Array, visit: Visitor): Work {
    const sums = workspace.heap.zeros(Float64Array, padded(rows.length));
    yield* sourceFor(matrix, rows).sum(support, range(rows.length), coefficients, sums);
    for (let at = 0; at < rows.length; at++) {
      outputs[0] = sums[at] + intercepts[0];
      if (!Number.isFinite(outputs[0])) throw overflow(rows[at]);
      visit(rows[at], outputs);
    }
  }
  return function* (matrix, receiver) {
    const batch = padded(BATCH_VALUES / (matrix.data.length / matrix.shape[0] + 100));
    for (const rows of batchesOf(matrix.shape[0], batch))
      yield* workspace.scoped(evaluateBatch(matrix, rows, visitorOf(receiver)));
  };
}

/** Returns the work that gives kernel values for one row. It packs the support vectors when it first runs. */
function loadSingleRow(
  { heap }: Workspace,
  { basis, precision }: Expansion,
  support: Int32Array,
): (source: BuiltInSource) => Work<KernelColumns> {
  const count = support.length;
  const reserve = (length: number): Reals => heap.reserve<Reals>(realsOf(precision), length);
  const packed = { panels: reserve(padded(count) * (basis as Matrix).shape[1]), norms: reserve(padded(count)), count };
  let list: Int32Array | undefined = heap.copy(Int32Array, support);
  return function* (source) {
    const values = reserve(padded(count) + STRIP);
    yield job('kernel_row', precision, { ...packed, block: source.storeJob(), list, out: values });
    list = undefined;
    return { values, stride: 1, rows: 1 };
  };
}

/** Several outputs, which share each kernel value. */
function productEvaluator(workspace: Workspace, expansion: Expansion, sourceFor: SourceFor): Evaluator {
  const { heap } = workspace;
  const { basis, precision } = expansion;
  const combination = loadCombination(heap, expansion);
  const { outputCount, support } = combination;
  const slots = range(support.length);
  const empty = basis && sourceFor(basis, range(0));
  const isPackable = empty instanceof BuiltInSource && empty.packedWidth !== undefined && support.length > 0;
  const hasRoom = 64 * support.length * (basis?.shape[1] ?? 0) < heap.available;
  const singleRow = isPackable && hasRoom ? loadSingleRow(workspace, expansion, support) : undefined;

  function* columnsOf(source: KernelSource, rows: number): Work<KernelColumns> {
    if (rows === 1 && singleRow) return yield* singleRow(source as BuiltInSource);
    // An odd number of cache lines, so that the support vectors' lines do not all compete for one set of the cache.
    const stride = padded(rows) + 16;
    const values = heap.reserve<Reals>(realsOf(precision), support.length * stride);
    yield* source.store(support, range(rows), values, stride, slots);
    return { values, stride, rows };
  }

  function* evaluateBatch(matrix: Matrix, rows: Int32Array, receiver: Visitor | Decoder): Work {
    const columns = yield* columnsOf(sourceFor(matrix, rows), rows.length);
    const out = votes(receiver) ? undefined : heap.reserve(Float64Array, rows.length * outputCount);
    const overflows = yield* out
      ? combine(workspace, combination, columns, { out })
      : decodePairs(workspace, combination, columns, receiver as Decoder, rows[0]);
    const visit = visitorOf(receiver);
    for (let at = 0; at < rows.length; at++) {
      if (overflows[at] !== 0) throw overflow(rows[at]);
      if (out) visit(rows[at], out.subarray(at * outputCount, (at + 1) * outputCount));
    }
  }

  return function* (matrix, receiver) {
    const storesOutputs = !votes(receiver) || receiver.decoding.sigmoids;
    const perRow = support.length + (storesOutputs ? outputCount : 0) + matrix.data.length / matrix.shape[0] + 100;
    const shared = Math.min(
      2 * workspace.threads,
      Math.min(SHARED_BATCH_BYTES, heap.available / 2) / (8 * STRIP * perRow),
    );
    const batch =
      STRIP * Math.floor(Math.max(1, shared, Math.min(BATCH_VALUES / 4, heap.available / 32) / (STRIP * perRow)));
    for (const rows of batchesOf(matrix.shape[0], batch))
      yield* workspace.scoped(evaluateBatch(matrix, rows, receiver));
  };
}

const votes = (receiver: Visitor | Decoder): receiver is Decoder =>
  typeof receiver !== 'function' && receiver.decoding.classCount > 2 && receiver.decoding.multiclass === 'one-vs-one';

export const LINEAR_KERNEL: BuiltInKernel = { kind: 'linear', gamma: 0, degree: 0, coef0: 0, offset: 0 };

/** Puts what the decision needs in the workspace's heap. */
export function loadEvaluator(workspace: Workspace, decision: Decision, kernel: Kernel): Evaluator {
  const outputs = decision.intercepts.length;
  if (isLinear(decision)) {
    const isProduct = outputs >= PRODUCT_FROM_OUTPUTS && decision.weights.length <= outputs * PRODUCT_UP_TO_WIDTH;
    if (isProduct && canRunRoutines(workspace.routines))
      return loadEvaluator(workspace, asExpansion(decision), LINEAR_KERNEL);
    return (matrix, receiver) => evaluateLinear(decision, matrix, visitorOf(receiver));
  }
  if (!canRunRoutines(workspace.routines))
    return (matrix, receiver) => evaluatePlainly(decision, kernel, matrix, visitorOf(receiver));
  const isSum = outputs === 1 && decision.terms.coefficients.length === decision.positions.length;
  return (isSum ? sumEvaluator : productEvaluator)(workspace, decision, loadBasis(workspace, decision, kernel));
}
