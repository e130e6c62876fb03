import { InputError } from '../../base/errors.ts';
import { deriveSeed } from '../../base/random.ts';
import { addScaled, dot, largest, range, scaled, sum } from '../../base/vectors.ts';
import type { Submatrix } from '../../compute/cholesky.ts';
import { addProduct, factorSmall } from '../../compute/cholesky.ts';
import type { Precision, Reals, Work } from '../../compute/job.ts';
import { job, padded, precisionOf, realsOf } from '../../compute/job.ts';
import type { Workspace } from '../../compute/workspace.ts';
import { selectMatrixRows, transposed } from '../../data/matrix.ts';
import type { Examples } from './examples.ts';
import { sourceOf } from './examples.ts';
import type { Dense, KernelMetric } from './kernel-sum.ts';
import { transformed } from './kernel-sum.ts';
import { bestRidge, fitRidge, RIDGES, ridgeProblem } from './leave-one-out.ts';

// The metric stretches the directions in which the scores change. It is the mean outer product of their gradients, as in
// Radhakrishnan, Beaglehole, Pandit and Belkin (Science, 2024).

/** A kernel, whether its metric mixes the columns or only weighs each, and its ridge. */
export interface KernelForm {
  kernel: KernelMetric['kernel'];
  metric: 'full' | 'diagonal';
  ridge: number;
}

/** A metric before its root is taken: M = RᵀR, or its diagonal, with a trace of 1. */
export interface Learnt extends KernelForm {
  moments: Float64Array;
  /** That of the `RidgeFit`. */
  leverage: number;
}

/** The kernel's width, in mean distances. */
const WIDTHS = { exponential: 2, laplacian: 1 };
const MOST_ROUNDS = 3;
/** Another round must lower the held-out error to this share. */
const PROGRESS = 0.99;
/** How much of M counts off its diagonal, where it is noisier. */
const OFF_DIAGONAL = 0.75;
const GRADIENT_ROWS = 400;
/** More outputs are mixed at random into this many. */
const MOST_OUTPUTS = 8;

function meanDistance({ data, shape: [rows, width] }: Dense, kernel: KernelMetric['kernel']): number {
  let [total, pairs] = [0, 0];
  for (let i = 1; i < rows; i++) {
    for (let j = Math.max(0, i - 8); j < i; j++, pairs++) {
      let distance = 0;
      for (let k = 0; k < width; k++) {
        const difference = data[i * width + k] - data[j * width + k];
        distance += kernel === 'laplacian' ? Math.abs(difference) : difference * difference;
      }
      total += kernel === 'laplacian' ? distance : Math.sqrt(distance);
    }
  }
  if (total < Number.POSITIVE_INFINITY) return total / pairs || 1;
  throw new InputError('The distances between rows overflow. Leave out `scale`.');
}

/** `sample` is some rows in random order. */
export function metricOf({ kernel, moments }: Pick<Learnt, 'kernel' | 'moments'>, sample: Dense): KernelMetric {
  const width = sample.shape[1];
  let factor = moments.map(Math.sqrt);
  if (moments.length > width) {
    const lower = { values: moments.slice(), stride: width };
    factorSmall(lower, width);
    factor = factor.map((_, at) =>
      at % width < Math.floor(at / width) ? 0 : lower.values[(at % width) * width + Math.floor(at / width)],
    );
  }
  const few = selectMatrixRows(sample, range(Math.min(200, sample.shape[0]))) as Dense;
  return {
    kernel,
    factor: scaled(factor, 1 / (WIDTHS[kernel] * meanDistance(transformed(few, { kernel, factor }), kernel))),
  };
}

/** Rows of gradients with respect to the transformed rows `z`. It spoils `gram`. */
function* gradientsOf(
  workspace: Workspace,
  { kernel }: KernelMetric,
  z: Dense,
  gram: Submatrix<Reals>,
  coefficients: Float64Array[],
): Work<Dense> {
  const { heap, threads } = workspace;
  const [[size, width], { stride }] = [z.shape, gram];
  const [rows, scores] = [Math.min(GRADIENT_ROWS, size), Math.min(MOST_OUTPUTS, coefficients.length)];
  const precision = precisionOf(gram.values);
  const Type = realsOf(precision);
  const mixed = new Float64Array(scores * stride);
  for (const [output, alpha] of coefficients.entries()) {
    for (let score = 0; score < scores; score++) {
      const share = coefficients.length === scores ? Number(output === score) : 2 * (deriveSeed(output, score) % 2) - 1;
      addScaled(mixed.subarray(score * stride), share, alpha);
    }
  }
  const out = heap.reserve<Reals>(Type, rows * scores * width);
  const fields = {
    columns: heap.copy<Reals>(Type, transposed(z, stride).data),
    coefficients: heap.copy<Reals>(Type, mixed),
    kernel: gram.values,
    absolute: Number(kernel === 'laplacian'),
    scratch: heap.reserve<Reals>(Type, threads * stride),
  };
  yield job(
    'score_gradients',
    precision,
    { ...fields, width, scores, stride, out },
    rows,
    4 * rows * size * width * (2 + scores),
  );
  return { data: new Float64Array(out), shape: [rows * scores, width] };
}

function* productOf(workspace: Workspace, left: Dense, right: Dense): Work<Dense> {
  const { heap } = workspace;
  const [[rows, width], [columns]] = [left.shape, right.shape];
  const inHeap = ({ data }: Dense): Submatrix => ({ values: heap.copy(Float64Array, data), stride: width });
  const out = { values: heap.zeros(Float64Array, rows * columns), stride: columns };
  yield* addProduct(workspace, { out, left: inHeap(left), right: inHeap(right), rows, columns, width });
  return { data: out.values.slice(), shape: [rows, columns] };
}

/** Σ ggᵀ, where g = Rᵀ·(a row of `gradients`). */
function* momentsOfGradients(
  workspace: Workspace,
  gradients: Dense,
  { factor }: KernelMetric,
  isFull: boolean,
): Work<Float64Array | undefined> {
  const [rows, width] = gradients.shape;
  const byColumn =
    factor.length > width
      ? yield* productOf(workspace, transposed({ data: factor, shape: [width, width] }), gradients)
      : transposed(transformed(gradients, { kernel: 'laplacian', factor }));
  const diagonal = Float64Array.from(range(width), (k) => {
    const line = byColumn.data.subarray(k * rows, (k + 1) * rows);
    return dot(line, line);
  });
  const trace = sum(diagonal);
  if (!(trace > 0 && trace < Number.POSITIVE_INFINITY)) return undefined;
  // The floor keeps M positive definite.
  const onDiagonal = (k: number): number => diagonal[k] / trace + 1e-6 / width;
  if (!isFull) return diagonal.map((_, k) => onDiagonal(k));
  const { data } = yield* productOf(workspace, byColumn, byColumn);
  return data.map((value, at) => (at % (width + 1) === 0 ? onDiagonal(at % width) : (OFF_DIAGONAL * value) / trace));
}

/** Single precision is twice as quick. It will do, unless some row lies very far out, or is so heavy that its ridge is tiny. */
const precisionFor = ({ data }: Dense, weights: Float64Array): Precision =>
  largest(weights) < 30 && data.every((value) => Math.abs(value) < 100) ? 'f32' : 'f64';

/** Learns a metric of that form, and a ridge, from rows in random order. The walk among the ridges starts at `ridge`. */
export function* learnMetric(workspace: Workspace, examples: Examples, form: KernelForm): Work<Learnt> {
  const { kernel, metric: shape } = form;
  const [size, width] = examples.x.shape;
  const stride = padded(size);
  const length = shape === 'full' ? width * width : width;
  let moments: Float64Array = new Float64Array(width).fill(1 / width);
  let best = { moments, step: RIDGES.indexOf(form.ridge), error: Number.POSITIVE_INFINITY, leverage: 1 };
  function* round(count: number): Work<Float64Array | undefined> {
    const metric = metricOf({ kernel, moments }, examples.x);
    const z = transformed(examples.x, metric);
    const precision = precisionFor(z, examples.weights);
    const gram = { values: workspace.heap.reserve<Reals>(realsOf(precision), size * stride), stride };
    yield* sourceOf(workspace, metric, z, z, precision).storeSquare(range(size), gram.values);
    const { step, error, coefficients, leverage } = yield* (count === 0 ? fitRidge : bestRidge)(
      workspace,
      ridgeProblem(gram, examples),
      best.step,
    );
    if (count > 1 && !(error < PROGRESS * best.error)) return undefined;
    best = { moments, step, error, leverage };
    if (count === MOST_ROUNDS) return undefined;
    return yield* momentsOfGradients(
      workspace,
      yield* gradientsOf(workspace, metric, z, gram, coefficients),
      metric,
      shape === 'full',
    );
  }
  for (let count = 0; ; count++) {
    const next = yield* workspace.scoped(round(count));
    if (!next) break;
    moments = next;
  }
  const isPlain = best.moments.length < length;
  return {
    ...form,
    ridge: RIDGES[best.step],
    leverage: best.leverage,
    moments: isPlain ? new Float64Array(length).map((_, at) => Number(at % (width + 1) === 0) / width) : best.moments,
  };
}

/** The mean of what several samples taught. */
export function meanOfLearnt(all: readonly Learnt[]): Learnt {
  const moments = all.reduce(
    (total: Float64Array, each) => addScaled(total, 1 / all.length, each.moments),
    new Float64Array(all[0].moments.length),
  );
  const step = all.reduce((total, { ridge }) => total + RIDGES.indexOf(ridge), 0) / all.length;
  const leverage = all.reduce((total, each) => total + each.leverage, 0) / all.length;
  return { ...all[0], moments, leverage, ridge: RIDGES[Math.round(step)] };
}
