import { addScaled, batchesOf, placeAmong, range } from '../../base/vectors.ts';
import type { Workspace } from '../../compute/workspace.ts';
import { selectMatrixRows, toDense, toSparse } from '../../data/matrix.ts';
import type { DenseMatrix, Matrix } from '../../data/types.ts';
import type { Expansion } from '../decision.ts';
import type { Evaluator } from '../evaluator.ts';
import { loadEvaluator, visitorOf } from '../evaluator.ts';
import type { BuiltInKernel } from '../gram/built-in.ts';

export type Dense = DenseMatrix<Float64Array>;

/** k(a, b) = exp(−‖R(a − b)‖), in the kernel's norm. */
export interface KernelMetric {
  kernel: 'exponential' | 'laplacian';
  /** The metric factor R, row after row; or only its diagonal. */
  factor: Float64Array;
}

/** One kernel's part of the outputs: for each landmark, a coefficient for each output. */
export interface KernelTerm extends KernelMetric {
  coefficients: Float64Array;
}

/** The outputs are the intercepts plus the kernels' sums over the landmarks. */
export interface KernelSum {
  /** Ascending: the columns of a matrix that it reads. All, if absent. */
  features?: Int32Array;
  landmarks: Dense;
  kernels: KernelTerm[];
  intercepts: Float64Array;
}

export const kernelOfMetric = ({ kernel }: KernelMetric): BuiltInKernel => ({
  kind: kernel,
  gamma: 1,
  degree: 0,
  coef0: 0,
  offset: 0,
});

/** R·x for each row. A full R is upper triangular. */
export function transformed({ data, shape }: Dense, { factor }: KernelMetric): Dense {
  const width = shape[1];
  const out = new Float64Array(data.length);
  if (factor.length === width) {
    for (let from = 0; from < data.length; from += width)
      for (let k = 0; k < width; k++) out[from + k] = factor[k] * data[from + k];
    return { data: out, shape };
  }
  // Four rows go at once, so that an addition need not wait for the one before it. The last row may be repeated.
  const last = data.length - width;
  for (let a = 0; a <= last; a += 4 * width) {
    const [b, c, d] = [Math.min(a + width, last), Math.min(a + 2 * width, last), Math.min(a + 3 * width, last)];
    for (let k = 0; k < width; k++) {
      let ofA = 0;
      let ofB = 0;
      let ofC = 0;
      let ofD = 0;
      for (let j = k; j < width; j++) {
        const entry = factor[k * width + j];
        ofA += entry * data[a + j];
        ofB += entry * data[b + j];
        ofC += entry * data[c + j];
        ofD += entry * data[d + j];
      }
      out[a + k] = ofA;
      out[b + k] = ofB;
      out[c + k] = ofC;
      out[d + k] = ofD;
    }
  }
  return { data: out, shape };
}

/** One kernel as a kernel machine on transformed rows. */
export function expansionOf({ landmarks, intercepts }: KernelSum, term: KernelTerm): Expansion {
  const [count, outputs] = [landmarks.shape[0], intercepts.length];
  const terms = {
    starts: range(count + 1).map((landmark) => landmark * outputs),
    outputs: range(count * outputs).map((at) => at % outputs),
    coefficients: term.coefficients,
  };
  return {
    basis: transformed(landmarks, term),
    positions: range(count),
    terms,
    intercepts: new Float64Array(outputs),
    precision: 'f64',
  };
}

/** Some ascending columns of a matrix, or all. */
export function denseColumns(matrix: Matrix, features?: Int32Array): Dense {
  if (!features) return toDense(matrix);
  const [{ data, indices, indptr, shape }, width] = [toSparse(matrix), features.length];
  const out = new Float64Array(shape[0] * width);
  for (let row = 0; row < shape[0]; row++) {
    for (let at = indptr[row]; at < indptr[row + 1]; at++) {
      const place = placeAmong(features, indices[at]);
      if (place >= 0) out[row * width + place] = data[at];
    }
  }
  return { data: out, shape: [shape[0], width] };
}

const BATCH_ROWS = 2048;

export function loadKernelSum(workspace: Workspace, decision: KernelSum): Evaluator {
  const { kernels, intercepts } = decision;
  const evaluators = kernels.map((term) => loadEvaluator(workspace, expansionOf(decision, term), kernelOfMetric(term)));
  return function* (matrix, receiver) {
    const visit = visitorOf(receiver);
    const [[rows], outputs] = [matrix.shape, intercepts.length];
    for (const batch of batchesOf(rows, BATCH_ROWS)) {
      const x = denseColumns(selectMatrixRows(matrix, batch), decision.features);
      const sums = new Float64Array(batch.length * outputs);
      for (const [at, evaluate] of evaluators.entries()) {
        yield* evaluate(transformed(x, kernels[at]), (row, own) => {
          for (let output = 0; output < outputs; output++) sums[row * outputs + output] += own[output];
        });
      }
      for (const [at, row] of batch.entries())
        visit(row, addScaled(sums.subarray(at * outputs, (at + 1) * outputs), 1, intercepts));
    }
  };
}
