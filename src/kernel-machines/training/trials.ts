import type { Work } from '../../compute/job.ts';
import type { Workspace } from '../../compute/workspace.ts';
import type { Matrix } from '../../data/types.ts';
import { Decoder } from '../../model/decoders/decoder.ts';
import type { Trial } from '../../model/family.ts';
import type { Targets } from '../../model/targets.ts';
import { classesOf } from '../../model/targets.ts';
import type { TrainingSet } from '../../model/training-set.ts';
import { decisionOf } from '../decision.ts';
import { loadEvaluator } from '../evaluator.ts';
import { kernelOf } from '../gram/of-spec.ts';
import type { FilledMachineSpec } from '../spec.ts';
import { Fits } from './fits.ts';
import type { FitOptions } from './outputs.ts';
import { fitOutputs } from './outputs.ts';
import { allConverged, failureOf } from './summary.ts';

/** How many outputs share one pass over the held-out rows' kernel values. */
const OUTPUTS_PER_PASS = 128;

/**
 * Trains with each of some specs that differ only in their penalties, and predicts held-out rows with each.
 * Classes go by the votes: calibrating each would cost five more fits.
 */
export function* tryTogether(
  workspace: Workspace,
  specs: FilledMachineSpec[],
  set: TrainingSet<Targets>,
  heldOut: Matrix,
  options: FitOptions,
): Work<Trial[]> {
  const [spec] = specs;
  const all = yield* workspace.scoped(fitOutputs(workspace, set, specs, options));
  const count = all[0].stops.length;

  function* predict(some: Fits[]): Work<Trial[]> {
    const failures = some.map((fits) => failureOf(fits, classesOf(set)));
    const boundaries = some.map((fits, index) => (failures[index] ? new Fits(fits.decoding) : fits));
    const decoders = some.map(({ decoding }) => new Decoder(decoding, heldOut.shape[0]));
    const evaluate = loadEvaluator(workspace, decisionOf(boundaries, set, spec.kernel), kernelOf(spec, options.kernel));
    yield* evaluate(heldOut, (row, outputs) => {
      for (let index = 0; index < decoders.length; index++) decoders[index].add(row, outputs, index * count);
    });
    return failures.map((failure, index) =>
      failure ? { failure } : { predictions: decoders[index].predictions, converged: allConverged(some[index]) },
    );
  }

  const trials: Trial[] = [];
  while (all.length > 0)
    trials.push(...(yield* workspace.scoped(predict(all.splice(0, Math.ceil(OUTPUTS_PER_PASS / count))))));
  return trials;
}
