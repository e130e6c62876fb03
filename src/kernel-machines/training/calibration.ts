import type { Work } from '../../compute/job.ts';
import type { Workspace } from '../../compute/workspace.ts';
import { type Calibration, calibrateOutputs, type OutputScorer } from '../../model/calibration.ts';
import type { TrainingSet } from '../../model/training-set.ts';
import { type Decision, decisionOf } from '../decision.ts';
import { loadEvaluator } from '../evaluator.ts';
import { kernelOf } from '../gram/of-spec.ts';
import type { MachineParameters } from '../parameters.ts';
import type { FilledMachineSpec } from '../spec.ts';
import type { FitOptions } from './outputs.ts';
import { fitOutputs } from './outputs.ts';
import { allConverged, boundariesOf, failureOf } from './summary.ts';

export function* calibrate(
  workspace: Workspace,
  set: TrainingSet,
  spec: FilledMachineSpec,
  trained: MachineParameters,
  options: FitOptions,
): Work<Calibration> {
  function* evaluate(decision: Decision, ...[matrix, visit]: Parameters<OutputScorer>): Work {
    yield* loadEvaluator(workspace, decision, kernelOf(spec, options.kernel))(matrix, visit);
  }
  const scorerOf =
    (decision: Decision): OutputScorer =>
    (matrix, visit) =>
      workspace.scoped(evaluate(decision, matrix, visit));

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
      return scorerOf(
        failureOf(fits, set.classes) ? trained.decision : decisionOf(boundariesOf(fits), part, spec.kernel),
      );
    },
  );
  if (!converged)
    calibration.warnings.push('A fit for the probabilities did not converge, so they may be off. Raise `tol`.');
  return calibration;
}
