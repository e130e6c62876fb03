import { limitError } from '../base/errors.ts';
import { checkCells, MAX_CELLS } from '../base/limits.ts';
import { counted } from '../base/messages.ts';
import { concatenatedNumbers, nonZeroPositions, pick } from '../base/vectors.ts';
import type { Precision } from '../compute/job.ts';
import { addRow, isSparse, selectMatrixRows, toSparse } from '../data/matrix.ts';
import type { Label, Matrix } from '../data/types.ts';
import type { LinearWeights } from '../model/model.ts';
import { nested } from '../model/predictions.ts';
import type { Targets } from '../model/targets.ts';
import type { TrainingSet } from '../model/training-set.ts';
import type { Terms } from './gram/source.ts';
import type { KernelName } from './spec.ts';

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

/** Output o has the coefficients from `starts[o]` up to `ends[o]`: of the training `rows`, or without those, of the columns. */
export interface Boundaries {
  starts: Int32Array;
  ends: Int32Array;
  rows: Int32Array | undefined;
  coefficients: Float64Array;
  intercepts: Float64Array;
  /** Whether single precision was enough to train them, and so to predict with them. */
  single: boolean;
}

const interceptsOf = (all: readonly Boundaries[]): Float64Array =>
  concatenatedNumbers(all.map(({ intercepts }) => intercepts));

/** `matrix` is needed for boundaries that are sums of its rows. */
export function linearDecision(all: readonly Boundaries[], width: number, matrix?: Matrix): LinearDecision {
  const intercepts = interceptsOf(all);
  checkCells(intercepts.length, width, 'The table of weights');
  const weights = new Float64Array(intercepts.length * width);
  let output = 0;
  for (const { starts, ends, rows, coefficients } of all) {
    for (let own = 0; own < starts.length; own++, output++) {
      const line = weights.subarray(output * width, (output + 1) * width);
      if (!rows || !matrix) line.set(coefficients.subarray(starts[own], ends[own]));
      else for (let term = starts[own]; term < ends[own]; term++) addRow(line, coefficients[term], matrix, rows[term]);
    }
  }
  return { weights, intercepts };
}

/** With its support vectors sparse, where that takes less than half the room. */
export function compacted(decision: Decision): Decision {
  if (isLinear(decision) || !decision.basis || isSparse(decision.basis)) return decision;
  const { data } = decision.basis;
  let count = 0;
  for (let at = 0; at < data.length; at++) count += Number(data[at] !== 0);
  return 3 * count < data.length ? { ...decision, basis: toSparse(decision.basis) } : decision;
}

/** Calls `visit` with each output's terms, and its place among those of all. */
function eachOutput(
  all: readonly Boundaries[],
  visit: (output: number, rows: Int32Array, coefficients: Float64Array, start: number, end: number) => void,
): void {
  let output = 0;
  for (const { starts, ends, rows, coefficients } of all)
    for (let own = 0; own < starts.length; own++, output++)
      if (rows) visit(output, rows, coefficients, starts[own], ends[own]);
}

/** Joins boundaries into one function with an output for each, so that each support vector is used once. */
export function decisionOf(all: readonly Boundaries[], set: TrainingSet<Targets>, kernel: KernelName): Decision {
  if (kernel === 'linear') return linearDecision(all, set.matrix.shape[1], set.matrix);

  const uses = new Float64Array(set.weights.length);
  eachOutput(all, (_, rows, __, start, end) => {
    for (let term = start; term < end; term++) uses[rows[term]]++;
  });
  const support = nonZeroPositions(uses);
  const starts = new Int32Array(support.length + 1);
  const next = new Int32Array(uses.length);
  for (let i = 0; i < support.length; i++) {
    next[support[i]] = starts[i];
    starts[i + 1] = starts[i] + uses[support[i]];
  }
  const outputs = new Int32Array(starts[support.length]);
  const coefficients = new Float64Array(outputs.length);
  eachOutput(all, (output, rows, values, start, end) => {
    for (let term = start; term < end; term++) {
      const place = next[rows[term]]++;
      outputs[place] = output;
      coefficients[place] = values[term];
    }
  });
  return {
    basis: kernel === 'precomputed' ? undefined : selectMatrixRows(set.matrix, support),
    positions: pick(set.origin, support),
    terms: { starts, outputs, coefficients },
    intercepts: interceptsOf(all),
    precision: all.every(({ single }) => single) ? 'f32' : 'f64',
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
