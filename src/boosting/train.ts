import type { Work } from '../compute/job.ts';
import { compute } from '../compute/pool.ts';
import { InputError } from '../data/errors.ts';
import type { Matrix } from '../data/types.ts';
import { calibrateDuels, type DuelScorer } from '../model/calibration.ts';
import type { Trial } from '../model/family.ts';
import type { TrainOptions } from '../model/options.ts';
import { calibrated } from '../model/tally.ts';
import type { TrainingSet } from '../model/training-set.ts';
import type { Recipe } from './boost.ts';
import { boostDuels, checkSize, type Ensemble } from './duels.ts';
import { judgeRounds, scoreDuels } from './forest.ts';
import type { BoostingSpec } from './spec.ts';
import { TrainedEnsemble } from './trained-ensemble.ts';

const scorerOf =
  ({ forest }: Ensemble): DuelScorer =>
  (matrix, visit) =>
    scoreDuels(forest, matrix, visit);

export function trainEnsemble(recipe: Recipe, set: TrainingSet, options: TrainOptions): Promise<TrainedEnsemble> {
  const { signed, ...spec } = recipe;
  const report = (stage: string, fraction: number): void => options.onProgress?.({ stage, fraction });
  return compute(options, function* (): Work<TrainedEnsemble> {
    checkSize(set, options.memory);
    const duels = yield* boostDuels(recipe, set, (fraction) => report('training', fraction));
    if ('failure' in duels) throw new InputError(duels.failure);
    report('training', 1);
    const { ensemble, warnings } = duels;
    if (spec.probability) {
      const calibration = yield* calibrateDuels(set, options.seed, scorerOf(ensemble), function* (part, overall) {
        const refit = yield* boostDuels(recipe, part, (fraction) => report('calibrating', overall(fraction)));
        report('calibrating', overall(1));
        return scorerOf('failure' in refit ? ensemble : refit.ensemble);
      });
      ensemble.voting = calibrated(ensemble.voting, calibration.sigmoids, spec.classWeight);
      warnings.push(...calibration.warnings);
    }
    const notices = [...set.notices, ...duels.notices];
    const fit = { objective: null, gap: null, converged: true, supportVectors: null, warnings, notices };
    return new TrainedEnsemble({ spec, classes: set.classes, preparation: set.preparation, fit }, ensemble);
  });
}

/** Specs that differ only in their rounds share the longest one's run. They are judged by their votes. */
export function tryEnsembles(
  specs: Required<BoostingSpec>[],
  set: TrainingSet,
  heldOut: Matrix,
  options: TrainOptions,
): Promise<Trial[]> {
  const longest = specs.reduce((a, b) => (b.rounds > a.rounds ? b : a));
  return compute(options, function* (): Work<Trial[]> {
    checkSize(set, options.memory);
    const duels = yield* boostDuels(longest, set, (fraction) => options.onProgress?.({ stage: 'tuning', fraction }));
    if ('failure' in duels) return specs.map(() => duels);
    const { forest, voting } = duels.ensemble;
    const rounds = specs.map((spec) => spec.rounds);
    return (yield* judgeRounds(forest, voting, heldOut, rounds)).map((verdict) => ({ verdict, converged: true }));
  });
}
