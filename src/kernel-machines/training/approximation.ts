import { deriveSeed, shuffled } from '../../base/random.ts';
import { pick } from '../../base/vectors.ts';
import type { Work } from '../../compute/job.ts';
import type { Workspace } from '../../compute/workspace.ts';
import { answerFolds } from '../../model/held-out.ts';
import type { Approximation } from '../../model/model.ts';
import { splitterOfSet, type TrainingSet } from '../../model/training-set.ts';
import type { FilledMachineSpec } from '../spec.ts';
import type { FitOptions } from './outputs.ts';
import { tryTogether } from './trials.ts';

/** An exact fit on this many rows takes seconds. */
const TRAINING_ROWS = 5000;
const TEST_ROWS = 2500;

/** The exact model of a large problem is out of reach, so both solvers are compared on a sample. */
export function* measureApproximation(
  workspace: Workspace,
  set: TrainingSet,
  spec: FilledMachineSpec,
  options: FitOptions,
): Work<Approximation | undefined> {
  const splitter = splitterOfSet(set);
  if (splitter.mostFolds < 3) return undefined;
  const seed = deriveSeed(options.seed ?? 0, TRAINING_ROWS);
  const sampled = (some: Int32Array, most: number): Int32Array =>
    pick(some, shuffled(some.length, seed).subarray(0, most)).sort();
  const last = splitter.folds(3, seed)[2];
  const split = { train: sampled(last.train, TRAINING_ROWS), test: sampled(last.test, TEST_ROWS) };
  const [found] = yield* answerFolds(set, [split], function* ({ part, heldOut, train, test }) {
    const accuracies: number[] = [];
    for (const solver of [spec.solver, 'auto'] as const) {
      const [trial] = yield* tryTogether(workspace, [{ ...spec, solver }], part, heldOut.matrix, options);
      if (test.length === 0 || 'failure' in trial) return undefined;
      const right = test.filter((row, at) => trial.predictions.predicted[at] === set.classIndex[row]);
      accuracies.push(right.length / test.length);
    }
    return { trainingRows: train.length, testRows: test.length, accuracy: accuracies[0], exactAccuracy: accuracies[1] };
  });
  return found;
}
