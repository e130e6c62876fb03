import { deriveSeed, shuffled } from '../../base/random.ts';
import type { Work } from '../../compute/job.ts';
import type { Workspace } from '../../compute/workspace.ts';
import { selectMatrixRows } from '../../data/matrix.ts';
import type { Approximation } from '../../model/model.ts';
import { selectTrainingRows, type TrainingSet } from '../../model/training-set.ts';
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
  const order = shuffled(set.weights.length, deriveSeed(options.seed ?? 0, TRAINING_ROWS));
  const testRows = Math.min(TEST_ROWS, Math.floor(order.length / 3));
  const test = order.slice(0, testRows).sort();
  const sample = selectTrainingRows(set, order.slice(testRows, testRows + TRAINING_ROWS).sort());
  const heldOut = selectMatrixRows(set.matrix, test);
  const accuracies: number[] = [];
  for (const solver of [spec.solver, 'auto'] as const) {
    const [trial] = yield* tryTogether(workspace, [{ ...spec, solver }], sample, heldOut, options);
    if (testRows === 0 || 'failure' in trial) return undefined;
    accuracies.push(
      test.filter((row, at) => trial.predictions.predicted[at] === set.classIndex[row]).length / testRows,
    );
  }
  return { trainingRows: sample.weights.length, testRows, accuracy: accuracies[0], exactAccuracy: accuracies[1] };
}
