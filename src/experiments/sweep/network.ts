import { addScaled, dot, nonZeroPositions } from '../../base/vectors.ts';
import { addProduct, type Block } from '../../compute/cholesky.ts';
import type { Work } from '../../compute/job.ts';
import { StoredGram } from '../../kernel-machines/gram/gram.ts';
import { KernelSpace } from '../../kernel-machines/solver/kernel-space.ts';
import type { DualPoint, Problem } from '../../kernel-machines/solver/problem.ts';
import type { Solution, SolverContext } from '../../kernel-machines/solver/solution.ts';
import { Solver } from '../../kernel-machines/solver/solver.ts';

/** The paper's RBF network: f(x) = Σⱼ weights[j]·φⱼ(x) + intercept, with a weight for every training row. */
export interface Network {
  weights: Float64Array;
  intercept: number;
  /** ‖w‖ */
  norm: number;
  supportVectors: number;
  solution: Solution;
}

/** Turns one row's distances into its φ. */
export function activate(distances: Float64Array, delta: number, out: Float64Array): Float64Array {
  for (let j = 0; j < out.length; j++) out[j] = Math.exp(-delta * distances[j]);
  return out;
}

export const lineOf = ({ values, stride }: Block, row: number, length: number = stride): Float64Array =>
  values.subarray(row * stride, row * stride + length);

/**
 * The members' features, less their means. A free intercept absorbs that shift, and without it a small δ would leave
 * a matrix of nearly equal entries. A repeated centre is a repeated feature, which equals one feature times √2.
 */
function centredFeatures(activations: Block, members: Int32Array, roots: Float64Array, out: Block): Float64Array {
  const size = members.length;
  const means = new Float64Array(size);
  for (let i = 0; i < size; i++) {
    const [source, line] = [lineOf(activations, members[i]), lineOf(out, i, size)];
    for (let j = 0; j < size; j++) line[j] = roots[j] * source[members[j]];
    addScaled(means, 1 / size, line);
  }
  for (let i = 0; i < size; i++) addScaled(lineOf(out, i, size), -1, means);
  return means;
}

function mirror({ values, stride }: Block, size: number): void {
  for (let i = 0; i < size; i++) for (let j = 0; j < i; j++) values[j * stride + i] = values[i * stride + j];
}

/** Products of features are taken in bands this wide, which keeps a chunk short and its panel in cache. */
const BAND = 256;

/** A linear SVM on φ. `members` are its rows and its centres, among the `count` that `activations` relates. */
export function* fitNetwork(
  context: SolverContext,
  activations: Block,
  count: number,
  members: Int32Array,
  problem: Problem,
  start: DualPoint,
): Work<Network> {
  const { workspace } = context;
  const { size } = problem;
  const roots = problem.weights.map(Math.sqrt);
  const gram = new StoredGram(workspace, size, 'f64');
  const out = { values: gram.values.fill(0) as Float64Array, stride: gram.stride };
  const features = { values: workspace.heap.reserve(Float64Array, size * size), stride: size };
  const means = centredFeatures(activations, members, roots, features);
  for (let first = 0; first < size; first += BAND) {
    const band = { values: features.values.subarray(first), stride: size };
    const width = Math.min(BAND, size - first);
    yield* addProduct(workspace, { out, left: band, right: band, rows: size, columns: size, width, lowerOnly: true });
  }
  mirror(out, size);
  gram.readDiagonal();

  const solver = new Solver(new KernelSpace(context, { first: { gram, entryError: 0 } }));
  const solution = yield* solver.solve(problem, start);
  const support = nonZeroPositions(solution.a);
  const w = new Float64Array(size);
  for (const i of support) addScaled(w, solution.a[i], lineOf(features, i));
  const weights = new Float64Array(count);
  for (let j = 0; j < size; j++) weights[members[j]] = roots[j] * w[j];
  const intercept = solution.certificate.intercept - dot(w, means);
  return { weights, intercept, norm: Math.sqrt(dot(w, w)), supportVectors: support.length, solution };
}

/** The signed distance of φ from the hyperplane. */
export const distanceOf = ({ weights, intercept, norm }: Network, phi: Float64Array): number =>
  (dot(weights, phi) + intercept) / norm;
