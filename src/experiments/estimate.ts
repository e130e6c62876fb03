import { choose, classCounts, meanOverFolds, type Rule } from './cross-validation.ts';
import type { FoldScore, Measured, TaskData } from './fold-task.ts';
import type { Metric } from './metrics.ts';
import { meanOf } from './statistics.ts';

/** With more folds than this, neighbouring ones are taken together. */
const BLOCKS = 5;

/** Pearson's χ² against equal shares lies within two deviations of its mean. */
function mayBeEven(counts: readonly number[]): boolean {
  const expected = meanOf(counts);
  const freedom = counts.length - 1;
  return (
    counts.reduce((total, count) => total + (count - expected) ** 2 / expected, 0) <
    freedom + 2 * Math.sqrt(2 * freedom)
  );
}

/**
 * What the winner of a search will score on new rows, from each candidate's scores by fold, with no further training.
 * The choice is made again on a few folds, and its winner is scored on the others, as in the bootstrap bias correction
 * of Tsamardinos, Greasidou and Borboudakis (2018). It takes under half of the folds, since one fold's model was
 * trained on the others, so the more folds choose, the more they know of those that score.
 */
export function unseenEstimate(byFold: readonly FoldScore[][], rule: Rule, metric: Metric, whole: TaskData): number {
  const trained = byFold.filter((scores) => scores.every((score) => !('failure' in score)));
  if (trained.length === 1) return (meanOverFolds(trained[0]) as Measured).value;
  const blocks = Math.min(BLOCKS, trained[0].length);
  const unseen: Measured[] = [];
  for (let size = 1; size <= blocks / 2; size++) {
    for (let first = 0; first < blocks; first++) {
      const chooses = (fold: number): boolean => (first + fold) % blocks < size;
      const winner = choose(
        trained.map((scores) => meanOverFolds(scores.filter((_, fold) => chooses(fold)))),
        rule,
      );
      unseen.push(meanOverFolds(trained[winner].filter((_, fold) => !chooses(fold))) as Measured);
    }
  }
  const { value, balanced } = meanOverFolds(unseen) as Measured;
  // Stratified folds all share whatever majority a class has by luck, and a model that leans to it gets no credit here.
  const hasLuckyMajority = metric === 'accuracy' && !whole.data.weights && mayBeEven(classCounts(whole));
  const foldsHoldEveryClass = Math.min(...classCounts(whole)) >= trained[0].length;
  return hasLuckyMajority && foldsHoldEveryClass ? Math.min(value, balanced) : value;
}
