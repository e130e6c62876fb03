import { concatenatedNumbers } from '../../base/vectors.ts';
import type { Work } from '../../compute/job.ts';
import { bytesToTrainOn, computeTraining } from '../../compute/training.ts';
import type { Workspace } from '../../compute/workspace.ts';
import { FEWEST_ROWS } from '../../data/five-rows/owners.ts';
import { isSparse } from '../../data/matrix.ts';
import type { LinearDecision } from '../../kernel-machines/decision.ts';
import { linearDecision } from '../../kernel-machines/decision.ts';
import { fill } from '../../kernel-machines/defaults.ts';
import { LINEAR_KERNEL, loadEvaluator } from '../../kernel-machines/evaluator.ts';
import type { MachineSpec } from '../../kernel-machines/spec.ts';
import { fitOutputs } from '../../kernel-machines/training/outputs.ts';
import { allConverged } from '../../kernel-machines/training/summary.ts';
import type { Fold } from '../../model/held-out.ts';
import { answerFolds } from '../../model/held-out.ts';
import type { Labelled } from '../../model/targets.ts';
import type { TrainingSet } from '../../model/training-set.ts';
import { outputsOf } from '../members/member.ts';
import { packedByDefault } from '../small/weight-table.ts';
import type { Lesson, MemberTrainer, OnShare } from './member-trainer.ts';
import { type Answers, fitQuestions } from './words.ts';

/** Sets to 0 the weights of the columns that only one row has, since they would show its values. N-grams are hashed, and stay. */
function withoutLoners(decision: LinearDecision, set: TrainingSet<Labelled>): LinearDecision {
  const [{ matrix, preparation }, { counts, total }] = [set, set.owners()];
  if (!isSparse(matrix) || preparation.encodings.length > 0 || total < FEWEST_ROWS) return decision;
  const holders = new Float64Array(matrix.shape[1]);
  for (let row = 0; row < counts.length; row++)
    for (let at = matrix.indptr[row]; at < matrix.indptr[row + 1]; at++) holders[matrix.indices[at]] += counts[row];
  return {
    ...decision,
    weights: decision.weights.map((weight, at) => (holders[at % holders.length] > 1 ? weight : 0)),
  };
}

export const NOT_CONVERGED = "The linear fit did not converge. Give `model: 'svm'` to choose its settings.";

/** For classes, on rows that have n-grams. With `isPacked`, its weights are as small as they can be without harm. */
export function wordsTrainer({ set, outputs: count, options }: Lesson, isPacked: boolean): MemberTrainer {
  const { matrix, weights, classIndex } = set as TrainingSet;
  const isYes = (question: number, row: number): boolean => classIndex[row] === (count > 1 ? question : 1);
  const questions = { matrix, weights, count, isYes };
  let answers: Answers | undefined;
  return {
    styles: 1,
    givesLogits: false,
    async tryOn(splits, _, onShare) {
      answers = await fitQuestions(questions, splits, options, onShare);
      return [answers.heldOut];
    },
    async finish(_, onShare) {
      const { decision, converged } = answers ?? (await fitQuestions(questions, [], options, onShare));
      const parameters = isPacked ? packedByDefault(decision, set.preparation) : decision;
      return { fitted: { kind: 'linear', parameters }, warnings: converged ? [] : [NOT_CONVERGED] };
    },
  };
}

/** An SVM of each class against the rest, or for a regression ODM. */
export function linearTrainer({ set: all, seed, options }: Lesson): MemberTrainer {
  const given: MachineSpec =
    all.task === 'regression'
      ? { model: 'odm', kernel: 'linear' }
      : { model: 'svm', kernel: 'linear', multiclass: 'one-vs-rest' };
  const run = <Result>(work: (workspace: Workspace) => Work<Result>): Promise<Result> =>
    computeTraining(options, work, bytesToTrainOn(all.matrix, options, true));

  function* fitRows(
    workspace: Workspace,
    set: TrainingSet<Labelled>,
    onProgress: OnShare,
  ): Work<{ decision: LinearDecision; converged: boolean }> {
    const [fits] = yield* workspace.scoped(fitOutputs(workspace, set, [fill(given, set)], { seed, onProgress }));
    const decision = linearDecision([fits], set.matrix.shape[1], set.matrix);
    return { decision, converged: allConverged(fits) };
  }

  return {
    styles: 1,
    givesLogits: false,
    tryOn: (splits, _, onShare) =>
      run((workspace) => {
        function* answer({ part, heldOut, overall }: Fold<Labelled>): Work<Float64Array> {
          const { decision } = yield* fitRows(workspace, part, (share) => onShare(overall(share)));
          const evaluate = loadEvaluator(workspace, decision, LINEAR_KERNEL);
          return yield* outputsOf(evaluate, heldOut.matrix, decision.intercepts.length);
        }
        return answerFolds(all, splits, (fold) => workspace.scoped(answer(fold)));
      }).then((answers) => [concatenatedNumbers(answers)]),
    async finish(_, onShare) {
      const { decision, converged } = await run((workspace) => fitRows(workspace, all, onShare));
      const warnings = converged ? [] : [NOT_CONVERGED];
      return { fitted: { kind: 'linear', parameters: withoutLoners(decision, all) }, warnings };
    },
  };
}
