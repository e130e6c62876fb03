import { addScaled, dot, nonZeroPositions, pick, sum } from '../../base/vectors.ts';
import type { Submatrix } from '../../compute/cholesky.ts';
import { addProduct } from '../../compute/cholesky.ts';
import type { Work } from '../../compute/job.ts';
import type { Workspace } from '../../compute/workspace.ts';
import type { Shared } from '../../kernel-machines/formulations/formulation.ts';
import { StoredGram } from '../../kernel-machines/gram/gram.ts';

/** Some rows in the space where a sweep's machine is linear. */
export interface FeatureSpace {
  /** Their products. A penalized intercept adds 1 to each. */
  gram: StoredGram;
  /** The score Σᵢ coefficients[i]·⟨row i, x⟩, as a weight for each row's activation and a constant, with its ‖w‖. */
  scoreOf(coefficients: Float64Array): { weights: Float64Array; constant: number; norm: number };
}

/** Which rows of `activations` to take, each of which is also a centre. */
export interface Members {
  rows: Int32Array;
  weights: Float64Array;
  intercept: Shared['intercept'];
}

export type SpaceMaker = (workspace: Workspace, activations: Submatrix, members: Members) => Work<FeatureSpace>;

export const lineOf = ({ values, stride }: Submatrix, row: number, length: number = stride): Float64Array =>
  values.subarray(row * stride, row * stride + length);

function emptyGram(workspace: Workspace, { rows, intercept }: Members): { gram: StoredGram; out: Submatrix } {
  const gram = new StoredGram(workspace, rows.length, 'f64');
  const out = { values: gram.values.fill(0) as Float64Array, stride: gram.stride };
  if (intercept === 'penalized') for (const i of rows.keys()) lineOf(out, i, rows.length).fill(1);
  return { gram, out };
}

/** Products of features are taken in bands this wide, which keeps a chunk short and its panel in cache. */
const BAND = 256;

/**
 * The paper's: the activations are the features. A free intercept absorbs their means, which are taken off, since
 * with them a small δ would leave a matrix of nearly equal entries. A repeated centre equals one feature times √2.
 */
export const networkSpace: SpaceMaker = function* (workspace, activations, members) {
  const { rows, intercept } = members;
  const [size, roots] = [rows.length, members.weights.map(Math.sqrt)];
  const { gram, out } = emptyGram(workspace, members);
  const features = { values: workspace.heap.reserve(Float64Array, size * size), stride: size };
  const means = new Float64Array(size);
  for (let i = 0; i < size; i++) {
    const [source, line] = [lineOf(activations, rows[i]), lineOf(features, i)];
    for (let j = 0; j < size; j++) line[j] = roots[j] * source[rows[j]];
    if (intercept === 'free') addScaled(means, 1 / size, line);
  }
  for (let i = 0; i < size; i++) addScaled(lineOf(features, i), -1, means);
  for (let first = 0; first < size; first += BAND) {
    const band = { values: features.values.subarray(first), stride: size };
    const width = Math.min(BAND, size - first);
    yield* addProduct(workspace, { out, left: band, right: band, rows: size, columns: size, width, lowerOnly: true });
  }
  const { values, stride } = out;
  for (let i = 0; i < size; i++) for (let j = 0; j < i; j++) values[j * stride + i] = values[i * stride + j];
  gram.readDiagonal();
  return {
    gram,
    scoreOf(coefficients) {
      const w = new Float64Array(size);
      for (const i of nonZeroPositions(coefficients)) addScaled(w, coefficients[i], lineOf(features, i));
      return { weights: w.map((value, j) => roots[j] * value), constant: -dot(w, means), norm: Math.sqrt(dot(w, w)) };
    },
  };
};

/** An ordinary kernel machine's: the activations are the kernel values, and so the products themselves. */
export const kernelSpace: SpaceMaker = function* (workspace, activations, members) {
  const { rows } = members;
  const { gram, out } = emptyGram(workspace, members);
  const valuesOf = (i: number): Float64Array => pick(lineOf(activations, rows[i]), rows);
  for (const i of rows.keys()) {
    addScaled(lineOf(out, i, rows.length), 1, valuesOf(i));
    yield;
  }
  gram.readDiagonal();
  return {
    gram,
    scoreOf(weights) {
      const square = sum(weights.map((weight, i) => weight && weight * dot(weights, valuesOf(i))));
      return { weights, constant: 0, norm: Math.sqrt(square) };
    },
  };
};
