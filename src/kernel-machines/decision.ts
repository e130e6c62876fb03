import { limitError } from '../base/errors.ts';
import { checkCells, MAX_CELLS } from '../base/limits.ts';
import { counted } from '../base/messages.ts';
import { nonZeroPositions, pick } from '../base/vectors.ts';
import type { Precision } from '../compute/job.ts';
import { addRow, isSparse, selectMatrixRows, toSparse } from '../data/matrix.ts';
import type { Label, Matrix } from '../data/types.ts';
import type { LinearWeights } from '../model/model.ts';
import { nested } from '../model/predictions.ts';
import type { Targets } from '../model/targets.ts';
import type { TrainingSet } from '../model/training-set.ts';
import type { Terms } from './gram/source.ts';
import type { KernelName } from './spec.ts';
import type { Boundary } from './training/trainer.ts';

/** Output o is weights[o] · x + intercepts[o]. */
export interface LinearDecision {
  /** Row after row, one an output. */
  weights: Float64Array;
  intercepts: Float64Array;
}

/** Output o is the sum of its terms' coefficient · k(support vector, x), plus intercepts[o]. */
export interface Expansion {
  /** The support vectors; absent for a precomputed kernel. */
  basis?: Matrix;
  /** Their rows in the training data. */
  positions: Int32Array;
  terms: Terms;
  intercepts: Float64Array;
  precision: Precision;
}

export type Decision = LinearDecision | Expansion;

export const isLinear = (decision: Decision): decision is LinearDecision => 'weights' in decision;

const interceptsOf = (boundaries: (Boundary | undefined)[]): Float64Array =>
  Float64Array.from(boundaries, (boundary) => boundary?.intercept ?? 0);

/** `matrix` is needed for boundaries that are sums of its rows. */
export function linearDecision(boundaries: (Boundary | undefined)[], width: number, matrix?: Matrix): LinearDecision {
  checkCells(boundaries.length, width, 'The table of weights');
  const weights = new Float64Array(boundaries.length * width);
  for (const [output, boundary] of boundaries.entries()) {
    if (!boundary) continue;
    const { rows, coefficients } = boundary;
    const line = weights.subarray(output * width, (output + 1) * width);
    if (rows && matrix) for (let i = 0; i < rows.length; i++) addRow(line, coefficients[i], matrix, rows[i]);
    else line.set(coefficients);
  }
  return { weights, intercepts: interceptsOf(boundaries) };
}

/** Sparse where that takes less than half the room. */
function compact(matrix: Matrix): Matrix {
  if (isSparse(matrix)) return matrix;
  let count = 0;
  for (let at = 0; at < matrix.data.length; at++) count += Number(matrix.data[at] !== 0);
  return 3 * count < matrix.data.length ? toSparse(matrix) : matrix;
}

/** Joins boundaries into one function with an output for each, so that each support vector is used once. */
export function decisionOf(
  boundaries: (Boundary | undefined)[],
  set: TrainingSet<Targets>,
  kernel: KernelName,
): Decision {
  if (kernel === 'linear') return linearDecision(boundaries, set.matrix.shape[1], set.matrix);

  const uses = new Float64Array(set.weights.length);
  for (const boundary of boundaries) for (const row of boundary?.rows ?? []) uses[row]++;
  const support = nonZeroPositions(uses);
  const starts = new Int32Array(support.length + 1);
  const next = new Int32Array(uses.length);
  for (let i = 0; i < support.length; i++) {
    next[support[i]] = starts[i];
    starts[i + 1] = starts[i] + uses[support[i]];
  }
  const outputs = new Int32Array(starts[support.length]);
  const coefficients = new Float64Array(outputs.length);
  for (const [output, boundary] of boundaries.entries()) {
    boundary?.rows?.forEach((row, i) => {
      outputs[next[row]] = output;
      coefficients[next[row]++] = boundary.coefficients[i];
    });
  }
  return {
    basis: kernel === 'precomputed' ? undefined : compact(selectMatrixRows(set.matrix, support)),
    positions: pick(set.origin, support),
    terms: { starts, outputs, coefficients },
    intercepts: interceptsOf(boundaries),
    precision: boundaries.every((boundary) => boundary?.single ?? true) ? 'f32' : 'f64',
  };
}

/** A linear model holds a weight for each column in each output. */
export function checkWeightCount(outputs: number, width: number, models = 1): void {
  if (outputs * width * models <= MAX_CELLS) return;
  throw limitError(
    `${models > 1 ? `${models} linear models` : 'A linear model'} of ${counted(outputs, 'score')} on ${width} columns would hold ` +
      `more than the limit of ${MAX_CELLS} weights. Renumber the features without gaps, or use \`multiclass: 'one-vs-rest'\`.`,
  );
}

/** `pairs` are what its outputs tell apart. */
export function linearWeightsOf({ weights, intercepts }: LinearDecision, pairs: [Label, Label][]): LinearWeights[] {
  const lines = nested(weights, weights.length / intercepts.length);
  return pairs.map((classes, pair) => ({ classes, weights: lines[pair], intercept: intercepts[pair] }));
}
