import { range, sum } from '../../base/vectors.ts';
import { bytesToTrainOn, computeTraining } from '../../compute/training.ts';
import type { Split } from '../../data/splits/splitter.ts';
import type { Matrix } from '../../data/types.ts';
import { checkWeightCount, type LinearDecision } from '../../kernel-machines/decision.ts';
import { type LaneProblems, solveInLanes } from '../../kernel-machines/solver/linear-lanes.ts';
import { heldOutRows } from '../../model/held-out.ts';
import type { TrainOptions } from '../../model/options.ts';
import type { OnShare } from './member-trainer.ts';

/** Yes-or-no questions about rows of n-grams: one for each class, or for each tag. */
export interface Questions {
  matrix: Matrix;
  weights: Float64Array;
  count: number;
  isYes(question: number, row: number): boolean;
}

/** What a squared shortfall of the margin costs, for a row of the usual weight. */
const COST = 1;

export interface Answers {
  /** The outputs of the splits' test rows, row after row. */
  heldOut: Float64Array;
  /** The fit to all the rows. */
  decision: LinearDecision;
  converged: boolean;
}

/** Fits a linear SVM with the squared hinge loss to each question, on each split and on all the rows. They all run side by side. */
export async function fitQuestions(
  { matrix, weights, count, isYes }: Questions,
  splits: readonly Split[],
  options: TrainOptions,
  onShare: OnShare,
): Promise<Answers> {
  const [[rows, width], unit] = [matrix.shape, (COST * weights.length) / sum(weights)];
  checkWeightCount(count, width);
  const [all, firsts] = [range(rows), splits.map((_, at) => heldOutRows(splits.slice(0, at)).length)];
  const heldOut = new Float64Array(heldOutRows(splits).length * count);
  const decision = { weights: new Float64Array(count * width), intercepts: new Float64Array(count) };
  const problems: LaneProblems = {
    count: (splits.length + 1) * count,
    costsOf(problem, costs) {
      const own = splits[Math.floor(problem / count)]?.train ?? all;
      for (let at = 0; at < own.length; at++)
        costs[own[at]] = (isYes(problem % count, own[at]) ? unit : -unit) * weights[own[at]];
    },
    receive(problem, scores, found) {
      const [split, question] = [Math.floor(problem / count), problem % count];
      splits[split]?.test.forEach((row, at) => {
        heldOut[(firsts[split] + at) * count + question] = scores[row];
      });
      if (split < splits.length) return;
      decision.weights.set(found.subarray(0, width), question * width);
      decision.intercepts[question] = found[width];
    },
  };
  const converged = await computeTraining(
    options,
    (workspace) => solveInLanes(workspace, matrix, problems, { seed: 1 + ((options.seed ?? 0) >>> 1), onShare }),
    bytesToTrainOn(matrix, options, true),
  );
  return { heldOut, decision, converged };
}
