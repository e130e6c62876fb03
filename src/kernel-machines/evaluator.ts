import { InputError } from '../base/errors.ts';
import { range } from '../base/vectors.ts';
import { padded, STRIP, type Work } from '../compute/job.ts';
import type { Workspace } from '../compute/workspace.ts';
import { dotRow, selectMatrixRows, toDense } from '../data/matrix.ts';
import type { Matrix } from '../data/types.ts';
import { type Decision, type Expansion, isLinear, type LinearDecision } from './decision.ts';
import { BuiltInSource, layoutFor } from './gram/built-in.ts';
import { customSource, isBuiltIn, type Kernel, precomputedSource } from './gram/of-spec.ts';
import { loadRows } from './gram/row-store.ts';
import type { KernelSource } from './gram/source.ts';

/** Gets every output of one row. The array is used again for the next row. */
export type Visitor = (row: number, outputs: Float64Array) => void;

/** Works out a decision's outputs. A row's result depends on neither the other rows nor the threads. */
export type Evaluator = (matrix: Matrix, visit: Visitor) => Work;

const BATCH_VALUES = 2 ** 21;

function checked(row: number, outputs: Float64Array): Float64Array {
  for (let output = 0; output < outputs.length; output++) {
    if (Number.isFinite(outputs[output])) continue;
    throw new InputError(
      `Row ${row + 1} lies so far from the training rows that its score overflows. Check its values.`,
    );
  }
  return outputs;
}

export function* evaluateLinear(decision: LinearDecision, matrix: Matrix, visit: Visitor): Work {
  const outputs = new Float64Array(decision.intercepts.length);
  const rows = matrix.shape[0];
  const batch = Math.ceil(BATCH_VALUES / (outputs.length * (1 + matrix.data.length / rows)));
  const visitBatch = (first: number): void => {
    for (let row = first; row < Math.min(rows, first + batch); row++) {
      for (let output = 0; output < outputs.length; output++) {
        outputs[output] = dotRow(matrix, row, decision.weights, output * matrix.shape[1]) + decision.intercepts[output];
      }
      visit(row, checked(row, outputs));
    }
  };
  for (let first = 0; first < rows; first += batch) {
    visitBatch(first);
    yield;
  }
}

type SourceFor = (matrix: Matrix, rows: Int32Array) => KernelSource;

function loadBasis(workspace: Workspace, { basis, positions, precision }: Expansion, kernel: Kernel): SourceFor {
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

function* evaluateExpansion(
  { heap }: Workspace,
  expansion: Expansion,
  sourceFor: SourceFor,
  matrix: Matrix,
  visit: Visitor,
): Work {
  const { terms, intercepts, positions } = expansion;
  const total = matrix.shape[0];
  const outputs = new Float64Array(intercepts.length);
  const onePerRow = outputs.length === 1 && terms.coefficients.length === positions.length;
  const batch = padded(Math.max(STRIP, BATCH_VALUES / (outputs.length + matrix.data.length / total + 100)));
  const visitBatch = (rows: Int32Array, sums: Float64Array, stride: number): void => {
    for (let i = 0; i < rows.length; i++) {
      for (let output = 0; output < outputs.length; output++)
        outputs[output] = sums[output * stride + i] + intercepts[output];
      visit(rows[i], checked(rows[i], outputs));
    }
  };
  for (let first = 0; first < total; first += batch) {
    const mark = heap.mark();
    const columns = range(Math.min(batch, total - first));
    const rows = columns.map((i) => first + i);
    // An odd number of cache lines, so that the outputs' sums do not all compete for one set of the cache.
    const stride = padded(rows.length) + 8;
    const sums = heap.zeros(Float64Array, outputs.length * stride);
    yield* sourceFor(matrix, rows).sum(
      range(positions.length),
      columns,
      onePerRow ? terms.coefficients : terms,
      sums,
      stride,
    );
    visitBatch(rows, sums, stride);
    heap.release(mark);
  }
}

/** Puts what the decision needs in the workspace's heap. */
export function loadEvaluator(workspace: Workspace, decision: Decision, kernel: Kernel): Evaluator {
  if (isLinear(decision)) return (matrix, visit) => evaluateLinear(decision, matrix, visit);
  const sourceFor = loadBasis(workspace, decision, kernel);
  return (matrix, visit) => evaluateExpansion(workspace, decision, sourceFor, matrix, visit);
}
