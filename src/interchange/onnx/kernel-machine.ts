import { batchesOf, dot } from '../../base/vectors.ts';
import { toDense } from '../../data/matrix.ts';
import type { Matrix } from '../../data/types.ts';
import type { Decision, LinearDecision } from '../../kernel-machines/decision.ts';
import { type Expansion, isLinear } from '../../kernel-machines/decision.ts';
import { layoutFor } from '../../kernel-machines/gram/built-in.ts';
import type { KernelSum } from '../../kernel-machines/ridge/kernel-sum.ts';
import { expansionOf } from '../../kernel-machines/ridge/kernel-sum.ts';
import type { Machine } from '../machine.ts';
import { addDecoder, type GraphPredictions } from './decoders.ts';
import type { Graph, Value } from './graph.ts';

type KernelSpec = Pick<Machine['spec'], 'kernel' | 'gamma' | 'degree' | 'coef0'>;

/** ‖a‖² + ‖b‖² − 2a·b, measured from an origin among the support vectors, since it cancels badly far from that. */
function squaredDistances(
  graph: Graph,
  rows: Value,
  vectors: Float64Array,
  [count, width]: Matrix['shape'],
  origin: Float64Array,
): Value {
  const moved = vectors.map((value, at) => value - origin[at % width]);
  const norms = Array.from({ length: count }, (_, row) => {
    const vector = moved.subarray(row * width, (row + 1) * width);
    return dot(vector, vector);
  });
  const x = graph.op('Sub', [rows, graph.doubles(origin)]);
  const lengths = graph.op('Add', [graph.sum(graph.op('Mul', [x, x]), 1, true), graph.doubles(norms)]);
  return graph.op('Max', [graph.op('Sub', [lengths, graph.timesRows(graph.op('Mul', [x, 2]), moved, count)]), 0]);
}

/** The most parts that the columns are taken in. Each part's differences are held for every row and support vector at once. */
const MOST_PARTS = 256;

/** The sum of the absolute differences, or of their squares. */
function summedDifferences(
  graph: Graph,
  rows: Value,
  vectors: Float64Array,
  [count, width]: Matrix['shape'],
  absolute: boolean,
): Value {
  const size = Math.ceil(width / MOST_PARTS);
  let total: Value | undefined;
  for (const columns of batchesOf(width, size)) {
    const { length } = columns;
    const part = new Float64Array(count * length).map(
      (_, at) => vectors[Math.floor(at / length) * width + columns[at % length]],
    );
    const differences = graph.op('Sub', [
      graph.pick(rows, 1, columns, [1, length]),
      graph.doubles(part, [count, length]),
    ]);
    const sum = graph.sum(absolute ? graph.op('Abs', [differences]) : graph.op('Mul', [differences, differences]), 2);
    total = total ? graph.op('Add', [total, sum]) : sum;
  }
  return total as Value;
}

function kernelValues(graph: Graph, rows: Value, spec: KernelSpec, { basis, positions }: Expansion): Value {
  if (!basis) return graph.pick(rows, 1, positions);
  const { kernel, gamma = 0, degree = 1, coef0 = 0 } = spec;
  graph.checkRoom(basis.shape[0] * basis.shape[1]);
  const vectors = toDense(basis).data;
  if (kernel === 'rbf' || kernel === 'exponential' || kernel === 'laplacian') {
    const { byDifferences, centre } = layoutFor(basis, { kind: kernel, gamma, degree, coef0, offset: 0 });
    const sums =
      byDifferences || kernel === 'laplacian'
        ? summedDifferences(graph, rows, vectors, basis.shape, kernel === 'laplacian')
        : squaredDistances(graph, rows, vectors, basis.shape, centre ?? new Float64Array(basis.shape[1]));
    return graph.op('Exp', [graph.op('Mul', [kernel === 'exponential' ? graph.op('Sqrt', [sums]) : sums, -gamma])]);
  }
  const inner = graph.op('Add', [graph.op('Mul', [graph.timesRows(rows, vectors, basis.shape[0]), gamma]), coef0]);
  return graph.op(kernel === 'poly' ? 'Pow' : 'Tanh', kernel === 'poly' ? [inner, degree] : [inner]);
}

function sums(graph: Graph, rows: Value, spec: KernelSpec, decision: Decision): Value {
  const outputs = decision.intercepts.length;
  if (isLinear(decision)) return graph.timesRows(rows, decision.weights, outputs);
  const { positions, terms } = decision;
  if (positions.length === 0) return graph.op('Mul', [graph.pick(rows, 1, [0]), 0]);
  graph.checkRoom(positions.length * outputs);
  const coefficients = new Float64Array(positions.length * outputs);
  for (let row = 0; row < positions.length; row++) {
    for (let term = terms.starts[row]; term < terms.starts[row + 1]; term++)
      coefficients[row * outputs + terms.outputs[term]] = terms.coefficients[term];
  }
  const values = kernelValues(graph, rows, spec, decision);
  return graph.op('MatMul', [values, graph.doubles(coefficients, [positions.length, outputs])]);
}

export function addKernelMachine(graph: Graph, rows: Value, machine: Machine): GraphPredictions {
  const outputs = graph.op('Add', [
    sums(graph, rows, machine.spec, machine.decision),
    graph.doubles(machine.decision.intercepts),
  ]);
  return addDecoder(graph, outputs, machine.decoding);
}

/** The outputs of a linear function. */
export const addLinear = (graph: Graph, rows: Value, decision: LinearDecision): Value =>
  graph.op('Add', [sums(graph, rows, { kernel: 'linear' }, decision), graph.doubles(decision.intercepts)]);

/** The outputs of kernels with learnt metrics. */
export function addKernelSum(graph: Graph, all: Value, decision: KernelSum): Value {
  const rows = decision.features ? graph.pick(all, 1, decision.features) : all;
  const width = decision.landmarks.shape[1];
  return decision.kernels.reduce((total, term) => {
    const { kernel, factor } = term;
    const moved =
      factor.length > width ? graph.timesRows(rows, factor, width) : graph.op('Mul', [rows, graph.doubles(factor)]);
    return graph.op('Add', [total, sums(graph, moved, { kernel, gamma: 1 }, expansionOf(decision, term))]);
  }, graph.doubles(decision.intercepts));
}
