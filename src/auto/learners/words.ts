import { range, sum } from '../../base/vectors.ts';
import { bytesToTrainOn, computeTraining } from '../../compute/training.ts';
import type { Split } from '../../data/splits/splitter.ts';
import type { Matrix } from '../../data/types.ts';
import { checkWeightCount, type LinearDecision } from '../../kernel-machines/decision.ts';
import { type LaneProblems, solveInLanes } from '../../kernel-machines/solver/linear-lanes.ts';
import { heldOutRows } from '../../model/held-out.ts';
import type { TrainOptions } from '../../model/options.ts';
import type { OnShare } from './learner.ts';

/** Yes-or-no questions about rows of n-grams: one for each class, or for each tag. */
export interface Questions {
  matrix: Matrix;
  weights: Float64Array;
  count: number;
  isYes(question: number, row: number): boolean;
}

/** What a squared shortfall of the margin costs, for a row of the usual weight. */
const COST = 1;

/** Fits a linear SVM with the squared hinge loss to each question, on each list of rows. All of them run side by side. */
function fitAll(
  { matrix, weights, count, isYes }: Questions,
  lists: readonly Int32Array[],
  receive: (list: number, question: number, scores: Float32Array, weights: Float32Array) => void,
  options: TrainOptions,
  onShare: OnShare,
): Promise<boolean> {
  const unit = (COST * weights.length) / sum(weights);
  const problems: LaneProblems = {
    count: lists.length * count,
    costsOf(problem, costs) {
      for (const row of lists[Math.floor(problem / count)])
        costs[row] = (isYes(problem % count, row) ? unit : -unit) * weights[row];
    },
    receive: (problem, ...found) => receive(Math.floor(problem / count), problem % count, ...found),
  };
  return computeTraining(
    options,
    (workspace) => solveInLanes(workspace, matrix, problems, { seed: 1 + ((options.seed ?? 0) >>> 1), onShare }),
    bytesToTrainOn(matrix, options, true),
  );
}

/** The outputs of the splits' test rows, row after row. */
export async function heldOutAnswers(
  questions: Questions,
  splits: readonly Split[],
  options: TrainOptions,
  onShare: OnShare,
): Promise<Float64Array> {
  const outputs = new Float64Array(heldOutRows(splits).length * questions.count);
  const firsts = splits.map((_, at) => heldOutRows(splits.slice(0, at)).length);
  const gather = (split: number, question: number, scores: Float32Array): void => {
    for (const [at, row] of splits[split].test.entries())
      outputs[(firsts[split] + at) * questions.count + question] = scores[row];
  };
  await fitAll(
    questions,
    splits.map(({ train }) => train),
    gather,
    options,
    onShare,
  );
  return outputs;
}

export async function fitQuestions(
  questions: Questions,
  options: TrainOptions,
  onShare: OnShare,
): Promise<{ decision: LinearDecision; converged: boolean }> {
  const [[rows, width], { count }] = [questions.matrix.shape, questions];
  checkWeightCount(count, width);
  const decision = { weights: new Float64Array(count * width), intercepts: new Float64Array(count) };
  const keep = (_: number, question: number, __: Float32Array, weights: Float32Array): void => {
    decision.weights.set(weights.subarray(0, width), question * width);
    decision.intercepts[question] = weights[width];
  };
  return { decision, converged: await fitAll(questions, [range(rows)], keep, options, onShare) };
}
