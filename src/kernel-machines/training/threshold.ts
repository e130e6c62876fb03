import { InputError } from '../../base/errors.ts';
import { counted } from '../../base/messages.ts';
import { deriveSeed } from '../../base/random.ts';
import { pick, range, scaled, sum } from '../../base/vectors.ts';
import type { Work } from '../../compute/job.ts';
import type { Workspace } from '../../compute/workspace.ts';
import { answerFolds, heldOutRows } from '../../model/held-out.ts';
import type { Targets } from '../../model/targets.ts';
import type { TrainingSet } from '../../model/training-set.ts';
import { splitterOfSet } from '../../model/training-set.ts';
import type { FilledMachineSpec } from '../spec.ts';
import type { FitOptions } from './outputs.ts';
import { tryTogether } from './trials.ts';

const FOLDS = 10;
/** This many held-out scores place a share of 5% to within about one point. */
const ENOUGH_ROWS = 2000;
/** A smaller share needs more of them, so that this many lie below the threshold. */
const ENOUGH_FLAGGED = 50;

export interface Threshold {
  threshold: number;
  warnings: string[];
}

/**
 * The score below which that share of new rows falls. A new row is as likely to take any of the n + 1 places among n
 * held-out ones, so it is below the k-th with a chance of k / (n + 1).
 */
function quantileOfNew(scores: Float64Array, weights: Float64Array, share: number): number {
  const order = range(scores.length).sort((a, b) => scores[a] - scores[b]);
  let room = share * sum(weights) * (1 + 1 / scores.length) - weights[order[0]];
  for (let at = 1; at < order.length; at++) {
    const [below, above] = [scores[order[at - 1]], scores[order[at]]];
    if (room < weights[order[at]]) return below + (Math.max(0, room) / weights[order[at]]) * (above - below);
    room -= weights[order[at]];
  }
  return scores[order[order.length - 1]];
}

/** A detector's threshold, from rows that are held out of its training, since training rows score too well. */
export function* findThreshold(
  workspace: Workspace,
  set: TrainingSet<Targets>,
  spec: FilledMachineSpec,
  contamination: number,
  options: FitOptions,
): Work<Threshold> {
  const rows = set.weights.length;
  const splitter = splitterOfSet(set);
  const count = Math.min(FOLDS, splitter.mostFolds);
  if (count < 2) throw new InputError('A threshold for anomalies needs two rows or more that can be held out apart.');
  const folds = splitter
    .folds(count, deriveSeed(options.seed ?? 0, FOLDS))
    .slice(0, Math.ceil((count * Math.max(ENOUGH_ROWS, ENOUGH_FLAGGED / contamination)) / rows));
  const warnings = new Set<string>();
  const answers = yield* answerFolds(set, folds, function* ({ part, heldOut, overall }) {
    // With the same total weight, its scores are on the whole set's scale.
    part.weights = scaled(part.weights, sum(set.weights) / sum(part.weights));
    const onProgress = (fraction: number, gap?: number): void => options.onProgress?.(overall(fraction), gap);
    const [trial] = yield* tryTogether(workspace, [spec], part, heldOut.matrix, { ...options, onProgress });
    if ('failure' in trial) throw new InputError(trial.failure);
    if (!trial.converged) warnings.add('A fit for the threshold did not converge, so it may be off. Raise `tol`.');
    return Array.from(trial.predictions.scores);
  });
  const scores = answers.flat();
  if (contamination * (scores.length + 1) < 1) {
    const least = Number((1 / (scores.length + 1)).toPrecision(2));
    warnings.add(
      `With ${counted(scores.length, 'held-out row')}, about ${least} of new, normal rows are flagged, which is more than \`contamination\`.`,
    );
  }
  const weights = pick(set.weights, heldOutRows(folds));
  return { threshold: quantileOfNew(Float64Array.from(scores), weights, contamination), warnings: [...warnings] };
}
