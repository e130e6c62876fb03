import { shuffled } from '../base/random.ts';
import { dot, pick, range } from '../base/vectors.ts';
import { cholesky, solveLower, solveUpper } from '../compute/cholesky.ts';
import type { Work } from '../compute/job.ts';
import type { Workspace } from '../compute/workspace.ts';
import { selectMatrixRows } from '../data/matrix.ts';
import type { Matrix } from '../data/types.ts';
import type { Expansion } from './decision.ts';
import { loadEvaluator } from './evaluator.ts';
import { landmarkFeatures } from './gram/landmarks.ts';
import type { Kernel } from './gram/of-spec.ts';
import { LinearRows } from './solver/linear-rows.ts';

/** Scores are matched at no more than this many support vectors for each one that is kept. */
const FITTED_PER_KEPT = 40;
/** Keeps the least-squares problem well posed where the kept points are nearly dependent. */
const RIDGE = 1e-6;

/** A random sample in which a support vector's chance grows with its coefficients (Efraimidis and Spirakis). */
function sampleBySize({ terms }: Expansion, order: Int32Array, count: number): Int32Array {
  const keys = new Float64Array(order.length);
  for (const [rank, i] of order.entries()) {
    const own = terms.coefficients.subarray(terms.starts[i], terms.starts[i + 1]);
    keys[i] = -Math.log((rank + 0.5) / order.length) / Math.sqrt(dot(own, own));
  }
  return range(order.length)
    .sort((i, j) => keys[i] - keys[j])
    .slice(0, count)
    .sort();
}

/**
 * An expansion on `count` of the support vectors, whose scores match the given one's in least squares.
 * `weightNorms` are its outputs' ‖w‖, without the intercepts.
 */
export function* compressExpansion(
  workspace: Workspace,
  given: Expansion,
  kernel: Kernel,
  count: number,
  seed: number,
): Work<{ expansion: Expansion; weightNorms: number[] }> {
  const basis = given.basis as Matrix;
  const outputs = given.intercepts.length;
  const kept = sampleBySize(given, shuffled(basis.shape[0], seed), count);
  const fitted = shuffled(basis.shape[0], seed + 1)
    .slice(0, FITTED_PER_KEPT * count)
    .sort();
  const targets = Array.from(given.intercepts, () => new Float64Array(fitted.length));
  const mark = workspace.heap.mark();
  yield* loadEvaluator(
    workspace,
    given,
    kernel,
  )(selectMatrixRows(basis, fitted), (row, scores) => {
    for (let output = 0; output < outputs; output++) targets[output][row] = scores[output] - given.intercepts[output];
  });
  workspace.heap.release(mark);

  const { store, coefficientsOf } = yield* landmarkFeatures(workspace, kernel, basis, kept, fitted);
  const features = new LinearRows(workspace.heap, store, 1);
  const { width } = features;
  const normal = { values: workspace.heap.zeros(Float64Array, width * width), stride: width };
  yield* features.addScatter(workspace, new Float64Array(fitted.length).fill(1), normal);
  const ridge = RIDGE * (1 + normal.values[0] / fitted.length);
  for (let k = 0; k < width; k++) normal.values[k * width + k] += ridge;
  if (!(yield* cholesky(workspace, normal, width)))
    throw new Error('The least-squares matrix is not positive definite.');

  const coefficients = new Float64Array(count * outputs);
  const intercepts = given.intercepts.slice();
  const weightNorms: number[] = [];
  for (const [output, target] of targets.entries()) {
    const w = solveUpper(normal, solveLower(normal, yield* features.addTo(new Float64Array(width), target)));
    for (const [i, coefficient] of coefficientsOf(w).entries()) coefficients[i * outputs + output] = coefficient;
    intercepts[output] += w[width - 1];
    weightNorms.push(Math.sqrt(dot(w.subarray(0, count), w)));
  }
  const terms = {
    starts: range(count + 1).map((i) => i * outputs),
    outputs: range(count * outputs).map((term) => term % outputs),
    coefficients,
  };
  const positions = pick(given.positions, kept);
  // Coefficients of nearly dependent points are large and cancel, which single precision would not bear.
  return {
    expansion: { basis: selectMatrixRows(basis, kept), positions, terms, intercepts, precision: 'f64' },
    weightNorms,
  };
}
