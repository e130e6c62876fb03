import { InputError } from '../base/errors.ts';
import type { Work } from '../compute/job.ts';
import { compute, PREDICTING_BYTES } from '../compute/pool.ts';
import { computeTraining } from '../compute/training.ts';
import type { Workspace } from '../compute/workspace.ts';
import type { Matrix } from '../data/types.ts';
import { calibrateOutputs, type OutputScorer } from '../model/calibration.ts';
import { calibrated } from '../model/decoders/decoder.ts';
import type { Trial } from '../model/family.ts';
import type { TrainOptions } from '../model/options.ts';
import type { TrainingSet } from '../model/training-set.ts';

import { boostOutputs, checkSize } from './ensemble.ts';
import { type Ensemble, predictByRound, scoreOutputs } from './forest.ts';
import type { FilledBoostingSpec } from './spec.ts';
import { TrainedEnsemble } from './trained-ensemble.ts';

/** MDBoost alone needs the solvers. */
const computeFor = <Result>(
  { D }: FilledBoostingSpec,
  options: TrainOptions,
  work: (workspace: Workspace) => Work<Result>,
): Promise<Result> => (D === undefined ? compute(options, work) : computeTraining(options, work, PREDICTING_BYTES));

const scorerOf =
  ({ forest }: Ensemble): OutputScorer =>
  (matrix, visit) =>
    scoreOutputs(forest, matrix, visit);

export function trainEnsemble(
  spec: FilledBoostingSpec,
  set: TrainingSet,
  options: TrainOptions,
): Promise<TrainedEnsemble> {
  const report = (stage: string, fraction: number): void => options.onProgress?.({ stage, fraction });
  return computeFor(spec, options, function* (workspace): Work<TrainedEnsemble> {
    checkSize(set, options.memory);
    const boosted = yield* boostOutputs(workspace, spec, set, (fraction) => report('training', fraction));
    if ('failure' in boosted) throw new InputError(boosted.failure);
    report('training', 1);
    const { ensemble, converged, warnings } = boosted;
    if (spec.probability) {
      const calibration = yield* calibrateOutputs(
        set,
        ensemble.decoding,
        options.seed,
        scorerOf(ensemble),
        function* (part, overall) {
          const refit = yield* boostOutputs(workspace, spec, part, (fraction) =>
            report('calibrating', overall(fraction)),
          );
          report('calibrating', overall(1));
          return scorerOf('failure' in refit ? ensemble : refit.ensemble);
        },
      );
      ensemble.decoding = calibrated(ensemble.decoding, calibration.sigmoids, spec.classWeight);
      warnings.push(...calibration.warnings);
    }
    const notices = [...set.notices, ...boosted.notices];
    const fit = { objective: null, gap: null, converged, supportVectors: null, warnings, notices };
    return new TrainedEnsemble({ spec, classes: set.classes, preparation: set.preparation, fit }, ensemble);
  });
}

/** Specs that differ only in their rounds share the longest one's run. Classes go by the votes. */
export function tryEnsembles(
  specs: FilledBoostingSpec[],
  set: TrainingSet,
  heldOut: Matrix,
  options: TrainOptions,
): Promise<Trial[]> {
  const longest = specs.reduce((a, b) => (b.rounds > a.rounds ? b : a));
  return computeFor(longest, options, function* (workspace): Work<Trial[]> {
    checkSize(set, options.memory);
    const boosted = yield* boostOutputs(workspace, longest, set, (fraction) =>
      options.onProgress?.({ stage: 'tuning', fraction }),
    );
    if ('failure' in boosted) return specs.map(() => boosted);
    const { forest, decoding } = boosted.ensemble;
    const rounds = specs.map((spec) => spec.rounds);
    return (yield* predictByRound(forest, decoding, heldOut, rounds)).map((predictions) => ({
      predictions,
      converged: boosted.converged,
    }));
  });
}
