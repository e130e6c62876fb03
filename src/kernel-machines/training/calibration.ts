import { batchesOf, pick, range } from '../../base/vectors.ts';
import { type Reals, realsOf, STRIP, type Work } from '../../compute/job.ts';
import type { Workspace } from '../../compute/workspace.ts';
import { selectMatrixRows } from '../../data/matrix.ts';
import { type Calibration, calibrateOutputs, type OutputScorer } from '../../model/calibration.ts';
import type { TrainingSet } from '../../model/training-set.ts';
import { type Decision, decisionOf } from '../decision.ts';
import { loadBasis, loadEvaluator } from '../evaluator.ts';
import { type Kernel, kernelOf } from '../gram/of-spec.ts';
import type { MachineParameters } from '../parameters.ts';
import type { FilledMachineSpec } from '../spec.ts';
import type { Fits } from './fits.ts';
import type { FitOptions } from './outputs.ts';
import { fitOutputs } from './outputs.ts';
import { allConverged, failureOf } from './summary.ts';

/** From so many outputs for each that a row needs, working out only those beats a matrix product for all. */
const SELECTED_FROM = 12;

/** `values` has a row's kernel value against each training row, a strip apart. */
function sumOutputs(fits: Fits, wanted: readonly number[], values: Reals, outputs: Float64Array): void {
  const { starts, ends, coefficients, intercepts } = fits;
  const rows = fits.rows as Int32Array;
  for (let at = 0; at < wanted.length; at++) {
    const output = wanted[at];
    let score = intercepts[output];
    for (let term = starts[output]; term < ends[output]; term++)
      score += coefficients[term] * values[rows[term] * STRIP];
    outputs[output] = score;
  }
}

/** Scores each row on the outputs that are wanted for it, straight from the fits. */
function* scoreWanted(
  workspace: Workspace,
  fits: Fits,
  set: TrainingSet,
  kernel: Kernel,
  ...[matrix, visit, wanted]: Parameters<OutputScorer>
): Work {
  const used = range(set.weights.length).filter((row) => fits.support?.[row]);
  const precision = fits.single ? 'f32' : 'f64';
  const basis = { basis: selectMatrixRows(set.matrix, used), positions: pick(set.origin, used), precision } as const;
  const sourceFor = loadBasis(workspace, basis, kernel);
  const values = workspace.heap.reserve<Reals>(realsOf(precision), set.weights.length * STRIP);
  const outputs = new Float64Array(fits.stops.length);
  for (const batch of batchesOf(matrix.shape[0], STRIP)) {
    const mark = workspace.heap.mark();
    yield* sourceFor(matrix, batch).store(range(used.length), range(batch.length), values, STRIP, used);
    for (const [column, row] of batch.entries()) {
      sumOutputs(fits, wanted(row), values.subarray(column), outputs);
      visit(row, outputs);
    }
    workspace.heap.release(mark);
  }
}

export function* calibrate(
  workspace: Workspace,
  set: TrainingSet,
  spec: FilledMachineSpec,
  trained: MachineParameters,
  options: FitOptions,
): Work<Calibration> {
  const kernel = kernelOf(spec, options.kernel);
  function* evaluate(decision: Decision, ...[matrix, visit]: Parameters<OutputScorer>): Work {
    yield* loadEvaluator(workspace, decision, kernel)(matrix, visit);
  }
  const scorerOf =
    (decision: Decision): OutputScorer =>
    (...given) =>
      workspace.scoped(evaluate(decision, ...given));

  let converged = true;
  const calibration = yield* calibrateOutputs(
    set,
    trained.decoding,
    options.seed,
    scorerOf(trained.decision),
    function* (part, overall) {
      const onProgress = (fraction: number, gap?: number): void => options.onProgress?.(overall(fraction), gap);
      const [fits] = yield* workspace.scoped(fitOutputs(workspace, part, [spec], { ...options, onProgress }));
      converged &&= allConverged(fits);
      if (failureOf(fits, set.classes)) return scorerOf(trained.decision);
      const isSelective = spec.kernel !== 'linear' && fits.stops.length >= SELECTED_FROM * set.classes.length;
      if (!isSelective) return scorerOf(decisionOf([fits], part, spec.kernel));
      return (...given) => workspace.scoped(scoreWanted(workspace, fits, part, kernel, ...given));
    },
  );
  if (!converged)
    calibration.warnings.push('A fit for the probabilities did not converge, so they may be off. Raise `tol`.');
  return calibration;
}
